package tarn.bench.suite;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import tarn.bench.data.Dataset;
import tarn.bench.data.Workloads;
import tarn.bench.engine.Http;
import tarn.bench.engine.Tarn;
import tarn.bench.measure.Timer;

/** Work that must cost no more as a table gains rows and batches. It is timed on one of two replicas. */
public final class GrowthSuite implements Suite {
    private static final int STARTS = 3;
    private static final int SINGLE_PUTS = 400;
    private static final Dataset DATA = Workloads.READINGS;
    private static final Http.Request LAST_ROWS =
            Tarn.selectLocally("select timestamp, device, value from readings order by timestamp desc limit 10");
    private static final Http.Request LAST_MINUTE =
            Tarn.selectLocally("select count(*), avg(value) from readings where period(minute, 1, now(), timestamp)");

    private long loaded;
    private long batches;

    @Override
    public void run(Run run) throws Exception {
        String master = Tarn.started(run.lab(), "master").address();
        Tarn main = ReplicationSuite.member(run, master);
        Tarn backup = ReplicationSuite.member(run, master);
        Map<String, Map<String, Double>> sizes = new LinkedHashMap<>();
        for (long rows : List.of(run.rows() / 10, run.rows())) {
            grow(main, rows, rows / 200);
            ReplicationSuite.awaitCopy(backup, DATA.table(), loaded);
            backup.server().awaitIdle();
            String size = String.format(Locale.ROOT, "%,d rows, %,d batches", loaded, batches);
            sizes.put(size, measure(main, run.timer()));
        }
        run.report().sideBySide("Growth, with a replica and no archive, in ms", sizes);
    }

    /** Batches of one row make up the count, and bulk requests the rest. */
    private void grow(Tarn tarn, long rows, long wantedBatches) throws Exception {
        tarn.send(next(tarn, wantedBatches - batches - (rows - loaded) / Dataset.BULK_ROWS, 1), WaysIn.STREAMS);
        while (loaded < rows) {
            tarn.send(next(tarn, Math.min(rows - loaded, Dataset.ROWS_IN_MEMORY), Dataset.BULK_ROWS), 2);
        }
    }

    private List<Http.Request> next(Tarn tarn, long rows, int rowsEach) throws Exception {
        List<Http.Request> writes = tarn.writes(DATA, loaded, loaded + Math.max(0, rows), rowsEach, false);
        loaded += Math.max(0, rows);
        batches += writes.size();
        return writes;
    }

    private Map<String, Double> measure(Tarn tarn, Timer timer) throws Exception {
        Map<String, List<Double>> cold = new LinkedHashMap<>();
        for (int i = 0; i < STARTS; i++) {
            tarn.server().awaitIdle();
            tarn.close();
            Http.Request put = next(tarn, 1, 1).get(0);
            sample(cold, "Start, with a first comparison of replicas", tarn::start);
            sample(cold, "Last 10 rows, first after a start", () -> Http.once(tarn.httpPort(), LAST_ROWS));
            sample(cold, "A single PUT, first after a start", () -> Http.once(tarn.httpPort(), put));
        }
        Map<String, Double> times = new LinkedHashMap<>();
        cold.forEach((work, samples) -> times.put(work, Timer.percentile(samples, 50)));
        tarn.server().awaitIdle();
        times.put("Last 10 rows", tarn.millis(LAST_ROWS, timer));
        times.put("Last minute, by period()", tarn.millis(LAST_MINUTE, timer));
        times.put(
                "Comparing replicas: test cluster data",
                tarn.millis(Tarn.command("test cluster data", new byte[0]), timer));
        times.put(
                "The newest receipts: get tsd details",
                tarn.millis(Tarn.command("get tsd details", new byte[0]), timer));
        Iterator<Http.Request> puts = next(tarn, SINGLE_PUTS, 1).iterator();
        try (Http http = new Http(tarn.httpPort())) {
            times.put(
                    "A single PUT", Timer.percentile(Timer.samples(() -> http.send(puts.next()), 0, SINGLE_PUTS), 50));
        }
        return times;
    }

    private static void sample(Map<String, List<Double>> samples, String name, Timer.Work work) throws Exception {
        samples.computeIfAbsent(name, any -> new ArrayList<>()).add(Timer.millis(work));
    }
}
