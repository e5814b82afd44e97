package tarn.publisher;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import tarn.api.command.Command;
import tarn.api.command.Help;
import tarn.api.command.Invocation;
import tarn.api.command.Reply;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.net.Address;
import tarn.kit.Options;
import tarn.kit.schema.IdentifierRules;
import tarn.kit.security.DestinationGuard;
import tarn.publisher.delivery.DistributionRules;

/**
 * The commands that start and stop the publisher and set its destinations.
 *
 * @param onChange run when there may be something new to send
 */
record PublisherCommands(
        PublisherRunState runState,
        DistributionRules distribution,
        BooleanSupplier operatorRunning,
        Runnable onChange) {
    /**
     * Options of AnyLog's file-based publisher. They are accepted so that its scripts run, and the reply lists them.
     */
    private static final List<String> IGNORED_OPTIONS = List.of(
            "archive_json",
            "compress_json",
            "compress_sql",
            "compress_file",
            "delete_json",
            "delete_sql",
            "dbms_name",
            "table_name",
            "master_node",
            "blockchain",
            "company");

    List<Command> commands() {
        return List.of(
                new Command(
                        Help.writes(
                                "run publisher",
                                "[where spool_size = [size]]",
                                "Spools the rows that arrive at this node and passes them on to operators.",
                                "run publisher where spool_size = 2GB"),
                        this::runPublisher),
                new Command(
                        Help.writes(
                                "exit publisher",
                                "",
                                "Stops taking and sending rows. The spool keeps what it holds.",
                                "exit publisher"),
                        this::exitPublisher),
                new Command(
                        Help.writes(
                                "set data distribution",
                                "where dbms = [name|*] and table = [name|*] and dest = [ip:port] [and dest = [ip:port]]"
                                        + " [and remove = true]",
                                "Names the operators that a table's batches go to in turn, in place of every cluster.",
                                "set data distribution where dbms = plant and table = * and dest = 127.0.0.1:32148"),
                        this::setDistribution),
                new Command(
                        Help.reads(
                                        "get data distribution",
                                        "[where format = json]",
                                        "Shows the destinations that have been set.",
                                        "get data distribution")
                                .confining(),
                        this::getDistribution));
    }

    private Reply runPublisher(Invocation call) {
        Options options = Options.of(
                call,
                Stream.concat(Stream.of("spool_size"), IGNORED_OPTIONS.stream()).toArray(String[]::new));
        if (operatorRunning.getAsBoolean()) {
            throw new TarnException(
                    ErrorCode.BAD_OPTION,
                    "This node runs an operator, which stores the rows that a publisher would pass on. First run: exit operator");
        }
        runState.set(true, options.bytes("spool_size"));
        onChange.run();
        List<String> ignored = options.list().stream()
                .map(Options.Option::key)
                .filter(IGNORED_OPTIONS::contains)
                .distinct()
                .toList();
        return ignored.isEmpty()
                ? Reply.DONE
                : new Reply.Text("The publisher runs. These options have no effect: " + String.join(", ", ignored)
                        + ". It spools rows with their table's name until an operator has them, operators archive them,"
                        + " and --master or 'run blockchain sync' names the masters.");
    }

    private Reply exitPublisher(Invocation call) {
        Options.of(call);
        runState.set(false, Optional.empty());
        return Reply.DONE;
    }

    private Reply setDistribution(Invocation call) {
        Options options = Options.of(call, "dbms", "table", "dest", "remove");
        options.require("dbms");
        String scope = IdentifierRules.databaseFilter(options).orElse(DistributionRules.ANY) + "."
                + IdentifierRules.tableFilter(options).orElse(DistributionRules.ANY);
        List<Address> named = options.all("dest").stream()
                .flatMap(list -> Address.parseList(list).stream())
                .distinct()
                .toList();
        if (options.flag("remove", false)) {
            List<Address> present = distribution.rules().getOrDefault(scope, List.of());
            distribution.set(
                    scope,
                    present.stream()
                            .filter(address -> !named.isEmpty() && !named.contains(address))
                            .toList());
        } else if (named.isEmpty()) {
            throw new TarnException(
                    ErrorCode.BAD_OPTION, "No destination is given. Add: dest = ip:port, or remove = true");
        } else {
            DestinationGuard.checkListed(named, distribution.operatorAddresses(), call.caller());
            distribution.set(scope, named);
        }
        onChange.run();
        return Reply.DONE;
    }

    private Reply getDistribution(Invocation call) {
        List<List<String>> rows = new ArrayList<>();
        distribution.rules().forEach((scope, destinations) -> {
            String[] names = scope.split("\\.", 2);
            if (names[0].equals(DistributionRules.ANY) || call.caller().sees(names[0])) {
                destinations.forEach(address -> rows.add(List.of(names[0], names[1], address.toString())));
            }
        });
        return Options.of(call, "format").show(new Reply.Table(List.of("DBMS", "Table", "Destination"), rows));
    }
}
