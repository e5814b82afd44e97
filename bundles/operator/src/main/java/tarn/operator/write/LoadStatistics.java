package tarn.operator.write;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import tarn.api.load.RowBatch;
import tarn.api.wiring.Switchboard;
import tarn.columns.time.Timestamps;
import tarn.operator.batch.LoadRequest;
import tarn.operator.batch.StagedLoad;

/** Counts what has been loaded since the node started. The counts survive updates of this bundle. */
public final class LoadStatistics {
    /** Add new counters only at the end: after a bundle update, the new version reads the same arrays by ordinal. */
    public enum LoadCounter {
        FILES,
        FILE_ROWS,
        STREAM_CALLS,
        STREAM_ROWS,
        IMMEDIATE_CALLS,
        IMMEDIATE_ROWS,
        BATCHES,
        DUPLICATES,
        REJECTED,
        FIRST_MICROS,
        LAST_MICROS
    }

    private static final int SLOTS = 16;

    private final Map<List<String>, AtomicLongArray> byTable;
    private final AtomicLong failures;
    private final Long startMicros;

    /** One table's counts. */
    public record TableLoadCounters(String dbms, String name, AtomicLongArray counts) {
        public long get(LoadCounter counter) {
            return counts.get(counter.ordinal());
        }

        public long rows() {
            return get(LoadCounter.FILE_ROWS) + get(LoadCounter.STREAM_ROWS);
        }

        private void touch(long now) {
            counts.compareAndSet(LoadCounter.FIRST_MICROS.ordinal(), 0, now);
            counts.set(LoadCounter.LAST_MICROS.ordinal(), now);
        }

        private void add(LoadCounter counter, long amount) {
            counts.addAndGet(counter.ordinal(), amount);
        }
    }

    public LoadStatistics(Switchboard switchboard) {
        byTable = switchboard.retain("operator.tables", ConcurrentHashMap::new);
        failures = switchboard.retain("operator.failures", AtomicLong::new);
        startMicros = switchboard.retain("operator.start", Timestamps::now);
    }

    void recordLoad(StagedLoad staged, boolean immediate, long now) {
        RowBatch batch = staged.load().batch();
        TableLoadCounters counters = countersOf(batch);
        boolean streaming = batch.request().streaming();
        counters.add(streaming ? LoadCounter.STREAM_CALLS : LoadCounter.FILES, 1);
        counters.add(streaming ? LoadCounter.STREAM_ROWS : LoadCounter.FILE_ROWS, batch.rowCount());
        if (streaming && immediate) {
            counters.add(LoadCounter.IMMEDIATE_CALLS, 1);
            counters.add(LoadCounter.IMMEDIATE_ROWS, batch.rowCount());
        }
        counters.add(LoadCounter.BATCHES, staged.receipt().rows() == batch.rowCount() ? 1 : 0);
        counters.add(LoadCounter.REJECTED, batch.rejected());
        counters.touch(now);
    }

    void recordDuplicate(LoadRequest load, long now) {
        TableLoadCounters counters = countersOf(load.batch());
        counters.add(LoadCounter.DUPLICATES, 1);
        counters.touch(now);
    }

    public void recordFailure() {
        failures.incrementAndGet();
    }

    public long failures() {
        return failures.get();
    }

    public long startMicros() {
        return startMicros;
    }

    public List<TableLoadCounters> tables() {
        return byTable.entrySet().stream()
                .map(entry -> new TableLoadCounters(
                        entry.getKey().get(0), entry.getKey().get(1), entry.getValue()))
                .sorted(Comparator.comparing(TableLoadCounters::dbms).thenComparing(TableLoadCounters::name))
                .toList();
    }

    private TableLoadCounters countersOf(RowBatch batch) {
        String dbms = batch.request().dbms();
        String name = batch.request().table();
        return new TableLoadCounters(
                dbms, name, byTable.computeIfAbsent(List.of(dbms, name), key -> new AtomicLongArray(SLOTS)));
    }
}
