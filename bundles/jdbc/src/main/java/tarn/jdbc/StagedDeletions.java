package tarn.jdbc;

import java.sql.SQLException;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BiFunction;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tarn.api.data.Block;
import tarn.api.data.BlockSink;
import tarn.api.data.Rows;
import tarn.api.data.Schema;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.query.ScanReport;
import tarn.api.store.RowEdit;
import tarn.api.store.RowSet;
import tarn.api.store.Write;
import tarn.columns.expression.ExpressionEvaluator;
import tarn.columns.fragment.FragmentRunner;
import tarn.columns.vector.BlockOps;

/**
 * Deletes that a nearly full disk has no room to do in one transaction. Such a delete commits only the set of its rows,
 * with its receipts. The rows then go in steps, each of which frees room for the next. Until the last, scans skip them.
 */
public final class StagedDeletions {
    private static final Logger LOG = LoggerFactory.getLogger(StagedDeletions.class);
    private static final String TABLE = "tarn$deleting";

    /** The row ids in a unit hold about this many cells, as one column chunk does. */
    private static final int UNIT_CELLS = 1 << 20;

    private static final int MAX_UNIT_ROWS = 1 << 16;

    /** A high estimate of the room that it takes to delete from one unit. */
    private static final long UNIT_BYTES = 12 << 20;

    private static final int MAX_UNITS_PER_STEP = 64;
    private static final Duration SCAN_WAIT = Duration.ofSeconds(5);

    /** After a failure, the first write that is this much later tries again. */
    private static final Duration RETRY_DELAY = Duration.ofSeconds(30);

    private final SqlDatabase database;
    private final DeletionTarget target;

    /** By table, the rows that are deleted but may still be stored. A set in here never changes. */
    private final Map<String, RowSet> pending = new ConcurrentHashMap<>();

    private final Set<RunningScan> scans = ConcurrentHashMap.newKeySet();

    /** Held while a delete is staged or finished, and while a table is dropped. */
    private final ReentrantLock lock = new ReentrantLock();

    private volatile long failedAt = System.nanoTime() - RETRY_DELAY.toNanos();

    /** The database whose rows are deleted. */
    public interface DeletionTarget {
        Optional<Schema> schema(String table);

        /** Commits writes as they are. */
        void commit(List<Write> writes);

        void reclaimSpace();
    }

    /** Compared by identity. */
    private static final class RunningScan {
        private final String table;
        private volatile @Nullable RowSet skipped;

        RunningScan(String table) {
            this.table = table;
        }
    }

    public StagedDeletions(SqlDatabase database, DeletionTarget target) {
        this.database = database;
        this.target = target;
    }

    /** Reads the deletes that a stop interrupted. */
    public void load() {
        database.read(session -> !session.hasTable(TABLE)
                        ? List.<Map.Entry<String, String>>of()
                        : session.queryList(
                                "SELECT table_name, row_set FROM " + TABLE,
                                row -> Map.entry(row.getString(1), row.getString(2))))
                .forEach(entry -> pending.put(entry.getKey(), RowSet.parse(entry.getValue())));
    }

    /** Commits writes, in steps if they are one delete that the disk may have no room for. */
    public void write(List<Write> writes) {
        if (writes.size() == 1 && needsSteps(writes.get(0))) {
            withLock(() -> stage(writes.get(0)));
            finish();
            return;
        }
        target.commit(writes);
        if (!pending.isEmpty() && System.nanoTime() - failedAt > RETRY_DELAY.toNanos() && !lock.isLocked()) {
            finish();
        }
    }

    /** Removes the rows of the unfinished deletes. A failure is only logged, because no scan sees those rows. */
    public void finish() {
        for (String table : List.copyOf(pending.keySet())) {
            try {
                withLock(() -> finish(table));
            } catch (TarnException failure) {
                failedAt = System.nanoTime();
                LOG.warn("Cannot yet free the space of the rows deleted from {}: {}", table, failure.getMessage());
            }
        }
    }

    /** Runs a fragment by a store's own scan, without the rows of an unfinished delete. */
    public ScanReport scan(Fragment fragment, BlockSink sink, BiFunction<Fragment, BlockSink, ScanReport> scanner) {
        RunningScan scan = new RunningScan(fragment.table());
        scans.add(scan);
        try {
            RowSet skipped = pending.get(fragment.table());
            scan.skipped = skipped;
            return skipped == null ? scanner.apply(fragment, sink) : scanWithout(skipped, fragment, sink, scanner);
        } finally {
            scans.remove(scan);
        }
    }

    /** Whether a table may still store rows that are deleted. */
    public boolean isUnfinished(String table) {
        return pending.containsKey(table);
    }

    /** Runs the drop of a table, which must call {@link #forget} in its transaction. */
    public void whileDropping(String table, Runnable drop) {
        withLock(() -> {
            drop.run();
            pending.remove(table);
        });
    }

    public static void forget(SqlSession session, String table) throws SQLException {
        if (session.hasTable(TABLE)) {
            session.update("DELETE FROM " + TABLE + " WHERE table_name = ?", table);
        }
    }

    /** Records the unfinished deletes in a rebuilt file. */
    public void copyTo(SqlSession session) throws SQLException {
        for (Map.Entry<String, RowSet> table : pending.entrySet()) {
            save(session, table.getKey(), table.getValue());
        }
    }

    private void withLock(Runnable work) {
        lock.lock();
        try {
            work.run();
        } finally {
            lock.unlock();
        }
    }

    private boolean needsSteps(Write write) {
        RowEdit edit = write.edit();
        if (edit.deleted().isEmpty() || !edit.updated().isEmpty()) {
            return false;
        }
        Schema stored = target.schema(write.table()).orElse(Schema.EMPTY);
        long units = windows(edit.deleted(), unitRows(stored)).count();
        if (units <= edit.deleted().origins().size()
                || database.freeBytes() - UNIT_BYTES >= Math.min(database.fileBytes(), units * UNIT_BYTES)
                || !stored.columns().containsAll(RowSet.ID_COLUMNS)
                || !write.applyTo(stored).equals(stored)) {
            return false;
        }
        AtomicLong added = new AtomicLong();
        write.rows().forEach(block -> added.addAndGet(block.rows()));
        return added.get() == 0;
    }

    private void stage(Write write) {
        if (target.schema(write.table()).isEmpty()) {
            target.commit(List.of(write));
            return;
        }
        RowSet rows = new RowSet();
        rows.addAll(pending.getOrDefault(write.table(), new RowSet()));
        rows.addAll(write.edit().deleted());
        database.withWriteLock(() -> {
            database.commit(session -> {
                save(session, write.table(), rows);
                ReceiptTable.store(session, write.receipts());
            });
            pending.put(write.table(), rows);
            return rows;
        });
    }

    private void finish(String table) {
        RowSet rows = pending.get(table);
        if (rows == null) {
            return;
        }
        awaitEarlierScans(table, rows);
        Schema schema = target.schema(table).orElseThrow();
        int unit = unitRows(schema);
        for (int origin : rows.origins()) {
            for (long first = rows.next(origin, 0), end; first >= 0; first = rows.next(origin, end)) {
                end = first + unit * Math.max(1, Math.min(MAX_UNITS_PER_STEP, database.freeBytes() / UNIT_BYTES));
                RowSet window = new RowSet();
                window.addRange(origin, first, end - 1);
                RowEdit step = RowEdit.deleting(window.without(window.without(rows)));
                target.commit(List.of(new Write(table, schema, Rows.of(List.of()), List.of(), null).withEdit(step)));
                target.reclaimSpace();
            }
        }
        database.commit(session -> forget(session, table));
        pending.remove(table);
    }

    /** A scan that does not skip these rows could see only some of them gone, and keeps their space in use. */
    @SuppressWarnings("ReferenceEquality")
    private void awaitEarlierScans(String table, RowSet rows) {
        long start = System.nanoTime();
        while (scans.stream().anyMatch(scan -> scan.table.equals(table) && scan.skipped != rows)) {
            if (System.nanoTime() - start > SCAN_WAIT.toNanos()) {
                throw new TarnException(ErrorCode.BUSY, "A query is reading them.");
            }
            LockSupport.parkNanos(SCAN_WAIT.toNanos() / 500);
        }
    }

    private static ScanReport scanWithout(
            RowSet skipped, Fragment fragment, BlockSink sink, BiFunction<Fragment, BlockSink, ScanReport> scanner) {
        Set<Expr.Ref> columns = new LinkedHashSet<>();
        RowSet.ID_COLUMNS.forEach(id -> columns.add(new Expr.Ref(id.name(), id.type())));
        columns.addAll(ExpressionEvaluator.referencedColumns(fragment));
        List<String> names = columns.stream().map(Expr.Ref::name).toList();
        Fragment.Select select = new Fragment.Select(List.copyOf(columns), List.of(), Fragment.Select.ALL);
        try (FragmentRunner runner = new FragmentRunner(fragment, sink)) {
            ScanReport report = scanner.apply(new Fragment(fragment.table(), null, select), block -> {
                Block named = new Block(block.rows(), names, block.vectors());
                return runner.accept(BlockOps.take(named, skipped.positionsOutside(named)));
            });
            runner.finish();
            return report;
        }
    }

    /** The first row id of each unit that a set has rows in. */
    private static LongStream windows(RowSet rows, int unit) {
        return rows.origins().stream()
                .flatMapToLong(origin -> LongStream.iterate(
                        rows.next(origin, 0), first -> first >= 0, first -> rows.next(origin, first + unit)));
    }

    private static int unitRows(Schema schema) {
        return Math.min(MAX_UNIT_ROWS, UNIT_CELLS / Math.max(1, schema.columns().size()));
    }

    private static void save(SqlSession session, String table, RowSet rows) throws SQLException {
        session.execute(
                "CREATE TABLE IF NOT EXISTS " + TABLE + " (table_name TEXT PRIMARY KEY, row_set TEXT NOT NULL)");
        session.update("INSERT OR REPLACE INTO " + TABLE + " VALUES (?, ?)", table, rows.text());
    }
}
