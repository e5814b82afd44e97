package tarn.operator;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import tarn.api.load.Batch;
import tarn.api.wiring.Switchboard;
import tarn.columns.time.Timestamps;

/** What has been loaded since the node started. The counts outlive updates of this bundle. */
final class Statistics {
    /** Slots are only ever added at the end, since a later version of the bundle reads the same arrays. */
    enum Count {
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
    record Table(String dbms, String name, AtomicLongArray counts) {
        long get(Count count) {
            return counts.get(count.ordinal());
        }

        long rows() {
            return get(Count.FILE_ROWS) + get(Count.STREAM_ROWS);
        }

        private void touch(long now) {
            counts.compareAndSet(Count.FIRST_MICROS.ordinal(), 0, now);
            counts.set(Count.LAST_MICROS.ordinal(), now);
        }

        private void add(Count count, long amount) {
            counts.addAndGet(count.ordinal(), amount);
        }
    }

    Statistics(Switchboard switchboard) {
        byTable = switchboard.retain("operator.tables", ConcurrentHashMap::new);
        failures = switchboard.retain("operator.failures", AtomicLong::new);
        startMicros = switchboard.retain("operator.start", Timestamps::now);
    }

    void loaded(TableDraft.Placed placed, boolean immediate, long now) {
        Batch batch = placed.load().batch();
        Table table = table(batch);
        boolean streaming = batch.delivery().streaming();
        table.add(streaming ? Count.STREAM_CALLS : Count.FILES, 1);
        table.add(streaming ? Count.STREAM_ROWS : Count.FILE_ROWS, batch.rowCount());
        if (streaming && immediate) {
            table.add(Count.IMMEDIATE_CALLS, 1);
            table.add(Count.IMMEDIATE_ROWS, batch.rowCount());
        }
        table.add(Count.BATCHES, placed.receipt().rows() == batch.rowCount() ? 1 : 0);
        table.add(Count.REJECTED, batch.rejected());
        table.touch(now);
    }

    void repeated(Load load, long now) {
        Table table = table(load.batch());
        table.add(Count.DUPLICATES, 1);
        table.touch(now);
    }

    void failed() {
        failures.incrementAndGet();
    }

    long failures() {
        return failures.get();
    }

    long startMicros() {
        return startMicros;
    }

    List<Table> tables() {
        return byTable.entrySet().stream()
                .map(entry -> new Table(entry.getKey().get(0), entry.getKey().get(1), entry.getValue()))
                .sorted(Comparator.comparing(Table::dbms).thenComparing(Table::name))
                .toList();
    }

    private Table table(Batch batch) {
        String dbms = batch.delivery().dbms();
        String name = batch.delivery().table();
        return new Table(dbms, name, byTable.computeIfAbsent(List.of(dbms, name), key -> new AtomicLongArray(SLOTS)));
    }
}
