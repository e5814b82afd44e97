package tarn.databases.command;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import tarn.api.command.Command;
import tarn.api.command.Help;
import tarn.api.command.Invocation;
import tarn.api.command.Reply;
import tarn.api.data.Rows;
import tarn.api.data.Schema;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.store.Write;
import tarn.databases.builtin.BuiltInDatabase;
import tarn.databases.builtin.BuiltInDatabases;
import tarn.databases.connection.ConnectOptions;
import tarn.databases.connection.ConnectionRegistry;
import tarn.databases.write.DropExecutor;
import tarn.databases.write.PartitionRules;

/** The commands that connect, disconnect and drop databases, and that create and drop tables. */
public record ConnectionCommands(
        ConnectionRegistry connections,
        BuiltInDatabases builtIns,
        TableResolver resolver,
        DropExecutor dropExecutor,
        PartitionRules partitionRules,
        Runnable propagateDrops) {

    public List<Command> commands() {
        return List.of(
                new Command(
                        Help.writes(
                                        "connect dbms",
                                        "[name] where type = [sqlite|psql] [and layout = [columns|rows]] [and memory = true]"
                                                + " [and ip = [ip] and port = [port] and user = [user] and password = [password]]",
                                        "Connects a database, creating it if need be, now and after each restart.",
                                        "connect dbms plant where type = sqlite")
                                .confining(),
                        this::connect),
                new Command(
                        Help.writes(
                                        "disconnect dbms",
                                        "[name]",
                                        "Closes a database and keeps its rows. Writes to it are refused until it is connected.",
                                        "disconnect dbms plant")
                                .confining(),
                        this::disconnect),
                new Command(
                        Help.writes(
                                        "create table",
                                        "[name] where dbms = [name]",
                                        "Creates a table from its policy in the ledger, unless it is there.",
                                        "create table tsd_info where dbms = almgm")
                                .confining()
                                .acrossNetwork(),
                        this::createTable),
                new Command(
                        Help.writes(
                                        "drop table",
                                        "[name] where dbms = [name]",
                                        "Deletes a table with its rows and receipts, on this node and its replicas.",
                                        "drop table pressure where dbms = plant")
                                .confining()
                                .acrossNetwork(),
                        this::dropTable),
                new Command(
                        Help.writes(
                                        "drop dbms",
                                        "[name] [where type = [sqlite|psql]]",
                                        "Deletes a database, and its tables on this node's replicas.",
                                        "drop dbms plant")
                                .confining()
                                .acrossNetwork(),
                        this::dropDatabase));
    }

    private Reply connect(Invocation call) {
        NamedArguments arguments = NamedArguments.of(call);
        String name = call.caller().checkDatabase(arguments.database());
        Map<String, String> options = ConnectOptions.read(name, arguments.options(), connections.savedOptions(name));
        if (call.caller().confined() && "psql".equals(options.get("type"))) {
            throw call.caller().outsideDatabases("send a database's rows to a server");
        }
        Optional<BuiltInDatabase> builtIn = builtIns.find(name);
        if (builtIn.isEmpty()) {
            connections.connect(name, options);
        } else if (!options.equals(ConnectionRegistry.defaults(name))) {
            return new Reply.Text("Database '%s' is built in and needs no storage of its own: it shows %s."
                    .formatted(name, builtIn.get().description()));
        }
        return Reply.DONE;
    }

    private Reply disconnect(Invocation call) {
        NamedArguments arguments = NamedArguments.of(call);
        arguments.options().allowing();
        builtIns.requireWritable(call.caller().checkDatabase(arguments.database()));
        connections.disconnect(arguments.database());
        return Reply.DONE;
    }

    private Reply createTable(Invocation call) {
        NamedArguments arguments = NamedArguments.of(call);
        String dbms = NamedArguments.databaseOption(call, arguments.options().allowing("dbms"));
        if (resolver.databases().schema(dbms, arguments.table()).isPresent()) {
            return Reply.DONE;
        }
        builtIns.requireWritable(dbms);
        Schema schema = resolver.topology()
                .schema(dbms, arguments.table())
                .orElseThrow(() -> new TarnException(
                        ErrorCode.NO_TABLE_POLICY,
                        "The ledger has no columns for %s.%s. Send it rows: the first ones create the table."
                                .formatted(dbms, arguments.table())));
        resolver.databases()
                .write(dbms, List.of(new Write(arguments.table(), schema, Rows.of(List.of()), List.of(), null)));
        return Reply.DONE;
    }

    private Reply dropTable(Invocation call) {
        NamedArguments arguments = NamedArguments.of(call);
        String dbms = NamedArguments.databaseOption(call, arguments.options().allowing("dbms"));
        builtIns.requireWritable(dbms);
        resolver.requireNoViews(dbms, arguments.table());
        dropExecutor.dropTables(connections.get(dbms), resolver.localTables(dbms, Optional.of(arguments.table())));
        partitionRules.remove(dbms, Optional.of(arguments.table()));
        propagateDrops.run();
        return Reply.DONE;
    }

    private Reply dropDatabase(Invocation call) {
        NamedArguments arguments = NamedArguments.of(call);
        String name = call.caller().checkDatabase(arguments.database());
        builtIns.requireWritable(name);
        if (!arguments.options().list().isEmpty()) {
            // If the options describe a different location, the user means another database. Do not destroy this one.
            Optional<Map<String, String>> saved = connections.savedOptions(name);
            Map<String, String> actual = saved.orElse(ConnectionRegistry.defaults(name));
            if (!ConnectOptions.address(ConnectOptions.read(name, arguments.options(), saved))
                    .equals(ConnectOptions.address(actual))) {
                throw new TarnException(
                        ErrorCode.BAD_OPTION,
                        "Database '%s' is %s, which is not what the options describe. To drop it, run: drop dbms %1$s"
                                .formatted(name, ConnectOptions.location(actual)));
            }
        }
        connections.drop(name, dropExecutor::dropAll);
        partitionRules.remove(name, Optional.empty());
        propagateDrops.run();
        return Reply.DONE;
    }
}
