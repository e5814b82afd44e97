package tarn.databases.write;

import java.io.File;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import tarn.api.change.RowChange;
import tarn.api.change.TableChange;
import tarn.api.data.Column;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.node.DiskSpace;
import tarn.api.node.WorkDirectory;
import tarn.api.query.MaterializedView;
import tarn.api.store.RowSegment;
import tarn.databases.connection.DatabaseConnection;
import tarn.kit.units.QuantityFormat;

/** On a full disk, refuses the commits that add to a database's file, and lends the reserve to those that make room. */
record FullDiskGate(DiskSpace disk) {
    /** Guesses of a row's size, in column chunks and in an ordinary table with its indexes. */
    private static final int CHUNK_CELL_BYTES = 8;

    private static final int TABLE_CELL_BYTES = 14;
    private static final int TABLE_ROW_BYTES = 80;

    /** A segment may span far more row ids than it has rows, when a replica sends what is left after drops. */
    private static final int MAX_GUESSED_ROWS = 1_000_000;

    /** With this much free, a commit asks the file system nothing more. */
    private static final long AMPLE_BYTES = 1L << 30;

    /** A view's frozen buckets are let in, with whatever shares their commit, since rows cannot go without them. */
    <T> T append(DatabaseConnection connection, List<RowSegment> segments, Supplier<T> commit) {
        long rows = 0;
        long cells = 0;
        boolean adds = false;
        for (RowSegment segment : segments) {
            if (MaterializedView.isStateTable(segment.table())) {
                return withReserve(commit);
            }
            if (segment.isChange()) {
                adds |= segment.write().receipts().stream().anyMatch(RowChange::updates);
            } else {
                adds |= !segment.isEmpty();
                long added = Math.min(MAX_GUESSED_ROWS, segment.upTo() - segment.after());
                rows += added;
                cells += added * Math.max(1, segment.write().schema().columns().size() - Column.SYSTEM.size());
            }
        }
        if (!adds) {
            return withReserve(commit);
        }
        boolean ordinary = connection.database().option("layout").equals(Optional.of("rows"));
        long bytes = ordinary ? rows * TABLE_ROW_BYTES + cells * TABLE_CELL_BYTES : cells * CHUNK_CELL_BYTES;
        connection
                .database()
                .option("file")
                .ifPresent(file -> requireRoom(connection, new File(file), bytes, ordinary));
        return commit.get();
    }

    /**
     * A commit goes into the log, and is later copied to the file, so it needs its room twice. A log that could not be
     * copied would take the reserve and leave no room to delete anything. So near the end it is emptied before each
     * commit.
     *
     * @param whole whether all of the commit goes into the log at once. Column chunks go a few at a time.
     */
    private void requireRoom(DatabaseConnection connection, File file, long bytes, boolean whole) {
        if (file.getUsableSpace() > AMPLE_BYTES + 2 * bytes) {
            return;
        }
        long logBytes = connection.logBytes();
        if (logBytes > 0 && file.getTotalSpace() > 0 && file.getUsableSpace() < 2 * (logBytes + bytes)) {
            connection.runShared(() -> connection.store().reclaimSpace(connection.database()));
        }
        disk.requireRoom(WorkDirectory.DATABASES, 2 * bytes);
        if (whole && file.getTotalSpace() > 0 && file.getUsableSpace() < 2 * bytes) {
            throw new TarnException(
                    ErrorCode.DISK_FULL,
                    ("The node's disk is too full for these rows, which need about %s, so none was stored. Free some"
                                    + " space, or send fewer at a time.")
                            .formatted(QuantityFormat.formatBytes(2 * bytes)));
        }
    }

    <T> T change(DatabaseConnection connection, String table, TableChange change, Supplier<T> commit) {
        boolean rewrites = connection
                .schema(table)
                .properties()
                .lacksAlterationsOf(change.schema().properties());
        if (change.edit().updated().isEmpty() && !rewrites) {
            return withReserve(commit);
        }
        connection.database().option("file").ifPresent(file -> requireRoom(connection, new File(file), 0, false));
        return commit.get();
    }

    private <T> T withReserve(Supplier<T> commit) {
        List<T> result = new ArrayList<>(1);
        disk.runWithReserve(() -> result.add(commit.get()));
        return result.get(0);
    }
}
