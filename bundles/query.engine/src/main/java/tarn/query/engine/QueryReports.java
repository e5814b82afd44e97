package tarn.query.engine;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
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
import tarn.query.engine.fanout.Answer;

/** The commands that show what queries did: {@code query status}, {@code query explain} and {@code query destination}. */
final class QueryReports {
    private static final String WHICH = "[<id>|all] [where format=json]";
    private static final Pattern PAST =
            Pattern.compile("(?is)(all\\b|\\d{1,18}\\b)?\\s*((?:where\\s+)?format\\s*=.*)?");

    private final Engine engine;

    QueryReports(Engine engine) {
        this.engine = engine;
    }

    List<Command> commands() {
        String orNew = WHICH + " | <dbms> [options] \"<select>\"";
        return List.of(
                new Command(
                        Help.reads(
                                        "query status",
                                        WHICH,
                                        "Shows the latest query, one by its id, or the last 100.",
                                        "query status all")
                                .confining(),
                        call -> report(call, false, QueryReports::status)),
                new Command(
                        Help.reads(
                                        "query explain",
                                        orNew,
                                        "Shows a query's fragment, the chunks skipped, summarised and scanned, and the time of each step."
                                                + " Given a SELECT, runs it and discards its rows.",
                                        "query explain plant \"select avg(value) from readings\"")
                                .confining(),
                        call -> report(call, true, QueryReports::explain)),
                new Command(
                        Help.reads(
                                        "query destination",
                                        orNew,
                                        "Shows the nodes that a query was sent to.",
                                        "query destination")
                                .confining(),
                        call -> report(call, true, QueryReports::destination)));
    }

    private Reply report(Invocation call, boolean mayRun, Function<List<Trace.Summary>, Reply.Table> view)
            throws IOException {
        Matcher past = PAST.matcher(call.arguments().strip());
        if (past.matches()) {
            Options options = Options.parse(Objects.requireNonNullElse(past.group(2), ""), call.variables())
                    .allowing("format");
            return options.show(view.apply(chosen(Objects.requireNonNullElse(past.group(1), ""), call.caller())));
        }
        if (!mayRun) {
            throw new TarnException(ErrorCode.BAD_SYNTAX, "Write: query status " + WHICH);
        }
        SqlLine line = SqlLine.parse(call.arguments().replaceFirst("(?i)^\\s*sql\\s", ""), call.variables());
        line.options()
                .allowing(Stream.concat(QueryOptions.KEYS.stream(), Stream.of("format"))
                        .toArray(String[]::new));
        boolean json = line.options().json();
        Execution query = engine.prepare(line, "network", call.request());
        query.run(ResultSink.NONE);
        Reply.Table table = view.apply(List.of(query.summary()));
        return json ? table.asJson() : table;
    }

    private List<Trace.Summary> chosen(String which, Caller caller) {
        List<Trace.Summary> all = engine.history().seenBy(caller);
        if (which.isEmpty() || which.equalsIgnoreCase("all")) {
            return all.subList(which.isEmpty() ? Math.max(0, all.size() - 1) : 0, all.size());
        }
        return List.of(all.stream()
                .filter(query -> query.id() == Long.parseLong(which))
                .findFirst()
                .orElseThrow(() -> new TarnException(
                        ErrorCode.BAD_OPTION,
                        "Query " + which + " is not among the last 100. 'query status all' lists them.")));
    }

    private static Reply.Table status(List<Trace.Summary> queries) {
        return new Reply.Table(
                List.of("ID", "Status", "DBMS", "Rows", "Nodes", "Missing", "Unheard", "Time (ms)", "SQL", "Error"),
                queries.stream()
                        .map(query -> List.<Object>of(
                                query.id(),
                                query.status(),
                                query.dbms(),
                                query.rows(),
                                query.nodes(),
                                String.join(", ", query.omissions().missing()),
                                String.join(", ", query.omissions().unheardNames()),
                                millis(query.totalNanos()),
                                query.sql(),
                                query.error()))
                        .toList());
    }

    private static Reply.Table explain(List<Trace.Summary> queries) {
        List<List<@Nullable Object>> rows = new ArrayList<>();
        for (Trace.Summary query : queries) {
            rows.add(step(query, "plan", null, query.planNanos(), query.sql()));
            query.fragments().get().stream()
                    .limit(1)
                    .forEach(sent -> rows.add(step(query, "fragment", null, null, sent)));
            for (int i = 0; i < query.answers().size(); i++) {
                Answer answer = query.answers().get(i);
                ScanReport report = answer.report();
                rows.add(Arrays.asList(
                        query.id(),
                        i < query.probes() ? "probe" : "scan",
                        answer.node(),
                        answer.rows(),
                        report.chunksSkipped(),
                        report.chunksSummarised(),
                        report.chunksScanned(),
                        millis(answer.nanos()),
                        (answer.table() + " " + report.statement() + answer.error()).strip()));
            }
            String after = query.fragments().get().stream().skip(1).collect(Collectors.joining("; "));
            rows.add(step(
                    query,
                    "gather and merge",
                    null,
                    query.totalNanos() - query.planNanos() - query.outputNanos(),
                    after));
            rows.add(step(query, "cast and print", query.rows(), query.outputNanos(), ""));
            rows.add(step(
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

    private static List<@Nullable Object> step(
            Trace.Summary query, String name, @Nullable Long rows, @Nullable Long nanos, String details) {
        return Arrays.asList(
                query.id(), name, null, rows, null, null, null, nanos == null ? null : millis(nanos), details);
    }

    private static Reply.Table destination(List<Trace.Summary> queries) {
        return new Reply.Table(
                List.of("ID", "Cluster", "Node", "Address", "DBMS", "Table", "Status"),
                queries.stream()
                        .flatMap(query -> query.answers().stream()
                                .map(answer -> List.<Object>of(
                                        query.id(),
                                        answer.site(),
                                        answer.node(),
                                        answer.address().toString(),
                                        answer.table().dbms(),
                                        answer.table().table(),
                                        answer.error().isEmpty() ? "answered" : answer.error())))
                        .distinct()
                        .toList());
    }

    private static double millis(long nanos) {
        return Math.round(nanos / 1e3) / 1e3;
    }
}
