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
import tarn.api.monitor.MetricSource.MetricSample;
import tarn.kit.Options;
import tarn.kit.load.BufferThresholds;
import tarn.kit.load.BufferThresholds.BufferThreshold;
import tarn.publisher.delivery.DistributionRules;
import tarn.publisher.delivery.PublisherStatistics;
import tarn.publisher.delivery.PublisherStatistics.PublisherCounter;
import tarn.publisher.spool.DeliveryTarget;
import tarn.publisher.spool.PublisherSpool;
import tarn.publisher.spool.SpoolQueueKey;
import tarn.publisher.spool.SpoolSize;

/** The publisher's status commands and metrics. */
record PublisherReports(
        PublisherRunState runState,
        PublisherSpool spool,
        DistributionRules distribution,
        PublisherStatistics statistics) {
    private static final String NO_OPERATOR =
            "There is no operator to send to. Start one, or run: set data distribution";

    Command publisherCommand() {
        return new Command(
                Help.reads(
                        "get publisher",
                        "[where format = json]",
                        "Shows the rows taken, delivered, refused and waiting, by table and by destination.",
                        "get publisher"),
                this::publisherReport);
    }

    Command streamingCommand(Supplier<BufferThresholds> thresholds) {
        return new Command(
                Help.reads(
                                "get streaming",
                                "[where format = json]",
                                "Shows each table's requests, rows and streaming buffer.",
                                "get streaming")
                        .confining(),
                call -> Options.of(call, "format").show(streamingReport(thresholds.get(), call.caller())));
    }

    String summary() {
        SpoolSize total = spool.total();
        return "%d rows in %d batches are spooled, %d of %d bytes"
                .formatted(total.rows(), total.batches(), total.bytes(), runState.capacity());
    }

    List<MetricSample> samples() {
        SpoolSize total = spool.total();
        List<MetricSample> samples = new ArrayList<>(List.of(
                sample("spool_batches", "Batches waiting for an operator", Map.of(), total.batches()),
                sample("spool_rows", "Rows waiting for an operator", Map.of(), total.rows()),
                sample("spool_bytes", "Bytes of JSON waiting for an operator", Map.of(), total.bytes()),
                sample("spool_limit_bytes", "Bytes at which the spool refuses rows", Map.of(), runState.capacity())));
        for (String table : statistics.tables()) {
            String[] names = table.split("\\.", 2);
            Map<String, String> labels = Map.of("dbms", names[0], "table", names[1]);
            samples.add(sample(
                    "rows_published_total",
                    "Rows that operators have stored",
                    labels,
                    statistics.get(table, PublisherCounter.ROWS_DELIVERED)));
            samples.add(sample(
                    "published_rows_refused_total",
                    "Rows that operators have refused",
                    labels,
                    statistics.get(table, PublisherCounter.ROWS_REFUSED)));
        }
        return samples;
    }

    private Reply publisherReport(Invocation call) {
        boolean json = Options.of(call, "format").json();
        // Read in a transaction, when each batch is in exactly one queue.
        Map<SpoolQueueKey, SpoolSize> waiting = spool.inTransaction(tables -> Map.copyOf(tables.waiting()));
        Reply.Table tables = tableReport(waiting);
        Reply.Table destinations = destinationReport(waiting);
        String status = runState.isRunning() ? "running" : "stopped";
        if (!json) {
            return new Reply.Sections(
                    List.of(new Reply.Text("Publisher " + status + ": " + summary() + "\r\n"), tables, destinations));
        }
        SpoolSize total = waiting.values().stream().reduce(SpoolSize.NONE, SpoolSize::plus);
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
                        runState.capacity())));
        report.put("tables", tables.asJson().value());
        report.put("waiting", destinations.asJson().value());
        return new Reply.Json(report);
    }

    private Reply.Table tableReport(Map<SpoolQueueKey, SpoolSize> waiting) {
        Map<String, Long> spooled = spooledRows(waiting);
        List<List<Object>> rows = new ArrayList<>();
        spooled.forEach((table, count) -> rows.add(List.of(
                table,
                statistics.get(table, PublisherCounter.FILE_ROWS) + statistics.get(table, PublisherCounter.STREAM_ROWS),
                statistics.get(table, PublisherCounter.BATCHES_DELIVERED),
                statistics.get(table, PublisherCounter.ROWS_DELIVERED),
                statistics.get(table, PublisherCounter.ROWS_REFUSED),
                count,
                statistics.lastRefusalOf(table))));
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

    private Reply.Table destinationReport(Map<SpoolQueueKey, SpoolSize> waiting) {
        List<List<Object>> rows = waiting.entrySet().stream()
                .sorted(Map.Entry.comparingByKey(
                        Comparator.comparing(SpoolQueueKey::tableName).thenComparing(SpoolQueueKey::targetText)))
                .map(entry -> {
                    SpoolQueueKey queue = entry.getKey();
                    return List.<Object>of(
                            queue.tableName(),
                            queue.target() == null ? "any" : distribution.nameOf(queue.target()),
                            entry.getValue().batches(),
                            entry.getValue().rows(),
                            waitReason(queue));
                })
                .toList();
        return new Reply.Table(List.of("Table", "Waiting For", "Batches", "Rows", "Reason"), rows);
    }

    private String waitReason(SpoolQueueKey queue) {
        List<DeliveryTarget> targets = queue.target() == null ? distribution.targetsOf(queue) : List.of(queue.target());
        return Stream.concat(targets.stream().map(DeliveryTarget::toString), Stream.of(queue.tableName()))
                .map(statistics::lastErrorOf)
                .filter(error -> !error.isEmpty())
                .findFirst()
                .orElse(targets.isEmpty() ? NO_OPERATOR : "");
    }

    private Reply.Table streamingReport(BufferThresholds thresholds, Caller caller) {
        List<List<Object>> rows = new ArrayList<>();
        spooledRows(spool.waiting()).forEach((table, spooled) -> {
            String[] names = table.split("\\.", 2);
            if (!caller.sees(names[0])) {
                return;
            }
            BufferThreshold threshold = thresholds.of(names[0], names[1]);
            rows.add(List.of(
                    table,
                    statistics.get(table, PublisherCounter.FILES),
                    statistics.get(table, PublisherCounter.FILE_ROWS),
                    statistics.get(table, PublisherCounter.STREAM_CALLS),
                    statistics.get(table, PublisherCounter.STREAM_ROWS),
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

    /** The spooled rows by table, including tables that have none. */
    private Map<String, Long> spooledRows(Map<SpoolQueueKey, SpoolSize> waiting) {
        Map<String, Long> spooled = new TreeMap<>();
        statistics.tables().forEach(table -> spooled.put(table, 0L));
        waiting.forEach((queue, size) -> spooled.merge(queue.tableName(), size.rows(), Long::sum));
        return spooled;
    }

    private static MetricSample sample(String name, String help, Map<String, String> labels, long value) {
        return new MetricSample("tarn_" + name, help, labels, (double) value);
    }
}
