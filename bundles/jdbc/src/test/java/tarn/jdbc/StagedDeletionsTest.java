package tarn.jdbc;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import tarn.api.data.Block;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.data.Rows;
import tarn.api.data.Schema;
import tarn.api.data.Vector;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.query.ScanReport;
import tarn.api.store.BatchId;
import tarn.api.store.Database;
import tarn.api.store.Receipt;
import tarn.api.store.RowEdit;
import tarn.api.store.RowSet;
import tarn.api.store.Write;
import tarn.columns.fragment.FragmentRunner;
import tarn.columns.vector.VectorOps;
import tarn.kit.testing.FakeSwitchboard;

/** The target is a plain list of row ids, and the disk is always full. */
class StagedDeletionsTest implements StagedDeletions.DeletionTarget {
    private static final int ROWS = 200_000;
    private static final Schema SCHEMA = new Schema(RowSet.ID_COLUMNS);
    private static final Receipt CHANGE = new Receipt(new BatchId(-1, 1), "t", "change", "0", "0", 1, 1, 1, Map.of());

    private final SqliteDatabase file = SqliteDatabase.open(
            new Database("plant", Map.of()),
            new SqliteFileFormat("test", 1, 1, "CREATE TABLE unused (n)"),
            new FakeSwitchboard());
    private long[] rowIds = LongStream.rangeClosed(1, ROWS).toArray();
    private int stepsAllowed = 1;

    @Test
    void anInterruptedDeleteIsWholeToScansAndIsFinishedAfterARestart() {
        RowSet even = new RowSet();
        LongStream.rangeClosed(1, ROWS / 2).forEach(half -> even.add(1, 2 * half));
        StagedDeletions first = open();
        first.write(List.of(
                new Write("t", SCHEMA, Rows.of(List.of()), List.of(CHANGE), null).withEdit(RowEdit.deleting(even))));

        assertEquals(ROWS - (1 << 15), rowIds.length);
        assertEquals(ROWS / 2, count(first));
        assertEquals(Optional.of(CHANGE), new ReceiptTable(file).find(CHANGE.batch()));

        StagedDeletions restarted = open();
        assertEquals(ROWS / 2, count(restarted));
        stepsAllowed = Integer.MAX_VALUE;
        restarted.finish();
        assertEquals(ROWS / 2, rowIds.length);
        assertFalse(open().isUnfinished("t"));
    }

    @Override
    public Optional<Schema> schema(String table) {
        return Optional.of(SCHEMA);
    }

    @Override
    public void commit(List<Write> writes) {
        if (stepsAllowed-- <= 0) {
            throw new TarnException(ErrorCode.DISK_FULL, "The disk is full.");
        }
        rowIds = LongStream.of(rowIds)
                .filter(id -> !writes.get(0).edit().deleted().contains(1, id))
                .toArray();
    }

    @Override
    public void reclaimSpace() {}

    private long count(StagedDeletions deletions) {
        Block stored = new Block(
                rowIds.length,
                List.of("tsd_name", "row_id"),
                List.of(
                        VectorOps.constant(ColumnType.TEXT, "1", rowIds.length),
                        new Vector.Longs(ColumnType.INT, rowIds, null)));
        Fragment all = new Fragment(
                "t", null, new Fragment.Select(List.of(Expr.column(Column.ROW_ID)), List.of(), Fragment.Select.ALL));
        AtomicLong rows = new AtomicLong();
        deletions.scan(all, block -> rows.addAndGet(block.rows()) >= 0, (fragment, sink) -> {
            try (FragmentRunner runner = new FragmentRunner(fragment, sink)) {
                runner.accept(stored);
                runner.finish();
            }
            return ScanReport.NONE;
        });
        return rows.get();
    }

    private StagedDeletions open() {
        StagedDeletions deletions = new StagedDeletions(new FullDisk(file), this);
        deletions.load();
        return deletions;
    }

    private record FullDisk(SqliteDatabase file) implements SqlDatabase {
        @Override
        public <T> T read(SqlRead<T> query) {
            return file.read(query);
        }

        @Override
        public void commit(SqlWrite update) {
            file.commit(update);
        }

        @Override
        public <T> T withWriteLock(Supplier<T> work) {
            return file.withWriteLock(work);
        }

        @Override
        public long freeBytes() {
            return 0;
        }

        @Override
        public void close() {
            file.close();
        }
    }
}
