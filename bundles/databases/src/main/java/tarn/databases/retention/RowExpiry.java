package tarn.databases.retention;

import java.util.List;
import java.util.Map;
import tarn.api.change.ExpiryGuard;
import tarn.api.data.TableSettings;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.query.Expr;
import tarn.api.query.Op;
import tarn.api.store.DropRecord;
import tarn.api.store.HighWaterMarks;
import tarn.api.wiring.Switchboard;
import tarn.databases.connection.ConnectionRegistry;
import tarn.databases.connection.DatabaseConnection;
import tarn.databases.connection.TimeExtent;
import tarn.databases.write.DropExecutor;

/** Removes a range of time from a table, here and on its replicas, once every {@link ExpiryGuard} has agreed. */
public record RowExpiry(
        ConnectionRegistry connections, DropExecutor drops, Switchboard switchboard, Runnable propagateDrops) {

    public boolean hasRows(String dbms, String table, DropRecord.PartitionRange range) {
        return connections.get(dbms).hasRow(table, range.condition());
    }

    /** The time, up to a cut-off, before which the guards let retention remove rows. */
    long limitCutoff(String dbms, String table, long cutoffMicros) {
        long limited = cutoffMicros;
        for (ExpiryGuard guard : switchboard.all(ExpiryGuard.class)) {
            limited = Math.min(limited, guard.limitCutoff(dbms, table, limited));
        }
        return limited;
    }

    /** Removes the range's rows, but none that arrive meanwhile. */
    public void remove(String dbms, String table, DropRecord.PartitionRange range) {
        DatabaseConnection connection = connections.get(dbms);
        Map<Integer, Long> frontier = drops.frontierOf(connection, table, range.column());
        List<ExpiryGuard> guards = switchboard.all(ExpiryGuard.class);
        if (guards.isEmpty()
                && !connection
                        .schema(table)
                        .properties()
                        .settings(TableSettings.VIEW_PREFIX)
                        .isEmpty()) {
            throw new TarnException(
                    ErrorCode.NOT_AVAILABLE,
                    ("The rows of %s.%s stay, because its materialized views cannot keep their buckets while the bundle"
                                    + " tarn.query.engine is not running. See: get bundles")
                            .formatted(dbms, table));
        }
        try {
            removeInSlices(connection, table, range, frontier, guards);
        } finally {
            propagateDrops.run();
        }
    }

    /** What the guards keep of a range may not fit in memory or on a full disk. Then its older half goes first, and so makes room. */
    private void removeInSlices(
            DatabaseConnection connection,
            String table,
            DropRecord.PartitionRange range,
            Map<Integer, Long> frontier,
            List<ExpiryGuard> guards) {
        Runnable removal = () -> drops.dropRange(connection, table, range, frontier);
        for (ExpiryGuard guard : guards) {
            Runnable inner = removal;
            removal = () -> guard.guardRemoval(connection.name(), table, range, inner);
        }
        try {
            removal.run();
        } catch (TarnException failure) {
            if (failure.code() != ErrorCode.DISK_FULL && failure.code() != ErrorCode.OVER_MEMORY_BUDGET) {
                throw failure;
            }
            connection.runShared(() -> connection.store().reclaimSpace(connection.database()));
            TimeExtent extent = TimeExtent.of(
                    connection,
                    table,
                    range.column(),
                    Expr.test(Op.AND, range.condition(), HighWaterMarks.rowsOf(frontier)));
            if (extent.first() >= extent.last()) {
                throw failure;
            }
            long middle = extent.first() + (extent.last() - extent.first()) / 2 + 1;
            removeInSlices(
                    connection,
                    table,
                    new DropRecord.PartitionRange(range.column(), range.from(), middle),
                    frontier,
                    guards);
            removeInSlices(connection, table, range, frontier, guards);
        }
    }

    /**
     * Widens a range downward over earlier drops, so that its record replaces theirs and the log stays short.
     *
     * @param emptyFrom the time from which the table has no rows up to the range
     */
    public DropRecord.PartitionRange overEarlierDrops(
            String dbms, String table, DropRecord.PartitionRange range, long emptyFrom) {
        DropRecord.PartitionRange gap = new DropRecord.PartitionRange(range.column(), emptyFrom, range.from());
        return new DropRecord.PartitionRange(
                range.column(), drops.firstDroppedIn(connections.get(dbms), table, gap), range.to());
    }
}
