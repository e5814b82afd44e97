package tarn.databases.write;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import tarn.api.change.RowChange;
import tarn.api.change.TableChange;
import tarn.api.data.Column;
import tarn.api.node.DiskSpace;
import tarn.api.node.WorkDirectory;
import tarn.api.query.MaterializedView;
import tarn.api.store.RowSegment;
import tarn.databases.connection.DatabaseConnection;

/** On a full disk, refuses the commits that add to a database's file, and lends the reserve to those that make room. */
record FullDiskGate(DiskSpace disk) {
    /** A guess, which only decides how many old files give way before a large commit. */
    private static final int BYTES_PER_CELL = 8;

    private static final int MAX_GUESSED_ROWS = 1_000_000;

    /** A view's frozen buckets are let in, with whatever shares their commit, because rows cannot go before they are. */
    <T> T append(DatabaseConnection connection, List<RowSegment> segments, Supplier<T> commit) {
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
                // Its span of row ids may be far more, when a replica sends what is left after drops.
                cells += Math.min(MAX_GUESSED_ROWS, segment.upTo() - segment.after())
                        * Math.max(1, segment.write().schema().columns().size() - Column.SYSTEM.size());
            }
        }
        return adds ? withRoom(connection, cells * BYTES_PER_CELL, commit) : withReserve(commit);
    }

    <T> T change(DatabaseConnection connection, TableChange change, Supplier<T> commit) {
        return change.edit().updated().isEmpty() ? withReserve(commit) : withRoom(connection, 0, commit);
    }

    private <T> T withRoom(DatabaseConnection connection, long bytes, Supplier<T> commit) {
        if (connection.database().option("file").isPresent()) {
            disk.requireRoom(WorkDirectory.DATABASES, bytes);
        }
        return commit.get();
    }

    private <T> T withReserve(Supplier<T> commit) {
        List<T> result = new ArrayList<>(1);
        disk.runWithReserve(() -> result.add(commit.get()));
        return result.get(0);
    }
}
