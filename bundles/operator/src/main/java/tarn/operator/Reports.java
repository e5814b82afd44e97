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
import tarn.api.monitor.Meters.Reading;
import tarn.api.node.Activity.State;
import tarn.api.store.Receipt;
import tarn.columns.time.Timestamps;
import tarn.kit.Options;
import tarn.kit.Quantities;
import tarn.kit.Thresholds;
import tarn.kit.Thresholds.Threshold;
import tarn.operator.Statistics.Count;
import tarn.operator.Statistics.Table;

/** What the operator tells people and monitoring about its work. */
final class Reports {
    private static final String FORMAT = "[where format = json]";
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

    private final Services services;
    private final Writers writers;
    private final Statistics statistics;

    /** The time, rows and errors of the last summary, from which the next one counts what is new. */
    private final AtomicLongArray lastSummary;

    Reports(Services services, Writers writers) {
        this.services = services;
        this.writers = writers;
        this.statistics = services.statistics();
        this.lastSummary = services.switchboard()
                .retain("operator.summary", () -> new AtomicLongArray(new long[] {statistics.startMicros(), 0, 0}));
    }

    List<Command> commands() {
        return List.of(
                filtered("get streaming", "Shows each table's requests, rows and streaming buffer.", this::streaming),
                filtered("get operator", "Shows the batches and rows loaded since the node started.", this::operator),
                filtered("get operator inserts", "Shows the rows loaded into each table.", this::inserts),
                new Command(
                        Help.reads(
                                "get operator summary",
                                FORMAT,
                                "Shows rows and errors, in all and since the last summary.",
                                "get operator summary"),
                        this::summary));
    }

    private static Command filtered(String phrase, String summary, Command.Handler handler) {
        return new Command(Help.reads(phrase, FORMAT, summary, phrase).confining(), handler);
    }

    List<State> states() {
        RunOptions options = services.run().options();
        Threshold threshold = services.thresholds().of(Thresholds.ANY, Thresholds.ANY);
        return List.of(
                new State(
                        "Operator",
                        options.running(),
                        options.running()
                                ? "Member " + services.topology().memberId() + ", archive "
                                        + (options.archive() ? "on" : "off")
                                : ""),
                new State(
                        "Streamer",
                        true,
                        "Default thresholds are " + scaled(threshold.micros(), Timestamps.SECOND) + " seconds and "
                                + threshold.bytes() + " bytes"));
    }

    List<Reading> readings() {
        List<Reading> readings = new ArrayList<>();
        for (Table table : statistics.tables()) {
            Map<String, String> labels = Map.of("dbms", table.dbms(), "table", table.name());
            readings.addAll(List.of(
                    new Reading("tarn_rows_loaded_total", "Rows committed", labels, (double) table.rows()),
                    new Reading(
                            "tarn_batches_loaded_total", "Batches begun", labels, (double) table.get(Count.BATCHES)),
                    new Reading("tarn_duplicate_batches_total", "Files that were loaded already", labels, (double)
                            table.get(Count.DUPLICATES)),
                    new Reading(
                            "tarn_buffer_rows",
                            "Rows in the open streaming buffer",
                            labels,
                            buffer(table).map(Receipt::rows).orElse(0L).doubleValue())));
        }
        int waiting = writers.all().stream()
                .mapToInt(writer -> writer.queue().queueLength())
                .sum();
        readings.add(new Reading("tarn_loads_waiting", "Requests that wait for a commit", Map.of(), waiting));
        readings.add(new Reading(
                "tarn_loads_failed_total", "Batches that were not stored", Map.of(), (double) statistics.failures()));
        readings.add(new Reading(
                "tarn_archive_waiting",
                "Batches that wait for the archive",
                Map.of(),
                services.archive().queue().size()));
        return readings;
    }

    private Reply streaming(Invocation call) {
        List<List<Object>> rows = rows(call, this::streamingRow);
        if (Options.of(call, "format").json()) {
            return new Reply.Table(STREAMING_KEYS, rows).asJson();
        }
        rows.forEach(row -> row.add(STREAMING_TITLES.indexOf(" "), ""));
        return new Reply.Sections(List.of(new Reply.Text("Statistics"), new Reply.Table(STREAMING_TITLES, rows)));
    }

    private List<Object> streamingRow(Table table) {
        Threshold threshold = services.thresholds().of(table.dbms(), table.name());
        Optional<Receipt> open = buffer(table);
        long bytes = open.map(receipt -> receipt.number(Receipt.STREAMED)).orElse(0L);
        long left = writers.microsLeft(table.dbms(), table.name()).orElse(threshold.micros());
        return new ArrayList<>(List.of(
                table.dbms() + "." + table.name(),
                table.get(Count.FILES),
                table.get(Count.FILE_ROWS),
                table.get(Count.STREAM_CALLS),
                table.get(Count.STREAM_ROWS),
                open.map(Receipt::rows).orElse(0L),
                table.get(Count.IMMEDIATE_CALLS),
                scaled(threshold.bytes(), 1 << 10),
                scaled(100 * bytes, Math.max(1, threshold.bytes())),
                scaled(threshold.micros(), Timestamps.SECOND),
                Math.max(0, left) / Timestamps.SECOND,
                since(table.get(Count.LAST_MICROS))));
    }

    private Reply operator(Invocation call) {
        Function<Table, List<Object>> batches = table -> List.of(
                table.get(Count.BATCHES),
                table.get(Count.IMMEDIATE_CALLS),
                table.get(Count.LAST_MICROS) / Timestamps.SECOND,
                since(table.get(Count.LAST_MICROS)));
        if (Options.of(call, "format").json()) {
            return new Reply.Json(List.of(nested(call, batches), Map.of(), nested(call, Reports::insertsRow)));
        }
        return new Reply.Sections(List.of(
                new Reply.Text("Stats: OPERATOR JSON"),
                named(call, List.of("Files", "Immediate", "Timestamp", "Elapsed Time"), batches),
                new Reply.Text("Stats: OPERATOR SQL"),
                new Reply.Text("None: rows are loaded without SQL files."),
                inserts(call)));
    }

    private Reply inserts(Invocation call) {
        List<String> titles = List.of(
                "First Timestamp", "Last Timestamp", "Batch Inserts", "Immediate Inserts", "Rejected", "Duplicates");
        return Options.of(call, "format").json()
                ? new Reply.Json(nested(call, Reports::insertsRow))
                : new Reply.Sections(
                        List.of(new Reply.Text("Stats: OPERATOR INSERTS"), named(call, titles, Reports::insertsRow)));
    }

    private static List<Object> insertsRow(Table table) {
        return List.of(
                Timestamps.formatUtc(table.get(Count.FIRST_MICROS)),
                Timestamps.formatUtc(table.get(Count.LAST_MICROS)),
                table.rows() - table.get(Count.IMMEDIATE_ROWS),
                table.get(Count.IMMEDIATE_ROWS),
                table.get(Count.REJECTED),
                table.get(Count.DUPLICATES));
    }

    private Reply summary(Invocation call) {
        boolean json = Options.of(call, "format").json();
        long now = Timestamps.now();
        long rows = total(Table::rows);
        long errors = statistics.failures() + total(table -> table.get(Count.REJECTED));
        long lastLoad = statistics.tables().stream()
                .mapToLong(table -> table.get(Count.LAST_MICROS))
                .reduce(statistics.startMicros(), Math::max);
        Map<String, Object> row = new LinkedHashMap<>();
        row.put("node name", call.variables().nodeName());
        row.put("status", services.run().options().running() ? "Active" : "Not active");
        row.put("operational time", since(statistics.startMicros()));
        row.put("processing time", since(statistics.startMicros() + now - lastLoad));
        row.put("elapsed time", since(lastSummary.getAndSet(0, now)));
        row.put("new rows", rows - lastSummary.getAndSet(1, rows));
        row.put("total rows", rows);
        row.put("new errors", errors - lastSummary.getAndSet(2, errors));
        row.put("total errors", errors);
        row.put("avg. rows/sec", scaled(rows * 1_000, Math.max(1, (now - statistics.startMicros()) / 1_000)));
        return json
                ? new Reply.Json(row)
                : new Reply.Table(List.copyOf(row.keySet()), List.of(List.copyOf(row.values())));
    }

    private Optional<Receipt> buffer(Table table) {
        return writers.buffer(table.dbms(), table.name());
    }

    private long total(ToLongFunction<Table> count) {
        return statistics.tables().stream().mapToLong(count).sum();
    }

    private List<List<Object>> rows(Invocation call, Function<Table, List<Object>> row) {
        return tables(call).stream().map(row).toList();
    }

    private List<Table> tables(Invocation call) {
        return statistics.tables().stream()
                .filter(table -> call.caller().sees(table.dbms()))
                .toList();
    }

    private Reply.Table named(Invocation call, List<String> titles, Function<Table, List<Object>> figures) {
        List<String> all = new ArrayList<>(List.of("DBMS", "Table"));
        all.addAll(titles);
        return new Reply.Table(all, rows(call, table -> {
            List<Object> row = new ArrayList<>(List.of(table.dbms(), table.name()));
            row.addAll(figures.apply(table));
            return row;
        }));
    }

    private Map<String, Map<String, Object>> nested(Invocation call, Function<Table, List<Object>> figures) {
        Map<String, Map<String, Object>> byDatabase = new LinkedHashMap<>();
        for (Table table : tables(call)) {
            byDatabase
                    .computeIfAbsent(table.dbms(), dbms -> new LinkedHashMap<>())
                    .put(table.name(), figures.apply(table));
        }
        return byDatabase;
    }

    private static String since(long micros) {
        return Quantities.clock(Duration.of(Math.max(0, Timestamps.now() - micros), ChronoUnit.MICROS));
    }

    /** An amount in a larger unit: whole if it can be, and otherwise to two decimals. */
    private static Number scaled(long amount, long unit) {
        return amount % unit == 0 ? (Number) (amount / unit) : (Number) (Math.round(100.0 * amount / unit) / 100.0);
    }
}
