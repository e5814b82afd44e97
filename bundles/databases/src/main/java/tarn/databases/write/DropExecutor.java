package tarn.databases.write;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.ledger.NetworkTopology;
import tarn.api.query.Expr;
import tarn.api.query.Op;
import tarn.api.store.DropRecord;
import tarn.api.store.HighWaterMarks;
import tarn.api.store.RowSegment;
import tarn.databases.connection.CommitAuditRegistry;
import tarn.databases.connection.DatabaseConnection;
import tarn.databases.connection.DropLog;

/**
 * Drops tables and partitions. Each drop is recorded in the {@link DropLog}, so that replication does not restore its
 * rows.
 */
public final class DropExecutor {
    private final DropLog log;
    private final CommitAuditRegistry audits;
    private final NetworkTopology topology;

    public DropExecutor(DropLog log, CommitAuditRegistry audits, NetworkTopology topology) {
        this.log = log;
        this.audits = audits;
        this.topology = topology;
    }

    /** For each origin, the last row id of a table that is stored or was dropped. */
    public Map<Integer, Long> highWaterMarks(DatabaseConnection connection, String table) {
        return HighWaterMarks.max(connection.lastRowIds(table), log.frontier(connection.name(), table));
    }

    /** Drops the given tables, or only their rows in a time range if one is given. */
    public void drop(
            DatabaseConnection connection, Collection<String> tables, DropRecord.@Nullable PartitionRange range) {
        connection.runExclusively(() -> {
            List<DropRecord> recorded = new ArrayList<>();
            for (String table : tables) {
                Map<Integer, Long> lost = range == null ? audits.lastMissingRowIds(connection, table) : Map.of();
                DropRecord drop = new DropRecord(
                        connection.name(), table, HighWaterMarks.max(highWaterMarks(connection, table), lost), range);
                if (drop.frontier().isEmpty()) {
                    // Rows without receipts, such as saved query results, are not replicated. No record is needed.
                    removeRows(connection, drop, true);
                } else {
                    recorded.add(drop);
                }
            }
            runLogged(connection, recorded, true);
        });
    }

    /** Drops every table of a database that is about to be destroyed, and deletes its commit records. */
    public void dropAll(DatabaseConnection connection) {
        drop(connection, audits.tables(connection), null);
        audits.deleteRecords(connection);
    }

    /**
     * Reapplies drops that the database has lost. A lost table drop is detected, because the table is back. A lost
     * partition drop is not, so those are reapplied only on request.
     */
    public void replayLostDrops(DatabaseConnection connection, boolean includePartitions) {
        for (String table : List.copyOf(connection.store().tables(connection.database()))) {
            for (DropRecord drop : log.done(connection.name(), table)) {
                if (includePartitions || drop.range() == null) {
                    connection.runExclusively(() -> {
                        Map<Integer, Long> stored = connection.lastRowIds(table);
                        if (!stored.isEmpty()
                                && (includePartitions || HighWaterMarks.covers(drop.frontier(), stored))) {
                            removeRows(connection, drop, true);
                        }
                    });
                }
            }
        }
    }

    /** Applies a drop that a replica made. If the database is not connected, the drop is saved and applied later. */
    public void applyReplicaDrop(@Nullable DatabaseConnection connection, DropRecord drop) {
        if (connection == null) {
            log.begin(drop.dbms(), List.of(drop));
        } else {
            connection.runExclusively(() -> runLogged(connection, List.of(drop), false));
        }
    }

    /** Finishes drops that a crash interrupted, or that arrived while the database was not connected. */
    public void finishBegunDrops(DatabaseConnection connection) {
        if (!log.begun(connection.name()).isEmpty() && !connection.isExclusivelyLocked()) {
            connection.runExclusively(() -> runLogged(connection, log.begun(connection.name()), true));
        }
    }

    /** Deletes those rows of a newly stored segment that an earlier drop covers. */
    void applyToSegment(DatabaseConnection connection, RowSegment segment) {
        for (DropRecord drop : log.done(connection.name(), segment.table())) {
            if (drop.frontier().getOrDefault(segment.member(), 0L) > segment.after()) {
                delete(connection, drop, false);
            }
        }
    }

    private void runLogged(DatabaseConnection connection, List<DropRecord> drops, boolean withdrawFromLedger) {
        if (drops.isEmpty()) {
            return;
        }
        try {
            log.begin(connection.name(), drops);
        } catch (TarnException failure) {
            // A drop frees space, so it must work on a full disk. It is recorded afterwards.
            if (failure.code() != ErrorCode.DISK_FULL) {
                throw failure;
            }
        }
        List<DropRecord> succeeded = new ArrayList<>();
        try {
            for (DropRecord drop : drops) {
                removeRows(connection, drop, withdrawFromLedger);
                succeeded.add(drop);
            }
        } finally {
            log.end(connection.name(), drops, succeeded);
        }
    }

    private void removeRows(DatabaseConnection connection, DropRecord drop, boolean withdrawFromLedger) {
        String table = drop.table();
        boolean coversAllRows = HighWaterMarks.covers(drop.frontier(), connection.lastRowIds(table));
        if (drop.range() != null || !coversAllRows) {
            delete(connection, drop, coversAllRows);
        } else if (connection.store().schema(connection.database(), table).isPresent()) {
            connection.store().dropTable(connection.database(), table);
            connection.invalidate(table);
            if (withdrawFromLedger) {
                topology.withdrawTable(connection.name(), table);
            }
        }
    }

    /**
     * With only a time range, the store can delete whole chunks without reading them. So the condition on row ids is
     * added only if needed.
     */
    private static void delete(DatabaseConnection connection, DropRecord drop, boolean coversAllRows) {
        if (connection.store().schema(connection.database(), drop.table()).isEmpty()) {
            return;
        }
        Expr condition = HighWaterMarks.rowsOf(drop.frontier());
        DropRecord.PartitionRange range = drop.range();
        if (range != null) {
            condition = coversAllRows ? inRange(range) : Expr.test(Op.AND, inRange(range), condition);
        }
        connection.store().delete(connection.database(), drop.table(), condition, List.of());
    }

    private static Expr inRange(DropRecord.PartitionRange range) {
        Column time = new Column(range.column(), ColumnType.TIMESTAMP);
        Expr before = HighWaterMarks.compare(time, Op.LESS, range.to());
        return range.from() == Long.MIN_VALUE
                ? before
                : Expr.test(Op.AND, HighWaterMarks.compare(time, Op.GREATER_OR_EQUAL, range.from()), before);
    }
}
