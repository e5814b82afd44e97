package tarn.databases.write;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Column;
import tarn.api.data.Schema;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.ledger.NetworkTopology;
import tarn.api.node.DiskSpace;
import tarn.api.query.Expr;
import tarn.api.query.Op;
import tarn.api.store.ColumnRewrite;
import tarn.api.store.DropRecord;
import tarn.api.store.HighWaterMarks;
import tarn.api.store.RowEdit;
import tarn.api.store.RowSegment;
import tarn.api.store.RowSet;
import tarn.api.store.Write;
import tarn.databases.connection.CommitAuditRegistry;
import tarn.databases.connection.DatabaseConnection;
import tarn.databases.connection.DropLog;
import tarn.databases.connection.TimeExtent;

/**
 * Drops tables and partitions. Each drop is recorded in the {@link DropLog}, so that replication does not restore its
 * rows.
 */
public final class DropExecutor {

    private final DropLog log;
    private final CommitAuditRegistry audits;
    private final NetworkTopology topology;
    private final DiskSpace disk;

    public DropExecutor(DropLog log, CommitAuditRegistry audits, NetworkTopology topology, DiskSpace disk) {
        this.disk = disk;
        this.log = log;
        this.audits = audits;
        this.topology = topology;
    }

    /** For each origin, the last row id of a table that is stored or was dropped. */
    public Map<Integer, Long> highWaterMarks(DatabaseConnection connection, String table) {
        return HighWaterMarks.max(connection.lastRowIds(table), log.frontier(connection.name(), table));
    }

    public void dropTables(DatabaseConnection connection, Collection<String> tables) {
        connection.runExclusively(() -> {
            List<DropRecord> drops = new ArrayList<>();
            for (String table : tables) {
                Map<Integer, Long> frontier = HighWaterMarks.max(
                        highWaterMarks(connection, table), audits.lastMissingRowIds(connection, table));
                drops.add(new DropRecord(connection.name(), table, frontier, null));
            }
            run(connection, drops);
        });
    }

    /**
     * Drops a table's rows in a range of time.
     *
     * @param frontier the {@link #frontierOf} the table when the drop was decided. Later rows stay.
     */
    public void dropRange(
            DatabaseConnection connection, String table, DropRecord.PartitionRange range, Map<Integer, Long> frontier) {
        connection.runExclusively(() -> {
            String identity = connection.schema(table).properties().identity(range.column());
            run(connection, List.of(new DropRecord(connection.name(), table, frontier, range.withColumn(identity))));
        });
    }

    /**
     * The frontier of a drop by a column: every row so far, and the last changes that set the column. A replica waits
     * for changes only if there are such, since on a full disk it may be unable to take them before the drop.
     */
    public Map<Integer, Long> frontierOf(DatabaseConnection connection, String table, String column) {
        String identity = connection.schema(table).properties().identity(column);
        Map<Integer, Long> frontier = new HashMap<>(highWaterMarks(connection, table));
        frontier.keySet().removeIf(HighWaterMarks::countsChanges);
        MovedRows.forEachUpdate(
                connection,
                table,
                identity,
                Map.of(),
                change -> frontier.put(change.batch().member(), change.lastRowId()));
        return frontier;
    }

    /** The start of the earliest logged drop on a column that begins within a range; else the range's end. */
    public long firstDroppedIn(DatabaseConnection connection, String table, DropRecord.PartitionRange range) {
        String identity = connection.schema(table).properties().identity(range.column());
        return log.done(connection.name(), table).stream()
                .flatMap(drop -> Stream.ofNullable(drop.range()))
                .filter(dropped -> dropped.column().equals(identity) && dropped.from() >= range.from())
                .mapToLong(DropRecord.PartitionRange::from)
                .reduce(range.to(), Math::min);
    }

    private void run(DatabaseConnection connection, List<DropRecord> drops) {
        List<DropRecord> recorded = new ArrayList<>();
        for (DropRecord drop : drops) {
            if (drop.frontier().isEmpty()) {
                // Rows without receipts, such as saved query results, are not replicated. No record is needed.
                disk.runWithReserve(() -> removeRows(connection, drop, true));
            } else {
                recorded.add(drop);
            }
        }
        runLogged(connection, recorded, true);
    }

    /** Drops every table of a database that is about to be destroyed, and deletes its commit records. */
    public void dropAll(DatabaseConnection connection) {
        dropTables(connection, audits.tables(connection));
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

    /** Deletes those rows of a newly stored segment that an earlier drop covers. A row that its sender kept in
     * a dropped range was moved there by an update, which may be yet to come. */
    void applyToSegment(DatabaseConnection connection, RowSegment segment) {
        for (DropRecord drop : log.done(connection.name(), segment.table())) {
            boolean applied =
                    drop.range() != null && segment.appliedDrops().stream().anyMatch(sent -> sent.includes(drop));
            if (!applied
                    && !segment.isChange()
                    && drop.frontier().getOrDefault(segment.member(), 0L) > segment.after()) {
                delete(connection, drop, false);
            }
        }
    }

    private void runLogged(DatabaseConnection connection, List<DropRecord> drops, boolean withdrawFromLedger) {
        if (!drops.isEmpty()) {
            disk.runWithReserve(() -> logAndRemove(connection, drops, withdrawFromLedger));
        }
    }

    private void logAndRemove(DatabaseConnection connection, List<DropRecord> drops, boolean withdrawFromLedger) {
        try {
            log.begin(connection.name(), drops);
        } catch (TarnException failure) {
            // A drop frees space, so it must be tried even without a reserve. It is recorded afterwards.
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
            if (drop.range() == null && coversStoredWrites(connection, drop)) {
                endLocalSettings(connection, table);
            }
            delete(connection, drop, coversAllRows);
        } else if (connection.store().schema(connection.database(), table).isPresent()) {
            int generation = connection.schema(table).properties().generation();
            connection.store().dropTable(connection.database(), table);
            audits.of(connection).ifPresent(audit -> audit.forgetChanges(table));
            connection.invalidate(table);
            // A table that is made again must not inherit alterations and settings from this copy of the ledger.
            if (withdrawFromLedger
                    || topology.schema(connection.name(), table)
                            .filter(published -> published.properties().lastCounter() > 0)
                            .isPresent()) {
                topology.withdrawTable(connection.name(), table, generation);
            }
        }
    }

    /** Whether a drop is of the table that is stored here, and not of an earlier one that was dropped here too. */
    private boolean coversStoredWrites(DatabaseConnection connection, DropRecord drop) {
        Map<Integer, Long> dropped = log.frontier(connection.name(), drop.table());
        return connection.lastRowIds(drop.table()).entrySet().stream()
                .anyMatch(last -> Math.min(last.getValue(), drop.frontier().getOrDefault(last.getKey(), 0L))
                        > dropped.getOrDefault(last.getKey(), 0L));
    }

    /**
     * The rows that outlive a drop stay without the cluster's own settings. The network's end with the table's
     * generation, since other clusters may still hold it.
     */
    private static void endLocalSettings(DatabaseConnection connection, String table) {
        Schema stored = connection.schema(table);
        Schema ended = stored.withProperties(stored.properties().withoutLocalSettings());
        if (!ended.equals(stored)) {
            Map<String, String> kept = stored.columns().stream().collect(Collectors.toMap(Column::name, Column::name));
            try {
                connection
                        .store()
                        .alter(
                                connection.database(),
                                table,
                                new ColumnRewrite(ended, kept, List.of(), block -> block),
                                List.of());
            } finally {
                connection.invalidate(table);
            }
        }
    }

    private static void delete(DatabaseConnection connection, DropRecord drop, boolean coversAllRows) {
        Schema schema = connection.schema(drop.table());
        Expr covered = HighWaterMarks.rowsOf(drop.frontier());
        DropRecord.PartitionRange range = drop.range();
        if (range == null) {
            if (!schema.columns().isEmpty()) {
                connection.store().delete(connection.database(), drop.table(), covered, List.of());
            }
            return;
        }
        Optional<String> column = schema.timesOf(range.column());
        if (column.isEmpty()) {
            return;
        }
        Expr inRange = range.withColumn(column.get()).condition();
        Optional<RowSet> unmoved =
                MovedRows.leaveOut(connection, drop, range.column(), Expr.test(Op.AND, inRange, covered));
        if (unmoved.isPresent()) {
            Write write = new Write(drop.table(), schema, RowEdit.NONE.values(), List.of(), null);
            connection.store().write(connection.database(), List.of(write.withEdit(RowEdit.deleting(unmoved.get()))));
            return;
        }
        // With only a time range, a store deletes whole chunks or partitions without reading them.
        boolean whole = coversAllRows
                || (connection.isExclusivelyLockedByCaller()
                        && !connection.hasRow(drop.table(), Expr.test(Op.AND, inRange, laterRows(connection, drop))));
        deleteInSlices(connection, drop.table(), range.withColumn(column.get()), whole ? null : covered);
    }

    /** An ordinary table needs room in its log for all that one transaction deletes, so a full disk takes several. */
    private static void deleteInSlices(
            DatabaseConnection connection, String table, DropRecord.PartitionRange range, @Nullable Expr covered) {
        Expr condition = covered == null ? range.condition() : Expr.test(Op.AND, range.condition(), covered);
        try {
            connection.store().delete(connection.database(), table, condition, List.of());
        } catch (TarnException failure) {
            if (failure.code() != ErrorCode.DISK_FULL) {
                throw failure;
            }
            connection.store().reclaimSpace(connection.database());
            TimeExtent extent = TimeExtent.of(connection, table, range.column(), condition);
            if (extent.first() >= extent.last()) {
                throw failure;
            }
            long middle = extent.first() + (extent.last() - extent.first()) / 2 + 1;
            deleteInSlices(
                    connection, table, new DropRecord.PartitionRange(range.column(), range.from(), middle), covered);
            deleteInSlices(
                    connection, table, new DropRecord.PartitionRange(range.column(), middle, range.to()), covered);
        }
    }

    /** The condition that a row is past a drop's frontier. */
    private static Expr laterRows(DatabaseConnection connection, DropRecord drop) {
        List<Expr> later = new ArrayList<>();
        connection.lastRowIds(drop.table()).forEach((member, last) -> {
            long covered = drop.frontier().getOrDefault(member, 0L);
            if (!HighWaterMarks.countsChanges(member) && last > covered) {
                later.add(HighWaterMarks.rowsOf(member, covered, last));
            }
        });
        return HighWaterMarks.anyOf(later);
    }
}
