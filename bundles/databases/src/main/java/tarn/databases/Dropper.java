package tarn.databases;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.ledger.Topology;
import tarn.api.query.Expr;
import tarn.api.query.Op;
import tarn.api.store.Drop;
import tarn.api.store.Holdings;
import tarn.api.store.Segment;

/** Drops tables and partitions, and keeps the record that stops a replica from bringing them back. */
final class Dropper {
    private final DropLog log;
    private final CommitAudits audits;
    private final Topology topology;

    Dropper(DropLog log, CommitAudits audits, Topology topology) {
        this.log = log;
        this.audits = audits;
        this.topology = topology;
    }

    Map<Integer, Long> holdings(Connection connection, String table) {
        return Holdings.max(connection.lastRowIds(table), log.frontier(connection.name(), table));
    }

    /** Drops all that this node holds of some tables, or of a range of each. */
    void drop(Connection connection, Collection<String> tables, Drop.@Nullable Range range) {
        connection.alone(() -> {
            List<Drop> recorded = new ArrayList<>();
            for (String table : tables) {
                Map<Integer, Long> lost = range == null ? audits.acknowledged(connection, table) : Map.of();
                Drop drop = new Drop(connection.name(), table, Holdings.max(holdings(connection, table), lost), range);
                if (drop.frontier().isEmpty()) {
                    // A kept result, say: no replica has it, so there is nothing to record.
                    remove(connection, drop, true);
                } else {
                    recorded.add(drop);
                }
            }
            return run(connection, recorded, true);
        });
    }

    /** Drops every table of a database that is about to be destroyed, and the record of its commits. */
    void dropAll(Connection connection) {
        drop(connection, audits.tables(connection), null);
        audits.delete(connection);
    }

    /**
     * Repeats the drops that a database has lost. A table that is back shows that. Partitions do not, so they are dropped
     * again only if asked.
     */
    void repeatLost(Connection connection, boolean partitionsToo) {
        for (String table : List.copyOf(connection.store().tables(connection.database()))) {
            for (Drop drop : log.done(connection.name(), table)) {
                if (partitionsToo || drop.range() == null) {
                    connection.alone(() -> {
                        Map<Integer, Long> stored = connection.lastRowIds(table);
                        if (!stored.isEmpty() && (partitionsToo || Holdings.cover(drop.frontier(), stored))) {
                            remove(connection, drop, true);
                        }
                        return drop;
                    });
                }
            }
        }
    }

    /** Repeats a replica's drop. For a database that is not connected, that waits until it is. */
    void repeat(@Nullable Connection connection, Drop drop) {
        if (connection == null) {
            log.begin(drop.dbms(), List.of(drop));
        } else {
            connection.alone(() -> run(connection, List.of(drop), false));
        }
    }

    /** Finishes the drops that a crash cut short, or that came while the database was not connected. */
    void finishBegun(Connection connection) {
        if (!log.begun(connection.name()).isEmpty() && !connection.isDropping()) {
            connection.alone(() -> run(connection, log.begun(connection.name()), true));
        }
    }

    /** Takes out again any rows of a replica's segment that were dropped before they arrived. */
    void reapply(Connection connection, Segment segment) {
        for (Drop drop : log.done(connection.name(), segment.table())) {
            if (drop.frontier().getOrDefault(segment.member(), 0L) > segment.after()) {
                delete(connection, drop, false);
            }
        }
    }

    private int run(Connection connection, List<Drop> drops, boolean withdraw) {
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
        List<Drop> succeeded = new ArrayList<>();
        try {
            for (Drop drop : drops) {
                remove(connection, drop, withdraw);
                succeeded.add(drop);
            }
        } finally {
            log.end(connection.name(), drops, succeeded);
        }
        return succeeded.size();
    }

    private void remove(Connection connection, Drop drop, boolean withdraw) {
        String table = drop.table();
        boolean reachesAll = Holdings.cover(drop.frontier(), connection.lastRowIds(table));
        if (drop.range() != null || !reachesAll) {
            delete(connection, drop, reachesAll);
        } else if (connection.store().schema(connection.database(), table).isPresent()) {
            connection.store().dropTable(connection.database(), table);
            connection.forget(table);
            if (withdraw) {
                topology.withdraw(connection.name(), table);
            }
        }
    }

    /** A bare range lets the store drop whole chunks unread, so the frontier is named only when it matters. */
    private static void delete(Connection connection, Drop drop, boolean reachesAll) {
        if (connection.store().schema(connection.database(), drop.table()).isEmpty()) {
            return;
        }
        Expr condition = Holdings.rowsOf(drop.frontier());
        Drop.Range range = drop.range();
        if (range != null) {
            condition = reachesAll ? within(range) : Expr.test(Op.AND, within(range), condition);
        }
        connection.store().delete(connection.database(), drop.table(), condition, List.of());
    }

    private static Expr within(Drop.Range range) {
        Column time = new Column(range.column(), ColumnType.TIMESTAMP);
        Expr before = Holdings.compare(time, Op.LESS, range.to());
        return range.from() == Long.MIN_VALUE
                ? before
                : Expr.test(Op.AND, Holdings.compare(time, Op.GREATER_OR_EQUAL, range.from()), before);
    }
}
