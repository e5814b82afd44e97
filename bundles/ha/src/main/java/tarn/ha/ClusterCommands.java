package tarn.ha;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.Stream;
import tarn.api.command.Caller;
import tarn.api.command.Command;
import tarn.api.command.Help;
import tarn.api.command.Invocation;
import tarn.api.command.Reply;
import tarn.api.ledger.Cluster;
import tarn.api.ledger.ClusterMember;
import tarn.api.store.HighWaterMarks;
import tarn.columns.time.TimeOptionParser;
import tarn.columns.time.Timestamps;
import tarn.ha.ClusterView.ClusterSnapshot;
import tarn.ha.ClusterView.MemberSnapshot;
import tarn.ha.protocol.ReplicatedTable;
import tarn.ha.state.RemoteReplica;
import tarn.ha.state.ReplicationSettings;
import tarn.kit.Options;
import tarn.kit.schema.IdentifierRules;

/** The commands that control and inspect replication. */
record ClusterCommands(
        ClusterView view,
        ReplicationSettings settings,
        CompletenessChecker completeness,
        ReplicaContentComparator comparator) {
    private static final String FORMAT_USAGE = "[where format = json]";
    private static final String TABLE_USAGE = "[where dbms = [name] and table = [name] and format = json]";

    List<Command> commands() {
        return List.of(
                action(
                        "run data distributor",
                        "Copies each commit to the replicas before its reply.",
                        () -> settings.setDistributing(true)),
                action(
                        "exit distributor",
                        "Replies without waiting for copies.",
                        () -> settings.setDistributing(false)),
                new Command(
                        Help.writes(
                                "run data consumer",
                                "[where start_date = [time|-30d] and mode = [active|suspend]]",
                                "Fetches from the replicas the rows that this node lacks.",
                                "run data consumer where mode = active"),
                        this::runConsumer),
                action(
                        "exit consumer",
                        "Stops fetching missing rows.",
                        () -> settings.setConsuming(false, settings.sinceMicros())),
                report(
                        "get cluster info",
                        FORMAT_USAGE,
                        "Lists the cluster's members, with their state and lag.",
                        this::getClusterInfo),
                confinedReport(
                        "get tsd sync status",
                        TABLE_USAGE,
                        "Shows how far each member holds each one's rows.",
                        this::getSyncStatus),
                report("get distributor", FORMAT_USAGE, "Shows the rows sent to each replica.", this::getDistributor),
                report("get consumer", FORMAT_USAGE, "Shows the rows received from each replica.", this::getConsumer),
                report(
                        "test cluster setup",
                        FORMAT_USAGE,
                        "Checks that every member answers, pushes and pulls.",
                        this::testClusterSetup),
                confinedReport(
                        "test cluster databases",
                        FORMAT_USAGE,
                        "Compares the members' databases.",
                        this::testClusterDatabases),
                confinedReport(
                        "test cluster data",
                        TABLE_USAGE,
                        "Compares the rows that the members hold.",
                        this::testClusterData));
    }

    private static Command action(String phrase, String summary, Runnable change) {
        return new Command(Help.writes(phrase, "", summary, phrase), call -> {
            Options.of(call);
            change.run();
            return Reply.DONE;
        });
    }

    private static Command report(String phrase, String arguments, String summary, Command.Handler handler) {
        return new Command(Help.reads(phrase, arguments, summary, phrase), handler);
    }

    private static Command confinedReport(String phrase, String arguments, String summary, Command.Handler handler) {
        return new Command(Help.reads(phrase, arguments, summary, phrase).confining(), handler);
    }

    private Reply runConsumer(Invocation call) {
        Options options = Options.of(call, "start_date", "mode");
        settings.setConsuming(
                options.choice("mode", "active", "suspend").equals("active"),
                options.find("start_date").map(TimeOptionParser::parse).orElse(ReplicationSettings.NO_START_DATE));
        return Reply.DONE;
    }

    private Reply getClusterInfo(Invocation call) {
        boolean json = Options.of(call, "format").json();
        Cluster cluster = view.requireCluster();
        ClusterSnapshot snapshot = view.freshSnapshot();
        List<List<Object>> rows = new ArrayList<>();
        for (MemberSnapshot state : snapshot.members()) {
            ClusterMember member = state.member();
            rows.add(List.of(
                    member.id(),
                    member.name(),
                    member.address().host(),
                    member.address().port(),
                    member.main(),
                    state.replica().isEmpty(),
                    snapshot.stateOf(state),
                    snapshot.lag(state)));
        }
        if (!json) {
            return new Reply.Sections(List.of(
                    new Reply.Text("Cluster " + cluster.name() + " (" + cluster.id() + ")"),
                    new Reply.Table(
                            List.of("Member", "Name", "IP", "Port", "Main", "Local", "State", "Lag (rows)"), rows)));
        }
        Map<String, Object> info = new LinkedHashMap<>();
        info.put("cluster", cluster.name());
        info.put("id", cluster.id());
        info.put(
                "members",
                new Reply.Table(List.of("member", "name", "ip", "port", "main", "local", "state", "lag"), rows)
                        .asJson()
                        .value());
        return new Reply.Json(info);
    }

    private Reply getSyncStatus(Invocation call) {
        Options options = Options.of(call, "dbms", "table", "format");
        ClusterSnapshot snapshot = view.freshSnapshot();
        List<List<Object>> rows = new ArrayList<>();
        for (ReplicatedTable table : selectedTables(snapshot, options, call.caller())) {
            Map<Integer, Long> all = snapshot.combinedMarks().getOrDefault(table, Map.of());
            for (int origin : new TreeSet<>(all.keySet()).tailSet(0)) {
                long last = all.getOrDefault(origin, 0L);
                for (MemberSnapshot state : snapshot.members()) {
                    long missing = state.missingRows(table, Map.of(origin, last));
                    rows.add(List.of(
                            table.dbms(),
                            view.topology().displayName(table.table()),
                            origin,
                            state.member().name(),
                            last - missing,
                            missing));
                }
            }
        }
        return options.show(
                new Reply.Table(List.of("DBMS", "Table", "Source Member", "Node", "Last Row", "Missing Rows"), rows));
    }

    private Reply testClusterData(Invocation call) {
        Options options = Options.of(call, "dbms", "table", "format");
        ClusterSnapshot snapshot = view.freshSnapshot();
        List<List<Object>> rows = new ArrayList<>();
        for (ReplicatedTable table : selectedTables(snapshot, options, call.caller())) {
            for (MemberSnapshot state : snapshot.members()) {
                long missing = state.missingRows(table, snapshot.combinedMarks().getOrDefault(table, Map.of()));
                long loaded = state.highWaterMarks().getOrDefault(table, Map.of()).entrySet().stream()
                        .filter(mark -> !HighWaterMarks.countsChanges(mark.getKey()))
                        .mapToLong(Map.Entry::getValue)
                        .sum();
                String result = dataTestResult(state, table, missing, call);
                rows.add(List.of(
                        table.dbms(),
                        view.topology().displayName(table.table()),
                        state.member().name(),
                        loaded,
                        missing,
                        result));
            }
        }
        return options.show(
                new Reply.Table(List.of("DBMS", "Table", "Node", "Rows Loaded", "Missing Rows", "Result"), rows));
    }

    private String dataTestResult(MemberSnapshot state, ReplicatedTable table, long missingRows, Invocation call) {
        if (state.status().isEmpty()) {
            return "unreachable";
        }
        if (missingRows > 0) {
            return "behind";
        }
        return state.replica()
                .map(replica ->
                        comparator.compare(replica, table, call.request().cancellation()))
                .orElse(ReplicaContentComparator.IN_SYNC);
    }

    private static List<ReplicatedTable> selectedTables(ClusterSnapshot snapshot, Options options, Caller caller) {
        Optional<String> dbms = IdentifierRules.databaseFilter(options, caller);
        Optional<String> name = IdentifierRules.tableFilter(options);
        return snapshot.combinedMarks().keySet().stream()
                .filter(table -> caller.sees(table.dbms()))
                .filter(table -> dbms.map(table.dbms()::equals).orElse(true)
                        && name.map(table.table()::equals).orElse(true))
                .toList();
    }

    private Reply testClusterDatabases(Invocation call) {
        Options options = Options.of(call, "format");
        ClusterSnapshot snapshot = view.freshSnapshot();
        Set<String> names = new TreeSet<>();
        snapshot.members()
                .forEach(state -> state.status()
                        .ifPresent(status -> names.addAll(status.databases().keySet())));
        names.removeIf(name -> !call.caller().sees(name));
        List<List<Object>> rows = new ArrayList<>();
        for (String name : names) {
            for (MemberSnapshot state : snapshot.members()) {
                String store = state.status()
                        .map(status -> status.unavailable().contains(name)
                                ? "unavailable"
                                : status.databases().getOrDefault(name, "not connected"))
                        .orElse("unreachable");
                rows.add(List.of(name, state.member().name(), store));
            }
        }
        return options.show(new Reply.Table(List.of("DBMS", "Node", "Store"), rows));
    }

    private Reply testClusterSetup(Invocation call) {
        Options options = Options.of(call, "format");
        view.requireCluster();
        ClusterSnapshot snapshot = view.freshSnapshot();
        List<List<Object>> rows = new ArrayList<>();
        for (MemberSnapshot state : snapshot.members()) {
            boolean local = state.replica().isEmpty();
            String result = state.status()
                    .map(status ->
                            local ? localProblem(snapshot) : status.consuming() ? "" : "Its consumer is not running.")
                    .orElseGet(() -> "It is unreachable. "
                            + state.replica().orElseThrow().lastError());
            rows.add(List.of(
                    state.member().name(), state.member().address().toString(), result.isEmpty() ? "OK" : result));
        }
        return options.show(new Reply.Table(List.of("Node", "Address", "Result"), rows));
    }

    private String localProblem(ClusterSnapshot snapshot) {
        return Stream.of(
                        snapshot.members().size() > 1 ? "" : "It has no replica.",
                        settings.isDistributing() ? "" : "Its distributor is not running.",
                        settings.isConsuming() ? "" : "Its consumer is not running.",
                        completeness.reasonBehind().orElse(""))
                .filter(problem -> !problem.isEmpty())
                .findFirst()
                .orElse("");
    }

    private Reply getDistributor(Invocation call) {
        return trafficReport(
                call, settings.isDistributing() ? "running" : "not running", "Rows Sent", replica -> replica.rowsSent);
    }

    private Reply getConsumer(Invocation call) {
        String from = settings.sinceMicros() == ReplicationSettings.NO_START_DATE
                ? ""
                : " from " + Timestamps.formatUtc(settings.sinceMicros());
        String state = settings.isConsuming() ? "running" + from : "not running";
        return trafficReport(call, state, "Rows Received", replica -> replica.rowsReceived);
    }

    private Reply trafficReport(
            Invocation call, String status, String title, Function<RemoteReplica, AtomicLong> count) {
        Reply.Table table = new Reply.Table(
                List.of("Member", "Node", "Address", title, "Last Error"),
                view.replicas().all().stream()
                        .map(replica -> List.<Object>of(
                                replica.member().id(),
                                replica.member().name(),
                                replica.member().address().toString(),
                                count.apply(replica).get(),
                                replica.lastError()))
                        .toList());
        return Options.of(call, "format").json()
                ? new Reply.Json(
                        Map.of("status", status, "replicas", table.asJson().value()))
                : new Reply.Sections(List.of(new Reply.Text("Status: " + status), table));
    }
}
