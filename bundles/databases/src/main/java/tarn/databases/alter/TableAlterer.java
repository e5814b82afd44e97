package tarn.databases.alter;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Consumer;
import java.util.stream.Stream;
import tarn.api.change.RowChange;
import tarn.api.command.Cancellation;
import tarn.api.data.Block;
import tarn.api.data.BlockSink;
import tarn.api.data.Column;
import tarn.api.data.Rows;
import tarn.api.data.Schema;
import tarn.api.data.TableProperties;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.ledger.NetworkTopology;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.store.ColumnRewrite;
import tarn.api.store.Write;
import tarn.columns.alter.ColumnConverter;
import tarn.databases.connection.CommitAudit;
import tarn.databases.connection.CommitAuditRegistry;
import tarn.databases.connection.DatabaseConnection;

/**
 * Brings writes and their tables to one {@link tarn.api.data.ColumnHistory}. A table that lacks a write's alterations
 * is rewritten, and rows that lack the table's are converted. So an alteration has the same effect whether it comes
 * from a statement, a replica or the ledger.
 */
public final class TableAlterer {
    private static final int LOCK_STRIPES = 256;
    private static final long LOCK_TIMEOUT_SECONDS = 30;

    private final CommitAuditRegistry audits;
    private final NetworkTopology topology;
    private final List<ReadWriteLock> locks = Stream.<ReadWriteLock>generate(ReentrantReadWriteLock::new)
            .limit(LOCK_STRIPES)
            .toList();

    public TableAlterer(CommitAuditRegistry audits, NetworkTopology topology) {
        this.topology = topology;
        this.audits = audits;
    }

    /**
     * Hands on the same writes, under their tables' histories, which stay as they are until the committer returns. The
     * caller holds the connection's shared lock. The committer may call this again with what it was given.
     */
    public void reconcile(DatabaseConnection connection, List<Write> offered, Consumer<List<Write>> committer) {
        List<Write> writes = offered.stream()
                .map(write -> inPresentGeneration(connection, write))
                .toList();
        Map<Integer, String> tablesByStripe = new TreeMap<>();
        for (Write write : writes) {
            int stripe = stripeOf(connection, write.table());
            tablesByStripe.put(stripe, write.table());
            if (isBehind(connection.schema(write.table()), write.schema())) {
                Lock lock = acquire(locks.get(stripe).writeLock(), connection, write.table());
                try {
                    catchUp(connection, write, writes.size() == 1);
                } finally {
                    lock.unlock();
                }
            }
        }
        List<Lock> held = new ArrayList<>(tablesByStripe.size());
        try {
            tablesByStripe.forEach(
                    (stripe, table) -> held.add(acquire(locks.get(stripe).readLock(), connection, table)));
            committer.accept(writes.stream()
                    .map(write -> ColumnConverter.convert(write, connection.schema(write.table())))
                    .toList());
        } finally {
            held.forEach(Lock::unlock);
        }
    }

    /** A new table is born into the generation that the ledger has reached. */
    public Write inPresentGeneration(DatabaseConnection connection, Write write) {
        Schema stored = connection.schema(write.table());
        return write.inGeneration(
                stored.columns().isEmpty()
                        ? topology.generation(connection.name(), write.table())
                        : stored.properties().generation());
    }

    private static boolean isBehind(Schema stored, Schema written) {
        TableProperties own = stored.properties();
        if (stored.columns().isEmpty()) {
            return written.properties().hasAlterations() && !written.columns().isEmpty();
        }
        if (written.properties().generation() < own.generation()) {
            return false;
        }
        return own.lacksAlterationsOf(written.properties())
                || !own.withTimeColumnSettingOf(written.properties()).equals(own);
    }

    private void catchUp(DatabaseConnection connection, Write write, boolean alone) {
        String table = write.table();
        Schema stored = connection.schema(table);
        if (!isBehind(stored, write.schema())) {
            return;
        }
        // Audit first, because a commit would hide an earlier loss.
        audits.of(connection).ifPresent(CommitAudit::missing);
        try {
            if (stored.columns().isEmpty()) {
                // Made here, so that no write of another history can make it at the same time.
                Write empty = new Write(table, write.schema(), Rows.of(List.of()), List.of(), null);
                connection.store().write(connection.database(), List.of(empty));
            } else {
                rewrite(connection, stored, write, alone);
            }
        } finally {
            connection.invalidate(table);
            connection.searchedColumns().removeIf(column -> column.get(0).equals(table));
        }
    }

    /** A statement's new columns, settings and receipt go into the same transaction, so that a crash cannot part them. */
    private static void rewrite(DatabaseConnection connection, Schema stored, Write write, boolean alone) {
        ColumnRewrite planned = ColumnConverter.rewriteOf(
                stored, write.schema(), (columns, sink) -> scan(connection, write.table(), columns, sink));
        Schema altered = planned.schema()
                .withProperties(planned.schema()
                        .properties()
                        .withTimeColumnSettingOf(write.schema().properties()));
        Schema whole = write.applyTo(altered);
        boolean complete = alone && onlyChangesSchema(write) && keepsRows(altered, whole);
        connection
                .store()
                .alter(
                        connection.database(),
                        write.table(),
                        new ColumnRewrite(
                                complete ? whole : altered, planned.kept(), planned.inputs(), planned.compute()),
                        complete ? write.receipts() : List.of());
    }

    private static boolean onlyChangesSchema(Write write) {
        return write.edit().isEmpty()
                && !write.receipts().isEmpty()
                && write.receipts().stream().allMatch(receipt -> RowChange.isChange(receipt) && receipt.rows() == 0);
    }

    /** A wider type converts values and a new key deletes rows, which the commit itself does. */
    private static boolean keepsRows(Schema before, Schema after) {
        return after.columns().containsAll(before.columns())
                && after.properties().primaryKey().equals(before.properties().primaryKey());
    }

    private static void scan(DatabaseConnection connection, String table, List<Column> columns, BlockSink sink) {
        if (columns.isEmpty()) {
            return;
        }
        List<String> names = columns.stream().map(Column::name).toList();
        Fragment.Select all =
                new Fragment.Select(columns.stream().map(Expr::column).toList(), List.of(), Fragment.Select.ALL);
        connection
                .store()
                .scan(
                        connection.database(),
                        new Fragment(table, null, all),
                        new Cancellation(),
                        block -> sink.accept(new Block(block.rows(), names, block.vectors())));
    }

    private static int stripeOf(DatabaseConnection connection, String table) {
        return Math.floorMod(31 * connection.name().hashCode() + table.hashCode(), LOCK_STRIPES);
    }

    private static Lock acquire(Lock lock, DatabaseConnection connection, String table) {
        try {
            if (lock.tryLock(LOCK_TIMEOUT_SECONDS, TimeUnit.SECONDS)) {
                return lock;
            }
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        }
        throw new TarnException(
                ErrorCode.BUSY,
                "Table %s.%s is waiting for an ALTER TABLE to finish. Try again shortly."
                        .formatted(connection.name(), table));
    }
}
