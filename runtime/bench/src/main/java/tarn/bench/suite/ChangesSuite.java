package tarn.bench.suite;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import tarn.bench.data.Dataset;
import tarn.bench.data.Workloads;
import tarn.bench.engine.LoopbackHttpConnection;
import tarn.bench.engine.TarnEngine;
import tarn.bench.measure.MarkdownReport;
import tarn.bench.measure.RepeatTimer;

/** What a primary key costs a load, and how long changes to a loaded table take. */
public final class ChangesSuite implements BenchmarkSuite {
    private static final Dataset DATA = Workloads.READINGS;
    private static final String KEY = "primary key (timestamp, device)";
    private static final int DELETES = 5;
    private static final long ROWS_PER_SECOND = 100;
    private static final long HOUR = 3_600;

    @Override
    public void run(SuiteContext context) throws Exception {
        try (TarnEngine node =
                TarnEngine.started(context.serverGroup(), "standalone").withoutArchive()) {
            context.report().section("Loads with a primary key, without the archive");
            long rows = Math.min(context.rows(), Dataset.ROWS_IN_MEMORY);
            compareLoads(context, node, "Bulk load in time order", 0.7, data -> node.load(data, rows));
            compareLoads(
                    context,
                    node,
                    "One-row streaming, 16 connections",
                    MarkdownReport.NONE,
                    data -> node.loadWithin(
                            data, rows / 100, 1, IngestMeasurements.STREAMS, true, context.loadSeconds()));

            node.load(DATA, context.rows());
            context.report().section(String.format(Locale.ROOT, "Changes to %,d rows", context.rows()));
            timeChanges(context, node);
        }
    }

    @FunctionalInterface
    private interface TimedLoad {
        double rowsPerSecond(Dataset data) throws Exception;
    }

    /** Each is loaded twice, in turn, and the first round warms the node up. */
    private static void compareLoads(SuiteContext context, TarnEngine node, String work, double target, TimedLoad load)
            throws Exception {
        Map<String, Double> rates = new HashMap<>();
        for (int round = 0; round < 2; round++) {
            for (String table : List.of("unkeyed", "keyed")) {
                String key = table.equals("keyed") ? ", " + KEY : "";
                change(node, "create table %s (timestamp timestamp, device text%s)".formatted(table, key));
                rates.put(table, load.rowsPerSecond(DATA.named(table)));
                change(node, "drop table " + table);
            }
        }
        context.report()
                .rate(work, rates.getOrDefault("keyed", 0.0), "no key", rates.getOrDefault("unkeyed", 0.0), target);
    }

    private static void timeChanges(SuiteContext context, TarnEngine node) throws Exception {
        MarkdownReport report = context.report();
        long seconds = context.rows() / ROWS_PER_SECOND;
        long hour = Math.min(HOUR, seconds / (DELETES + 1));
        List<Double> deletes = new ArrayList<>();
        for (int i = 0; i < DELETES; i++) {
            String delete = "delete from readings where " + deviceBetween(i, seconds * i / DELETES, hour);
            deletes.add(RepeatTimer.millis(() -> change(node, delete)));
        }
        node.awaitCount(DATA.table(), context.rows() - DELETES * hour);
        report.atMost("Delete one device's hour, first after the load", deletes.get(0), "ms", 1_000);
        report.atMost("Delete one device's hour, median", RepeatTimer.percentile(deletes, 50), "ms", 1_000);

        Map<String, String> statements = new LinkedHashMap<>();
        statements.put(
                "Update one device's hour",
                "update readings set value = value * 10 where " + deviceBetween(DELETES, 0, hour));
        statements.put(
                "Update all of one device's rows", "update readings set value = value + 1 where device = 'device_9'");
        statements.put("Update every row", "update readings set status = status + 1");
        statements.put("Rename a column", "alter table readings rename column status to state");
        statements.put("Change a column's type", "alter table readings alter column state type float");
        statements.put("Add a primary key", "alter table readings add " + KEY);
        for (Map.Entry<String, String> statement : statements.entrySet()) {
            node.server().awaitIdle();
            report.atMost(
                    statement.getKey(),
                    RepeatTimer.millis(() -> change(node, statement.getValue())),
                    "ms",
                    MarkdownReport.NONE);
        }
        node.awaitCount(DATA.table(), context.rows() - DELETES * hour);
    }

    private static String deviceBetween(int device, long second, long seconds) {
        long from = Dataset.START + second * Dataset.SECOND;
        return "device = 'device_%d' and timestamp >= '%s' and timestamp < '%s'"
                .formatted(device, Dataset.time(from), Dataset.time(from + seconds * Dataset.SECOND));
    }

    private static void change(TarnEngine node, String statement) throws IOException {
        LoopbackHttpConnection.sendOnNewConnection(node.httpPort(), TarnEngine.select("format=json", statement));
    }
}
