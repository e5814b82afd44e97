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
import tarn.api.ledger.Member;
import tarn.columns.time.Moments;
import tarn.columns.time.Timestamps;
import tarn.ha.ClusterView.Standing;
import tarn.ha.ClusterView.Survey;
import tarn.kit.Names;
import tarn.kit.Options;

/** Runs and inspects replication. */
record ClusterCommands(ClusterView view, Duties duties, Fitness fitness, ContentCheck content) {
    private static final String FORMAT = "[where format = json]";
    private static final String TABLES = "[where dbms = [name] and table = [name] and format = json]";

    List<Command> commands() {
        return List.of(
                action(
                        "run data distributor",
                        "Copies each commit to the replicas before its reply.",
                        () -> duties.distribute(true)),
                action("exit distributor", "Replies without waiting for copies.", () -> duties.distribute(false)),
                new Command(
                        Help.writes(
                                "run data consumer",
                                "[where start_date = [time|-30d] and mode = [active|suspend]]",
                                "Fetches from the replicas the rows that this node lacks.",
                                "run data consumer where mode = active"),
                        this::runConsumer),
                action("exit consumer", "Stops fetching missing rows.", () -> duties.consume(false, duties.since())),
                report(
                        "get cluster info",
                        FORMAT,
                        "Lists the cluster's members, with their state and lag.",
                        this::info),
                filtered("get tsd sync status", TABLES, "Shows how far each member holds each one's rows.", this::sync),
                report("get distributor", FORMAT, "Shows the rows sent to each replica.", this::distributor),
                report("get consumer", FORMAT, "Shows the rows received from each replica.", this::consumer),
                report(
                        "test cluster setup",
                        FORMAT,
                        "Checks that every member answers, pushes and pulls.",
                        this::setup),
                filtered("test cluster databases", FORMAT, "Compares the members' databases.", this::databases),
                filtered("test cluster data", TABLES, "Compares the rows that the members hold.", this::data));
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

    private static Command filtered(String phrase, String arguments, String summary, Command.Handler handler) {
        return new Command(Help.reads(phrase, arguments, summary, phrase).confining(), handler);
    }

    private Reply runConsumer(Invocation call) {
        Options given = Options.of(call, "start_date", "mode");
        duties.consume(
                given.choice("mode", "active", "suspend").equals("active"),
                given.find("start_date").map(Moments::read).orElse(Duties.ALWAYS));
        return Reply.DONE;
    }

    private Reply info(Invocation call) {
        boolean json = Options.of(call, "format").json();
        Cluster cluster = view.cluster();
        Survey survey = view.ask();
        List<List<Object>> rows = new ArrayList<>();
        for (Standing standing : survey.members()) {
            Member member = standing.member();
            rows.add(List.of(
                    member.id(),
                    member.name(),
                    member.address().host(),
                    member.address().port(),
                    member.main(),
                    standing.replica().isEmpty(),
                    survey.state(standing),
                    survey.lag(standing)));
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

    private Reply sync(Invocation call) {
        Options given = Options.of(call, "dbms", "table", "format");
        Survey survey = view.ask();
        List<List<Object>> rows = new ArrayList<>();
        for (TableKey table : tables(survey, given, call.caller())) {
            Map<Integer, Long> all = survey.all().getOrDefault(table, Map.of());
            for (int origin : new TreeSet<>(all.keySet())) {
                long last = all.getOrDefault(origin, 0L);
                for (Standing standing : survey.members()) {
                    long lacks = standing.lacks(table, Map.of(origin, last));
                    rows.add(List.of(
                            table.dbms(),
                            table.table(),
                            origin,
                            standing.member().name(),
                            last - lacks,
                            lacks));
                }
            }
        }
        return given.show(
                new Reply.Table(List.of("DBMS", "Table", "Source Member", "Node", "Last Row", "Missing Rows"), rows));
    }

    private Reply data(Invocation call) {
        Options given = Options.of(call, "dbms", "table", "format");
        Survey survey = view.ask();
        List<List<Object>> rows = new ArrayList<>();
        for (TableKey table : tables(survey, given, call.caller())) {
            for (Standing standing : survey.members()) {
                long lacks = standing.lacks(table, survey.all().getOrDefault(table, Map.of()));
                long taken = standing.holdings().getOrDefault(table, Map.of()).values().stream()
                        .mapToLong(Long::longValue)
                        .sum();
                String result = standing.status().isEmpty()
                        ? "unreachable"
                        : lacks > 0
                                ? "behind"
                                : standing.replica()
                                        .map(replica -> content.verdict(
                                                replica, table, call.request().cancellation()))
                                        .orElse(ContentCheck.IN_SYNC);
                rows.add(List.of(table.dbms(), table.table(), standing.member().name(), taken, lacks, result));
            }
        }
        return given.show(
                new Reply.Table(List.of("DBMS", "Table", "Node", "Rows Loaded", "Missing Rows", "Result"), rows));
    }

    private static List<TableKey> tables(Survey survey, Options given, Caller caller) {
        Optional<String> dbms = Names.someDatabase(given, caller);
        Optional<String> name = Names.someTable(given);
        return survey.all().keySet().stream()
                .filter(table -> caller.sees(table.dbms()))
                .filter(table -> dbms.map(table.dbms()::equals).orElse(true)
                        && name.map(table.table()::equals).orElse(true))
                .toList();
    }

    private Reply databases(Invocation call) {
        Options given = Options.of(call, "format");
        Survey survey = view.ask();
        Set<String> names = new TreeSet<>();
        survey.members()
                .forEach(standing -> standing.status()
                        .ifPresent(status -> names.addAll(status.databases().keySet())));
        names.removeIf(name -> !call.caller().sees(name));
        List<List<Object>> rows = new ArrayList<>();
        for (String name : names) {
            for (Standing standing : survey.members()) {
                String store = standing.status()
                        .map(status -> status.unavailable().contains(name)
                                ? "unavailable"
                                : status.databases().getOrDefault(name, "not connected"))
                        .orElse("unreachable");
                rows.add(List.of(name, standing.member().name(), store));
            }
        }
        return given.show(new Reply.Table(List.of("DBMS", "Node", "Store"), rows));
    }

    private Reply setup(Invocation call) {
        Options given = Options.of(call, "format");
        view.cluster();
        Survey survey = view.ask();
        List<List<Object>> rows = new ArrayList<>();
        for (Standing standing : survey.members()) {
            boolean local = standing.replica().isEmpty();
            String result = standing.status()
                    .map(status ->
                            local ? ownProblem(survey) : status.consuming() ? "" : "Its consumer is not running.")
                    .orElseGet(() -> "It is unreachable. "
                            + standing.replica().orElseThrow().trouble());
            rows.add(List.of(
                    standing.member().name(),
                    standing.member().address().toString(),
                    result.isEmpty() ? "OK" : result));
        }
        return given.show(new Reply.Table(List.of("Node", "Address", "Result"), rows));
    }

    private String ownProblem(Survey survey) {
        return Stream.of(
                        survey.members().size() > 1 ? "" : "It has no replica.",
                        duties.distributing() ? "" : "Its distributor is not running.",
                        duties.consuming() ? "" : "Its consumer is not running.",
                        fitness.behind().orElse(""))
                .filter(problem -> !problem.isEmpty())
                .findFirst()
                .orElse("");
    }

    private Reply distributor(Invocation call) {
        return traffic(
                call, duties.distributing() ? "running" : "not running", "Rows Sent", replica -> replica.rowsSent);
    }

    private Reply consumer(Invocation call) {
        String from = duties.since() == Duties.ALWAYS ? "" : " from " + Timestamps.formatUtc(duties.since());
        String state = duties.consuming() ? "running" + from : "not running";
        return traffic(call, state, "Rows Received", replica -> replica.rowsReceived);
    }

    private Reply traffic(Invocation call, String state, String title, Function<Replica, AtomicLong> count) {
        Reply.Table table = new Reply.Table(
                List.of("Member", "Node", "Address", title, "Last Error"),
                view.replicas().all().stream()
                        .map(replica -> List.<Object>of(
                                replica.member().id(),
                                replica.member().name(),
                                replica.member().address().toString(),
                                count.apply(replica).get(),
                                replica.trouble()))
                        .toList());
        return Options.of(call, "format").json()
                ? new Reply.Json(
                        Map.of("status", state, "replicas", table.asJson().value()))
                : new Reply.Sections(List.of(new Reply.Text("Status: " + state), table));
    }
}
