package tarn.ledger.command;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;
import tarn.api.command.Caller;
import tarn.api.command.Command;
import tarn.api.command.Commands;
import tarn.api.command.Help;
import tarn.api.command.Invocation;
import tarn.api.command.Reply;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.ledger.Cluster;
import tarn.api.ledger.ClusterMember;
import tarn.api.ledger.Policy;
import tarn.api.net.Address;
import tarn.kit.Options;
import tarn.kit.command.CommandTokenizer;
import tarn.kit.schema.IdentifierRules;
import tarn.ledger.LedgerSynchronizer;
import tarn.ledger.LedgerTopology;
import tarn.ledger.NodeLedger;
import tarn.ledger.policy.PolicyFields;
import tarn.ledger.policy.PolicyTableName;

/** Commands that show where data lives, and that start and stop following the masters. */
@Component(immediate = true, service = Commands.class)
public final class TopologyCommands implements Commands {
    private static final String FILTER = "[where dbms = name and table = name and format = json]";
    private static final List<String> DATA_NODE_TITLES = List.of(
            "Company",
            "DBMS",
            "Table",
            "Cluster ID",
            "Cluster Status",
            "Node Name",
            "Member ID",
            "External IP/Port",
            "Local IP/Port",
            "Main",
            "Node Status");

    private final NodeLedger ledger;
    private final LedgerTopology topology;

    @Activate
    public TopologyCommands(@Reference NodeLedger ledger, @Reference LedgerTopology topology) {
        this.ledger = ledger;
        this.topology = topology;
    }

    @Override
    public List<Command> commands() {
        return List.of(
                new Command(
                        Help.reads(
                                        "get data nodes",
                                        FILTER,
                                        "Lists the operators that hold each table.",
                                        "get data nodes")
                                .confining(),
                        this::showDataNodes),
                new Command(
                        Help.reads(
                                        "get virtual tables",
                                        FILTER,
                                        "Lists the tables of the whole network.",
                                        "get virtual tables")
                                .confining(),
                        this::showVirtualTables),
                new Command(
                        Help.writes(
                                "run blockchain sync",
                                "[where source = master and connection = ip:port[,…] and time = 30 seconds and dest = file]",
                                "Follows the masters' ledger. Changes arrive at once; time is how often the node asks as well.",
                                "run blockchain sync where source = master and time = 30 seconds and connection = 127.0.0.1:32048"),
                        this::startSync),
                new Command(
                        Help.writes(
                                "blockchain seed from",
                                "[ip:port[,…]]",
                                "Fetches the masters' ledger now, and follows it from then on.",
                                "blockchain seed from 127.0.0.1:32048"),
                        this::seed),
                new Command(
                        Help.writes(
                                "exit blockchain sync",
                                "",
                                "Stops following the masters. The node works from its copy, and its changes wait.",
                                "exit blockchain sync"),
                        call -> {
                            Options.of(call);
                            ledger.synchronizer().disable();
                            return Reply.DONE;
                        }));
    }

    private Reply startSync(Invocation call) {
        Options options = Options.of(call, "source", "connection", "time", "dest");
        options.choice("source", "master");
        options.choice("dest", "file");
        List<Address> masters =
                options.find("connection").map(Address::parseList).orElse(List.of());
        if (masters.isEmpty() && ledger.localLedger().masters().isEmpty()) {
            options.require("connection");
        }
        Optional<Duration> poll = options.duration("time");
        if (poll.filter(time -> time.toMillis() < 100).isPresent()) {
            throw new TarnException(ErrorCode.BAD_OPTION, "The option 'time' must be 0.1 seconds or more.");
        }
        ledger.synchronizer().enable(masters, poll);
        ledger.synchronizer().awaitRound();
        return Reply.DONE;
    }

    private Reply seed(Invocation call) {
        LedgerSynchronizer synchronizer = ledger.synchronizer();
        synchronizer.enable(
                Address.parseList(CommandTokenizer.value(call.arguments(), call.variables())), Optional.empty());
        synchronizer.awaitRound();
        String failure = synchronizer.lastFailure();
        if (!failure.isEmpty()) {
            throw new TarnException(ErrorCode.UNREACHABLE, failure + " The node keeps trying.");
        }
        return Reply.DONE;
    }

    private Reply showDataNodes(Invocation call) {
        Options options = Options.of(call, "dbms", "table", "format");
        Map<String, Policy> operators = new HashMap<>();
        ledger.policies(PolicyFields.OPERATOR).forEach(operator -> operators.put(operator.text("member"), operator));
        List<List<Object>> rows = new ArrayList<>();
        for (PolicyTableName table : matching(topology.layout().tables(), options, call.caller())) {
            for (Cluster cluster : topology.layout().holders(table)) {
                for (ClusterMember member : cluster.members()) {
                    Policy operator = operators.getOrDefault(
                            Integer.toString(member.id()), PolicyFields.of(PolicyFields.OPERATOR));
                    String localIp = operator.text("local_ip");
                    Address local = localIp.isEmpty()
                            ? member.address()
                            : new Address(localIp, member.address().port());
                    rows.add(List.of(
                            operator.text("company"),
                            table.dbms(),
                            table.table(),
                            cluster.id(),
                            status(ledger.find(cluster.id()).orElse(operator)),
                            member.name(),
                            member.id(),
                            member.address().toString(),
                            local.toString(),
                            member.main() ? "+" : "-",
                            status(operator)));
                }
            }
        }
        return options.show(new Reply.Table(DATA_NODE_TITLES, rows));
    }

    /** The status in the policy. Whether the node answers is for {@code test network} to say. */
    private static String status(Policy policy) {
        return policy.text("status").isEmpty() ? "active" : policy.text("status");
    }

    private Reply showVirtualTables(Invocation call) {
        Options options = Options.of(call, "dbms", "table", "format");
        Map<PolicyTableName, PolicyTableName> sources = new HashMap<>();
        topology.layout().tables().forEach(table -> sources.put(table, table));
        topology.materializedViews()
                .forEach(view -> sources.putIfAbsent(
                        new PolicyTableName(view.dbms(), view.name()), new PolicyTableName(view.dbms(), view.table())));
        return options.show(new Reply.Table(
                List.of("DBMS", "Table", "Clusters"),
                matching(sources.keySet(), options, call.caller()).stream()
                        .map(table -> List.of(
                                table.dbms(),
                                table.table(),
                                topology.layout().holders(sources.getOrDefault(table, table)).stream()
                                        .map(Cluster::name)
                                        .collect(Collectors.joining(", "))))
                        .toList()));
    }

    private static List<PolicyTableName> matching(Collection<PolicyTableName> tables, Options options, Caller caller) {
        return tables.stream()
                .filter(table -> caller.sees(table.dbms()))
                .filter(table -> matches(options, "dbms", table.dbms()) && matches(options, "table", table.table()))
                .sorted(Comparator.comparing(PolicyTableName::toString))
                .toList();
    }

    private static boolean matches(Options options, String key, String name) {
        return options.find(key)
                .map(wanted ->
                        wanted.equals("*") || IdentifierRules.normalise(wanted).equals(name))
                .orElse(true);
    }
}
