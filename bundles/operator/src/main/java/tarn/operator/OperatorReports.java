package tarn.operator;

import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import tarn.api.command.Command;
import tarn.api.command.Help;
import tarn.api.command.Invocation;
import tarn.api.command.Reply;
import tarn.api.monitor.MetricSource.MetricSample;
import tarn.api.node.Activity.State;
import tarn.api.store.Receipt;
import tarn.columns.time.Timestamps;
import tarn.kit.Options;
import tarn.kit.load.BufferThresholds;
import tarn.kit.load.BufferThresholds.BufferThreshold;
import tarn.kit.units.QuantityFormat;
import tarn.operator.write.DatabaseWriters;
import tarn.operator.write.LoadStatistics;
import tarn.operator.write.LoadStatistics.LoadCounter;
import tarn.operator.write.LoadStatistics.TableLoadCounters;
import tarn.operator.write.LoaderServices;
import tarn.operator.write.OperatorOptions;

/** The operator's status commands, process states and metrics. */
final class OperatorReports {
    private static final String FORMAT_USAGE = "[where format = json]";
    private static final List<String> STREAMING_TITLES = List.of(
            "\nDBMS-Table",
            "Put\nfiles",
            "Put\nRows",
            " ",
            "Streaming\nCalls",
            "Streaming\nRows",
            "Cached\nRows",
            "Counter\nImmediate",
            "Threshold\nVolume(KB)",
            "Buffer\nFill(%)",
            "Threshold\nTime(sec)",
            "Time Left\n(Sec)",
            "Last Process\nHH:MM:SS");
    private static final List<String> STREAMING_KEYS = List.of(
            "table",
            "File Put",
            "File Rows",
            "Streaming Put",
            "Streaming Rows",
            "Streaming Cached",
            "Immediate",
            "Threshold Volume",
            "% Buffer Fill",
            "Threshold Time",
            "Time Left",
            "Last Process");

    private final LoaderServices context;
    private final DatabaseWriters writers;
    private final LoadStatistics statistics;

    /** The time, rows and errors of the last summary, from which the next one counts what is new. */
    private final AtomicLongArray lastSummary;

    OperatorReports(LoaderServices context, DatabaseWriters writers) {
        this.context = context;
        this.writers = writers;
        this.statistics = context.statistics();
        this.lastSummary = context.switchboard()
                .retain("operator.summary", () -> new AtomicLongArray(new long[] {statistics.startMicros(), 0, 0}));
    }

    List<Command> commands() {
        return List.of(
                confinedReport(
                        "get streaming", "Shows each table's requests, rows and streaming buffer.", this::getStreaming),
                confinedReport(
                        "get operator", "Shows the batches and rows loaded since the node started.", this::getOperator),
                confinedReport("get operator inserts", "Shows the rows loaded into each table.", this::getInserts),
                new Command(
                        Help.reads(
                                "get operator summary",
                                FORMAT_USAGE,
                                "Shows rows and errors, in all and since the last summary.",
                                "get operator summary"),
                        this::getSummary));
    }

    private static Command confinedReport(String phrase, String summary, Command.Handler handler) {
        return new Command(Help.reads(phrase, FORMAT_USAGE, summary, phrase).confining(), handler);
    }

    List<State> states() {
        OperatorOptions options = context.runState().options();
        BufferThreshold threshold = context.thresholds().of(BufferThresholds.ANY, BufferThresholds.ANY);
        return List.of(
                new State(
                        "Operator",
                        options.running(),
                        options.running()
                                ? "Member " + context.topology().memberId() + ", archive "
                                        + (options.archive() ? "on" : "off")
                                : ""),
                new State(
                        "Streamer",
                        true,
                        "Default thresholds are " + inUnits(threshold.micros(), Timestamps.SECOND) + " seconds and "
                                + threshold.bytes() + " bytes"));
    }

    List<MetricSample> samples() {
        List<MetricSample> samples = new ArrayList<>();
        for (TableLoadCounters counters : statistics.tables()) {
            Map<String, String> labels = Map.of("dbms", counters.dbms(), "table", counters.name());
            samples.addAll(List.of(
                    new MetricSample("tarn_rows_loaded_total", "Rows committed", labels, (double) counters.rows()),
                    new MetricSample("tarn_batches_loaded_total", "Batches begun", labels, (double)
                            counters.get(LoadCounter.BATCHES)),
                    new MetricSample("tarn_duplicate_batches_total", "Files that were loaded already", labels, (double)
                            counters.get(LoadCounter.DUPLICATES)),
                    new MetricSample(
                            "tarn_buffer_rows",
                            "Rows in the open streaming buffer",
                            labels,
                            openReceipt(counters).map(Receipt::rows).orElse(0L).doubleValue())));
        }
        int waiting = writers.all().stream()
                .mapToInt(writer -> writer.queue().queueLength())
                .sum();
        samples.add(new MetricSample("tarn_loads_waiting", "Requests that wait for a commit", Map.of(), waiting));
        samples.add(new MetricSample(
                "tarn_loads_failed_total", "Batches that were not stored", Map.of(), (double) statistics.failures()));
        samples.add(new MetricSample(
                "tarn_archive_waiting",
                "Batches that wait for the archive",
                Map.of(),
                context.archiver().queue().size()));
        return samples;
    }

    private Reply getStreaming(Invocation call) {
        List<List<Object>> rows = rows(call, this::streamingRow);
        if (Options.of(call, "format").json()) {
            return new Reply.Table(STREAMING_KEYS, rows).asJson();
        }
        rows.forEach(row -> row.add(STREAMING_TITLES.indexOf(" "), ""));
        return new Reply.Sections(List.of(new Reply.Text("Statistics"), new Reply.Table(STREAMING_TITLES, rows)));
    }

    private List<Object> streamingRow(TableLoadCounters counters) {
        BufferThreshold threshold = context.thresholds().of(counters.dbms(), counters.name());
        Optional<Receipt> open = openReceipt(counters);
        long bytes = open.map(receipt -> receipt.number(Receipt.STREAMED)).orElse(0L);
        long left = writers.microsLeft(counters.dbms(), counters.name()).orElse(threshold.micros());
        return new ArrayList<>(List.of(
                counters.dbms() + "." + counters.name(),
                counters.get(LoadCounter.FILES),
                counters.get(LoadCounter.FILE_ROWS),
                counters.get(LoadCounter.STREAM_CALLS),
                counters.get(LoadCounter.STREAM_ROWS),
                open.map(Receipt::rows).orElse(0L),
                counters.get(LoadCounter.IMMEDIATE_CALLS),
                inUnits(threshold.bytes(), 1 << 10),
                inUnits(100 * bytes, Math.max(1, threshold.bytes())),
                inUnits(threshold.micros(), Timestamps.SECOND),
                Math.max(0, left) / Timestamps.SECOND,
                elapsedSince(counters.get(LoadCounter.LAST_MICROS))));
    }

    private Reply getOperator(Invocation call) {
        Function<TableLoadCounters, List<Object>> batches = counters -> List.of(
                counters.get(LoadCounter.BATCHES),
                counters.get(LoadCounter.IMMEDIATE_CALLS),
                counters.get(LoadCounter.LAST_MICROS) / Timestamps.SECOND,
                elapsedSince(counters.get(LoadCounter.LAST_MICROS)));
        if (Options.of(call, "format").json()) {
            return new Reply.Json(
                    List.of(jsonReport(call, batches), Map.of(), jsonReport(call, OperatorReports::insertsRow)));
        }
        return new Reply.Sections(List.of(
                new Reply.Text("Stats: OPERATOR JSON"),
                tableReport(call, List.of("Files", "Immediate", "Timestamp", "Elapsed Time"), batches),
                new Reply.Text("Stats: OPERATOR SQL"),
                new Reply.Text("None: rows are loaded without SQL files."),
                getInserts(call)));
    }

    private Reply getInserts(Invocation call) {
        List<String> titles = List.of(
                "First Timestamp", "Last Timestamp", "Batch Inserts", "Immediate Inserts", "Rejected", "Duplicates");
        return Options.of(call, "format").json()
                ? new Reply.Json(jsonReport(call, OperatorReports::insertsRow))
                : new Reply.Sections(List.of(
                        new Reply.Text("Stats: OPERATOR INSERTS"),
                        tableReport(call, titles, OperatorReports::insertsRow)));
    }

    private static List<Object> insertsRow(TableLoadCounters counters) {
        return List.of(
                Timestamps.formatUtc(counters.get(LoadCounter.FIRST_MICROS)),
                Timestamps.formatUtc(counters.get(LoadCounter.LAST_MICROS)),
                counters.rows() - counters.get(LoadCounter.IMMEDIATE_ROWS),
                counters.get(LoadCounter.IMMEDIATE_ROWS),
                counters.get(LoadCounter.REJECTED),
                counters.get(LoadCounter.DUPLICATES));
    }

    private Reply getSummary(Invocation call) {
        boolean json = Options.of(call, "format").json();
        long now = Timestamps.now();
        long rows = total(TableLoadCounters::rows);
        long errors = statistics.failures() + total(counters -> counters.get(LoadCounter.REJECTED));
        long lastLoad = statistics.tables().stream()
                .mapToLong(counters -> counters.get(LoadCounter.LAST_MICROS))
                .reduce(statistics.startMicros(), Math::max);
        Map<String, Object> row = new LinkedHashMap<>();
        row.put("node name", call.variables().nodeName());
        row.put("status", context.runState().options().running() ? "Active" : "Not active");
        row.put("operational time", elapsedSince(statistics.startMicros()));
        row.put("processing time", elapsedSince(statistics.startMicros() + now - lastLoad));
        row.put("elapsed time", elapsedSince(lastSummary.getAndSet(0, now)));
        row.put("new rows", rows - lastSummary.getAndSet(1, rows));
        row.put("total rows", rows);
        row.put("new errors", errors - lastSummary.getAndSet(2, errors));
        row.put("total errors", errors);
        row.put("avg. rows/sec", inUnits(rows * 1_000, Math.max(1, (now - statistics.startMicros()) / 1_000)));
        return json
                ? new Reply.Json(row)
                : new Reply.Table(List.copyOf(row.keySet()), List.of(List.copyOf(row.values())));
    }

    private Optional<Receipt> openReceipt(TableLoadCounters counters) {
        return writers.openReceipt(counters.dbms(), counters.name());
    }

    private long total(ToLongFunction<TableLoadCounters> count) {
        return statistics.tables().stream().mapToLong(count).sum();
    }

    private List<List<Object>> rows(Invocation call, Function<TableLoadCounters, List<Object>> row) {
        return visibleTables(call).stream().map(row).toList();
    }

    private List<TableLoadCounters> visibleTables(Invocation call) {
        return statistics.tables().stream()
                .filter(counters -> call.caller().sees(counters.dbms()))
                .toList();
    }

    private Reply.Table tableReport(
            Invocation call, List<String> titles, Function<TableLoadCounters, List<Object>> figures) {
        List<String> all = new ArrayList<>(List.of("DBMS", "Table"));
        all.addAll(titles);
        return new Reply.Table(all, rows(call, counters -> {
            List<Object> row = new ArrayList<>(List.of(counters.dbms(), counters.name()));
            row.addAll(figures.apply(counters));
            return row;
        }));
    }

    private Map<String, Map<String, Object>> jsonReport(
            Invocation call, Function<TableLoadCounters, List<Object>> figures) {
        Map<String, Map<String, Object>> byDatabase = new LinkedHashMap<>();
        for (TableLoadCounters counters : visibleTables(call)) {
            byDatabase
                    .computeIfAbsent(counters.dbms(), dbms -> new LinkedHashMap<>())
                    .put(counters.name(), figures.apply(counters));
        }
        return byDatabase;
    }

    private static String elapsedSince(long micros) {
        return QuantityFormat.formatClock(Duration.of(Math.max(0, Timestamps.now() - micros), ChronoUnit.MICROS));
    }

    /** Divides an amount by a unit. The result is an integer if exact, and otherwise has two decimals. */
    private static Number inUnits(long amount, long unit) {
        return amount % unit == 0 ? (Number) (amount / unit) : (Number) (Math.round(100.0 * amount / unit) / 100.0);
    }
}
