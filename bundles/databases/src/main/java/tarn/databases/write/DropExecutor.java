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

/** Drops tables and partitions, and keeps the record that stops a replica from bringing them back. */
public final class DropExecutor {
    private final DropLog log;
    private final CommitAuditRegistry audits;
    private final NetworkTopology topology;

    public DropExecutor(DropLog log, CommitAuditRegistry audits, NetworkTopology topology) {
        this.log = log;
        this.audits = audits;
        this.topology = topology;
    }

    public Map<Integer, Long> holdings(DatabaseConnection connection, String table) {
        return HighWaterMarks.max(connection.lastRowIds(table), log.frontier(connection.name(), table));
    }

    /** Drops all that this node holds of some tables, or of a range of each. */
    public void drop(
            DatabaseConnection connection, Collection<String> tables, DropRecord.@Nullable PartitionRange range) {
        connection.withExclusiveLock(() -> {
            List<DropRecord> recorded = new ArrayList<>();
            for (String table : tables) {
                Map<Integer, Long> lost = range == null ? audits.lastMissingRowIds(connection, table) : Map.of();
                DropRecord dropRecord = new DropRecord(
                        connection.name(), table, HighWaterMarks.max(holdings(connection, table), lost), range);
                if (dropRecord.frontier().isEmpty()) {
                    // A kept result, say: no replica has it, so there is nothing to record.
                    removeRows(connection, dropRecord, true);
                } else {
                    recorded.add(dropRecord);
                }
            }
            return runLogged(connection, recorded, true);
        });
    }

    /** Drops every table of a database that is about to be destroyed, and the record of its commits. */
    public void dropAll(DatabaseConnection connection) {
        drop(connection, audits.tables(connection), null);
        audits.deleteRecords(connection);
    }

    /**
     * Repeats the drops that a database has lost. A table that is back shows that. Partitions do not, so they are dropped
     * again only if asked.
     */
    public void replayLostDrops(DatabaseConnection connection, boolean includePartitions) {
        for (String table : List.copyOf(connection.store().tables(connection.database()))) {
            for (DropRecord dropRecord : log.done(connection.name(), table)) {
                if (includePartitions || dropRecord.range() == null) {
                    connection.withExclusiveLock(() -> {
                        Map<Integer, Long> stored = connection.lastRowIds(table);
                        if (!stored.isEmpty()
                                && (includePartitions || HighWaterMarks.covers(dropRecord.frontier(), stored))) {
                            removeRows(connection, dropRecord, true);
                        }
                        return dropRecord;
                    });
                }
            }
        }
    }

    /** Repeats a replica's drop. For a database that is not connected, that waits until it is. */
    public void applyReplicaDrop(@Nullable DatabaseConnection connection, DropRecord dropRecord) {
        if (connection == null) {
            log.begin(dropRecord.dbms(), List.of(dropRecord));
        } else {
            connection.withExclusiveLock(() -> runLogged(connection, List.of(dropRecord), false));
        }
    }

    /** Finishes the drops that a crash cut short, or that came while the database was not connected. */
    public void finishBegunDrops(DatabaseConnection connection) {
        if (!log.begun(connection.name()).isEmpty() && !connection.isExclusivelyLocked()) {
            connection.withExclusiveLock(() -> runLogged(connection, log.begun(connection.name()), true));
        }
    }

    /** Takes out again any rows of a replica's segment that were dropped before they arrived. */
    void applyToSegment(DatabaseConnection connection, RowSegment segment) {
        for (DropRecord dropRecord : log.done(connection.name(), segment.table())) {
            if (dropRecord.frontier().getOrDefault(segment.member(), 0L) > segment.after()) {
                delete(connection, dropRecord, false);
            }
        }
    }

    private int runLogged(DatabaseConnection connection, List<DropRecord> drops, boolean withdrawFromLedger) {
        if (drops.isEmpty()) {
            return 0;
        }
        try {
            log.begin(connection.name(), drops);
        } catch (TarnException failure) {
            // Dropping is how a full disk is cured, so it goes ahead and is recorded once there is room.
            if (failure.code() != ErrorCode.DISK_FULL) {
                throw failure;
            }
        }
        List<DropRecord> succeeded = new ArrayList<>();
        try {
            for (DropRecord dropRecord : drops) {
                removeRows(connection, dropRecord, withdrawFromLedger);
                succeeded.add(dropRecord);
            }
        } finally {
            log.end(connection.name(), drops, succeeded);
        }
        return succeeded.size();
    }

    private void removeRows(DatabaseConnection connection, DropRecord dropRecord, boolean withdrawFromLedger) {
        String table = dropRecord.table();
        boolean coversAllRows = HighWaterMarks.covers(dropRecord.frontier(), connection.lastRowIds(table));
        if (dropRecord.range() != null || !coversAllRows) {
            delete(connection, dropRecord, coversAllRows);
        } else if (connection.store().schema(connection.database(), table).isPresent()) {
            connection.store().dropTable(connection.database(), table);
            connection.invalidate(table);
            if (withdrawFromLedger) {
                topology.withdrawTable(connection.name(), table);
            }
        }
    }

    /** A bare range lets the store drop whole chunks unread, so the frontier is named only when it matters. */
    private static void delete(DatabaseConnection connection, DropRecord dropRecord, boolean coversAllRows) {
        if (connection.store().schema(connection.database(), dropRecord.table()).isEmpty()) {
            return;
        }
        Expr condition = HighWaterMarks.rowsOf(dropRecord.frontier());
        DropRecord.PartitionRange range = dropRecord.range();
        if (range != null) {
            condition = coversAllRows ? inRange(range) : Expr.test(Op.AND, inRange(range), condition);
        }
        connection.store().delete(connection.database(), dropRecord.table(), condition, List.of());
    }

    private static Expr inRange(DropRecord.PartitionRange range) {
        Column time = new Column(range.column(), ColumnType.TIMESTAMP);
        Expr before = HighWaterMarks.compare(time, Op.LESS, range.to());
        return range.from() == Long.MIN_VALUE
                ? before
                : Expr.test(Op.AND, HighWaterMarks.compare(time, Op.GREATER_OR_EQUAL, range.from()), before);
    }
}
