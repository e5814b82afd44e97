package tarn.query.engine.command;

import static tarn.query.engine.explain.ExplainResult.millis;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tarn.api.command.Caller;
import tarn.api.command.Command;
import tarn.api.command.Help;
import tarn.api.command.Invocation;
import tarn.api.command.Reply;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.query.ScanReport;
import tarn.kit.Options;
import tarn.query.engine.exec.EngineServices;
import tarn.query.engine.exec.QueryExecution;
import tarn.query.engine.exec.QueryOptions;
import tarn.query.engine.fanout.NodeAttempt;
import tarn.query.engine.fanout.RoutingOptions;
import tarn.query.engine.history.QueryTrace;
import tarn.query.engine.history.QueryTrace.QuerySnapshot;
import tarn.query.engine.output.ResultSink;

/**
 * The commands that show what queries did: {@code query status}, {@code query explain} and {@code query destination}.
 */
public final class QueryReportCommands {
    private static final String SELECTOR_USAGE = "[<id>|all] [where format=json]";
    private static final Pattern PAST_QUERY_SELECTOR =
            Pattern.compile("(?is)(all\\b|\\d{1,18}\\b)?\\s*((?:where\\s+)?format\\s*=.*)?");

    private final EngineServices services;

    public QueryReportCommands(EngineServices services) {
        this.services = services;
    }

    public List<Command> commands() {
        String selectorOrSelect = SELECTOR_USAGE + " | <dbms> [options] \"<select>\"";
        return List.of(
                new Command(
                        Help.reads(
                                        "query status",
                                        SELECTOR_USAGE,
                                        "Shows the latest query, one by its id, or the last 100.",
                                        "query status all")
                                .confining(),
                        call -> report(call, false, QueryReportCommands::statusTable)),
                new Command(
                        Help.reads(
                                        "query explain",
                                        selectorOrSelect,
                                        "Shows a query's fragment, the chunks skipped, summarised and scanned, and the time of each step."
                                                + " Given a SELECT, runs it and discards its rows.",
                                        "query explain plant \"select avg(value) from readings\"")
                                .confining(),
                        call -> report(call, true, QueryReportCommands::explainTable)),
                new Command(
                        Help.reads(
                                        "query destination",
                                        selectorOrSelect,
                                        "Shows the nodes that a query was sent to.",
                                        "query destination")
                                .confining(),
                        call -> report(call, true, QueryReportCommands::destinationTable)));
    }

    private Reply report(Invocation call, boolean mayRun, Function<List<QuerySnapshot>, Reply.Table> view)
            throws IOException {
        Matcher pastQuery = PAST_QUERY_SELECTOR.matcher(call.arguments().strip());
        if (pastQuery.matches()) {
            Options options = Options.parse(Objects.requireNonNullElse(pastQuery.group(2), ""), call.variables())
                    .allowing("format");
            return options.show(
                    view.apply(selectQueries(Objects.requireNonNullElse(pastQuery.group(1), ""), call.caller())));
        }
        if (!mayRun) {
            throw new TarnException(ErrorCode.BAD_SYNTAX, "Write: query status " + SELECTOR_USAGE);
        }
        SqlArguments line = SqlArguments.parse(call.arguments().replaceFirst("(?i)^\\s*sql\\s", ""), call.variables());
        line.options()
                .allowing(Stream.concat(QueryOptions.KEYS.stream(), Stream.of("format"))
                        .toArray(String[]::new));
        boolean json = line.options().json();
        QueryOptions options =
                services.parseOptions(line.dbms(), line.options(), RoutingOptions.NETWORK, call.request());
        QueryExecution query = new QueryExecution(services, line.statement(), options, call.request());
        query.run(ResultSink.DISCARD);
        Reply.Table table = view.apply(List.of(query.snapshot()));
        return json ? table.asJson() : table;
    }

    private List<QuerySnapshot> selectQueries(String selector, Caller caller) {
        List<QuerySnapshot> all = services.history().visibleTo(caller);
        if (selector.isEmpty() || selector.equalsIgnoreCase("all")) {
            return all.subList(selector.isEmpty() ? Math.max(0, all.size() - 1) : 0, all.size());
        }
        return List.of(all.stream()
                .filter(query -> query.id() == Long.parseLong(selector))
                .findFirst()
                .orElseThrow(() -> new TarnException(
                        ErrorCode.BAD_OPTION,
                        "Query " + selector + " is not among the last 100. 'query status all' lists them.")));
    }

    private static Reply.Table statusTable(List<QuerySnapshot> queries) {
        return new Reply.Table(
                List.of("ID", "Status", "DBMS", "Rows", "Nodes", "Missing", "Unheard", "Time (ms)", "SQL", "Error"),
                queries.stream()
                        .map(query -> List.<Object>of(
                                query.id(),
                                query.status(),
                                query.dbms(),
                                query.rows(),
                                query.nodeCount(),
                                String.join(", ", query.omissions().missingSites()),
                                String.join(", ", query.omissions().unheardNames()),
                                millis(query.totalNanos()),
                                query.sql(),
                                query.error()))
                        .toList());
    }

    private static Reply.Table explainTable(List<QuerySnapshot> queries) {
        List<List<@Nullable Object>> rows = new ArrayList<>();
        for (QuerySnapshot query : queries) {
            rows.add(stepRow(query, "plan", null, query.planNanos(), query.sql()));
            QueryTrace.PlanText plan = query.plan().get();
            plan.fragments().forEach(sent -> rows.add(stepRow(query, "fragment", null, null, sent)));
            for (int i = 0; i < query.attempts().size(); i++) {
                NodeAttempt attempt = query.attempts().get(i);
                ScanReport report = attempt.report();
                rows.add(Arrays.asList(
                        query.id(),
                        i < query.probeCount() ? "probe" : "scan",
                        attempt.node(),
                        attempt.rows(),
                        report.chunksSkipped(),
                        report.chunksSummarised(),
                        report.chunksScanned(),
                        millis(attempt.nanos()),
                        (attempt.table() + " " + report.statement() + attempt.error()).strip()));
            }
            rows.add(stepRow(
                    query,
                    "gather and merge",
                    null,
                    query.totalNanos() - query.planNanos() - query.outputNanos(),
                    plan.laterSteps()));
            rows.add(stepRow(query, "cast and print", query.rows(), query.outputNanos(), ""));
            rows.add(stepRow(
                    query, "total", query.rows(), query.totalNanos(), (query.status() + " " + query.error()).strip()));
        }
        return new Reply.Table(
                List.of(
                        "ID",
                        "Step",
                        "Node",
                        "Rows",
                        "Chunks Skipped",
                        "Chunks Summarised",
                        "Chunks Scanned",
                        "Time (ms)",
                        "Details"),
                rows);
    }

    private static List<@Nullable Object> stepRow(
            QuerySnapshot query, String name, @Nullable Long rows, @Nullable Long nanos, String details) {
        return Arrays.asList(
                query.id(), name, null, rows, null, null, null, nanos == null ? null : millis(nanos), details);
    }

    private static Reply.Table destinationTable(List<QuerySnapshot> queries) {
        return new Reply.Table(
                List.of("ID", "Cluster", "Node", "Address", "DBMS", "Table", "Status"),
                queries.stream()
                        .flatMap(query -> query.attempts().stream()
                                .map(attempt -> List.<Object>of(
                                        query.id(),
                                        attempt.site(),
                                        attempt.node(),
                                        attempt.address().toString(),
                                        attempt.table().dbms(),
                                        attempt.table().table(),
                                        attempt.error().isEmpty() ? "answered" : attempt.error())))
                        .distinct()
                        .toList());
    }
}
