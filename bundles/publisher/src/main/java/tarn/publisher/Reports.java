package tarn.publisher;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import tarn.api.command.Caller;
import tarn.api.command.Command;
import tarn.api.command.Help;
import tarn.api.command.Invocation;
import tarn.api.command.Reply;
import tarn.api.monitor.Meters.Reading;
import tarn.kit.Options;
import tarn.kit.Thresholds;
import tarn.publisher.Tally.Count;

/** What the publisher shows of itself. */
record Reports(RunState state, Spool spool, Distribution distribution, Tally tally) {
    private static final String NOWHERE = "There is no operator to send to. Start one, or run: set data distribution";

    Command getPublisher() {
        return new Command(
                Help.reads(
                        "get publisher",
                        "[where format = json]",
                        "Shows the rows taken, delivered, refused and waiting, by table and by destination.",
                        "get publisher"),
                this::publisher);
    }

    Command getStreaming(Supplier<Thresholds> thresholds) {
        return new Command(
                Help.reads(
                                "get streaming",
                                "[where format = json]",
                                "Shows each table's requests, rows and streaming buffer.",
                                "get streaming")
                        .confining(),
                call -> Options.of(call, "format").show(streaming(thresholds.get(), call.caller())));
    }

    String summary() {
        Amount total = spool.total();
        return "%d rows in %d batches are spooled, %d of %d bytes"
                .formatted(total.rows(), total.batches(), total.bytes(), state.capacity());
    }

    List<Reading> readings() {
        Amount total = spool.total();
        List<Reading> readings = new ArrayList<>(List.of(
                reading("spool_batches", "Batches waiting for an operator", Map.of(), total.batches()),
                reading("spool_rows", "Rows waiting for an operator", Map.of(), total.rows()),
                reading("spool_bytes", "Bytes of JSON waiting for an operator", Map.of(), total.bytes()),
                reading("spool_limit_bytes", "Bytes at which the spool refuses rows", Map.of(), state.capacity())));
        for (String table : tally.tables()) {
            String[] names = table.split("\\.", 2);
            Map<String, String> labels = Map.of("dbms", names[0], "table", names[1]);
            readings.add(reading(
                    "rows_published_total",
                    "Rows that operators have stored",
                    labels,
                    tally.get(table, Count.ROWS_DELIVERED)));
            readings.add(reading(
                    "published_rows_refused_total",
                    "Rows that operators have refused",
                    labels,
                    tally.get(table, Count.ROWS_REFUSED)));
        }
        return readings;
    }

    private Reply publisher(Invocation call) {
        boolean json = Options.of(call, "format").json();
        // Read between commits, when no batch is in two lanes or none.
        Map<Lane, Amount> waiting = spool.inTransaction(tables -> Map.copyOf(tables.waiting()));
        Reply.Table tables = tables(waiting);
        Reply.Table destinations = destinations(waiting);
        String status = state.running() ? "running" : "stopped";
        if (!json) {
            return new Reply.Sections(
                    List.of(new Reply.Text("Publisher " + status + ": " + summary() + "\r\n"), tables, destinations));
        }
        Amount total = waiting.values().stream().reduce(Amount.NONE, Amount::plus);
        Map<String, Object> report = new LinkedHashMap<>();
        report.put("status", status);
        report.put(
                "spool",
                new TreeMap<>(Map.of(
                        "batches",
                        total.batches(),
                        "rows",
                        total.rows(),
                        "bytes",
                        total.bytes(),
                        "limit",
                        state.capacity())));
        report.put("tables", tables.asJson().value());
        report.put("waiting", destinations.asJson().value());
        return new Reply.Json(report);
    }

    private Reply.Table tables(Map<Lane, Amount> waiting) {
        Map<String, Long> spooled = spooledRows(waiting);
        List<List<Object>> rows = new ArrayList<>();
        spooled.forEach((table, count) -> rows.add(List.of(
                table,
                tally.get(table, Count.FILE_ROWS) + tally.get(table, Count.STREAM_ROWS),
                tally.get(table, Count.BATCHES_DELIVERED),
                tally.get(table, Count.ROWS_DELIVERED),
                tally.get(table, Count.ROWS_REFUSED),
                count,
                tally.lastRefusalOf(table))));
        return new Reply.Table(
                List.of(
                        "Table",
                        "Rows Received",
                        "Batches Delivered",
                        "Rows Delivered",
                        "Rows Refused",
                        "Rows Waiting",
                        "Last Refusal"),
                rows);
    }

    private Reply.Table destinations(Map<Lane, Amount> waiting) {
        List<List<Object>> rows = waiting.entrySet().stream()
                .sorted(Map.Entry.comparingByKey(
                        Comparator.comparing(Lane::tableName).thenComparing(Lane::targetText)))
                .map(entry -> {
                    Lane lane = entry.getKey();
                    return List.<Object>of(
                            lane.tableName(),
                            lane.target() == null ? "any" : distribution.nameOf(lane.target()),
                            entry.getValue().batches(),
                            entry.getValue().rows(),
                            whyWaiting(lane));
                })
                .toList();
        return new Reply.Table(List.of("Table", "Waiting For", "Batches", "Rows", "Reason"), rows);
    }

    private String whyWaiting(Lane lane) {
        List<Target> targets = lane.target() == null ? distribution.targetsOf(lane) : List.of(lane.target());
        return Stream.concat(targets.stream().map(Target::toString), Stream.of(lane.tableName()))
                .map(tally::troubleOf)
                .filter(trouble -> !trouble.isEmpty())
                .findFirst()
                .orElse(targets.isEmpty() ? NOWHERE : "");
    }

    private Reply.Table streaming(Thresholds thresholds, Caller caller) {
        List<List<Object>> rows = new ArrayList<>();
        spooledRows(spool.waiting()).forEach((table, spooled) -> {
            String[] names = table.split("\\.", 2);
            if (!caller.sees(names[0])) {
                return;
            }
            Thresholds.Threshold threshold = thresholds.of(names[0], names[1]);
            rows.add(List.of(
                    table,
                    tally.get(table, Count.FILES),
                    tally.get(table, Count.FILE_ROWS),
                    tally.get(table, Count.STREAM_CALLS),
                    tally.get(table, Count.STREAM_ROWS),
                    spooled,
                    threshold.immediate(),
                    threshold.bytes() / 1024.0,
                    threshold.micros() / 1e6));
        });
        return new Reply.Table(
                List.of(
                        "table",
                        "File Put",
                        "File Rows",
                        "Streaming Put",
                        "Streaming Rows",
                        "Spooled Rows",
                        "Write Immediate",
                        "Threshold Volume",
                        "Threshold Time"),
                rows);
    }

    /** By table, those with none included. */
    private Map<String, Long> spooledRows(Map<Lane, Amount> waiting) {
        Map<String, Long> spooled = new TreeMap<>();
        tally.tables().forEach(table -> spooled.put(table, 0L));
        waiting.forEach((lane, amount) -> spooled.merge(lane.tableName(), amount.rows(), Long::sum));
        return spooled;
    }

    private static Reading reading(String name, String help, Map<String, String> labels, long value) {
        return new Reading("tarn_" + name, help, labels, (double) value);
    }
}
