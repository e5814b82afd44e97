package tarn.databases;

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
import tarn.kit.Names;

/** Connecting, disconnecting and dropping. */
record ConnectionCommands(
        Connections connections,
        BuiltIns builtIns,
        Catalog catalog,
        Dropper dropper,
        Partitions partitions,
        Runnable spreadDrops) {

    List<Command> commands() {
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
        Arguments given = Arguments.of(call);
        String name = call.caller().checkDatabase(given.database());
        Map<String, String> options = ConnectOptions.read(name, given.options(), connections.saved(name));
        if (call.caller().confined() && "psql".equals(options.get("type"))) {
            throw call.caller().outsideDatabases("send a database's rows to a server");
        }
        Optional<BuiltIn> builtIn = builtIns.find(name);
        if (builtIn.isEmpty()) {
            connections.connect(name, options);
        } else if (!options.equals(Connections.defaults(name))) {
            return new Reply.Text("Database '%s' is built in and needs no storage of its own: it shows %s."
                    .formatted(name, builtIn.get().shows()));
        }
        return Reply.DONE;
    }

    private Reply disconnect(Invocation call) {
        Arguments given = Arguments.of(call);
        given.options().allowing();
        builtIns.refuseChange(call.caller().checkDatabase(given.database()));
        connections.disconnect(given.database());
        return Reply.DONE;
    }

    private Reply createTable(Invocation call) {
        Arguments given = Arguments.of(call);
        String dbms = call.caller()
                .checkDatabase(Names.database(given.options().allowing("dbms").require("dbms")));
        if (catalog.databases().schema(dbms, given.table()).isPresent()) {
            return Reply.DONE;
        }
        builtIns.refuseChange(dbms);
        Schema schema = catalog.topology()
                .schema(dbms, given.table())
                .orElseThrow(() -> new TarnException(
                        ErrorCode.NO_TABLE_POLICY,
                        "The ledger has no columns for %s.%s. Send it rows: the first ones create the table."
                                .formatted(dbms, given.table())));
        catalog.databases().write(dbms, List.of(new Write(given.table(), schema, Rows.of(List.of()), List.of(), null)));
        return Reply.DONE;
    }

    private Reply dropTable(Invocation call) {
        Arguments given = Arguments.of(call);
        String dbms = call.caller()
                .checkDatabase(Names.database(given.options().allowing("dbms").require("dbms")));
        builtIns.refuseChange(dbms);
        dropper.drop(connections.get(dbms), catalog.localTables(dbms, Optional.of(given.table())), null);
        partitions.forget(dbms, Optional.of(given.table()));
        spreadDrops.run();
        return Reply.DONE;
    }

    private Reply dropDatabase(Invocation call) {
        Arguments given = Arguments.of(call);
        String name = call.caller().checkDatabase(given.database());
        builtIns.refuseChange(name);
        if (!given.options().list().isEmpty()) {
            // Options that describe another database than the one on record are a warning not to destroy this one.
            Optional<Map<String, String>> saved = connections.saved(name);
            Map<String, String> actual = saved.orElse(Connections.defaults(name));
            if (!ConnectOptions.address(ConnectOptions.read(name, given.options(), saved))
                    .equals(ConnectOptions.address(actual))) {
                throw new TarnException(
                        ErrorCode.BAD_OPTION,
                        "Database '%s' is %s, which is not what the options describe. To drop it, run: drop dbms %1$s"
                                .formatted(name, ConnectOptions.place(actual)));
            }
        }
        connections.drop(name, dropper::dropAll);
        partitions.forget(name, Optional.empty());
        spreadDrops.run();
        return Reply.DONE;
    }
}
