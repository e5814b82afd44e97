package tarn.bench.suite;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import tarn.bench.data.Dataset;
import tarn.bench.data.Workloads;
import tarn.bench.engine.LoopbackHttpConnection;
import tarn.bench.engine.TarnEngine;
import tarn.bench.measure.RepeatTimer;

/** Work that must cost no more as a table gains rows and batches. It is timed on one of two replicas. */
public final class GrowthSuite implements BenchmarkSuite {
    private static final int STARTS = 3;
    private static final int SINGLE_PUTS = 400;
    private static final Dataset DATA = Workloads.READINGS;
    private static final LoopbackHttpConnection.Request LAST_ROWS =
            TarnEngine.selectLocally("select timestamp, device, value from readings order by timestamp desc limit 10");
    private static final LoopbackHttpConnection.Request LAST_MINUTE = TarnEngine.selectLocally(
            "select count(*), avg(value) from readings where period(minute, 1, now(), timestamp)");

    private long loaded;
    private long batches;

    @Override
    public void run(SuiteContext suiteContext) throws Exception {
        String master = TarnEngine.started(suiteContext.serverGroup(), "master").address();
        TarnEngine main = ReplicationSuite.member(suiteContext, master);
        TarnEngine backup = ReplicationSuite.member(suiteContext, master);
        Map<String, Map<String, Double>> sizes = new LinkedHashMap<>();
        for (long rows : List.of(suiteContext.rows() / 10, suiteContext.rows())) {
            grow(main, rows, rows / 200);
            ReplicationSuite.awaitCopy(backup, DATA.table(), loaded);
            backup.server().awaitIdle();
            String size = String.format(Locale.ROOT, "%,d rows, %,d batches", loaded, batches);
            sizes.put(size, measure(main, suiteContext.timer()));
        }
        suiteContext.report().sideBySide("Growth, with a replica and no archive, in ms", sizes);
    }

    /** Batches of one row make up the count, and bulk requests the rest. */
    private void grow(TarnEngine tarnEngine, long rows, long wantedBatches) throws Exception {
        tarnEngine.send(
                next(tarnEngine, wantedBatches - batches - (rows - loaded) / Dataset.BULK_ROWS, 1),
                IngestMeasurements.STREAMS);
        while (loaded < rows) {
            tarnEngine.send(next(tarnEngine, Math.min(rows - loaded, Dataset.ROWS_IN_MEMORY), Dataset.BULK_ROWS), 2);
        }
    }

    private List<LoopbackHttpConnection.Request> next(TarnEngine tarnEngine, long rows, int rowsEach) throws Exception {
        List<LoopbackHttpConnection.Request> writes =
                tarnEngine.writes(DATA, loaded, loaded + Math.max(0, rows), rowsEach, false);
        loaded += Math.max(0, rows);
        batches += writes.size();
        return writes;
    }

    private Map<String, Double> measure(TarnEngine tarnEngine, RepeatTimer timer) throws Exception {
        Map<String, List<Double>> cold = new LinkedHashMap<>();
        for (int i = 0; i < STARTS; i++) {
            tarnEngine.server().awaitIdle();
            tarnEngine.close();
            LoopbackHttpConnection.Request put = next(tarnEngine, 1, 1).get(0);
            sample(cold, "Start, with a first comparison of replicas", tarnEngine::start);
            sample(
                    cold,
                    "Last 10 rows, first after a start",
                    () -> LoopbackHttpConnection.sendOnNewConnection(tarnEngine.httpPort(), LAST_ROWS));
            sample(
                    cold,
                    "A single PUT, first after a start",
                    () -> LoopbackHttpConnection.sendOnNewConnection(tarnEngine.httpPort(), put));
        }
        Map<String, Double> times = new LinkedHashMap<>();
        cold.forEach((work, samples) -> times.put(work, RepeatTimer.percentile(samples, 50)));
        tarnEngine.server().awaitIdle();
        times.put("Last 10 rows", tarnEngine.millis(LAST_ROWS, timer));
        times.put("Last minute, by period()", tarnEngine.millis(LAST_MINUTE, timer));
        times.put(
                "Comparing replicas: test cluster data",
                tarnEngine.millis(TarnEngine.command("test cluster data", new byte[0]), timer));
        times.put(
                "The newest receipts: get tsd details",
                tarnEngine.millis(TarnEngine.command("get tsd details", new byte[0]), timer));
        Iterator<LoopbackHttpConnection.Request> puts =
                next(tarnEngine, SINGLE_PUTS, 1).iterator();
        try (LoopbackHttpConnection loopbackHttpConnection = new LoopbackHttpConnection(tarnEngine.httpPort())) {
            times.put(
                    "A single PUT",
                    RepeatTimer.percentile(
                            RepeatTimer.samples(() -> loopbackHttpConnection.send(puts.next()), 0, SINGLE_PUTS), 50));
        }
        return times;
    }

    private static void sample(Map<String, List<Double>> samples, String name, RepeatTimer.Work work) throws Exception {
        samples.computeIfAbsent(name, any -> new ArrayList<>()).add(RepeatTimer.millis(work));
    }
}
