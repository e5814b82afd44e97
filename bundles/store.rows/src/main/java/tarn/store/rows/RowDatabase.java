package tarn.store.rows;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.jspecify.annotations.Nullable;
import tarn.api.command.Cancellation;
import tarn.api.data.BlockSink;
import tarn.api.data.Column;
import tarn.api.data.Rows;
import tarn.api.data.Schema;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.query.ScanReport;
import tarn.api.store.ColumnRewrite;
import tarn.api.store.Receipt;
import tarn.api.store.RowEdit;
import tarn.api.store.Write;
import tarn.columns.spill.BlockBuffer;
import tarn.jdbc.ReceiptTable;
import tarn.jdbc.SqlDatabase;
import tarn.jdbc.SqlExceptions;
import tarn.jdbc.SqlSession;
import tarn.jdbc.StagedDeletions;
import tarn.store.rows.sql.RowStoreEngine;
import tarn.store.rows.sql.RowTable;
import tarn.store.rows.sql.SqlExpressionTranslator;

/**
 * One open database of the row store. A change is committed and then made visible to scans, both under the database's
 * write lock.
 */
final class RowDatabase implements StagedDeletions.DeletionTarget {
    /** An edit of this many rows gives their space back. Later rows reuse that of a smaller one. */
    private static final int RECLAIM_ROWS = 1_000;

    private final String name;
    private final RowStoreEngine engine;
    private final SqlDatabase database;
    private final ReceiptTable receiptTable;
    private final StagedDeletions deletions;

    /** A scan holds its table's read lock, because widening a column or dropping the table would invalidate its SQL. */
    private final Map<String, ReentrantReadWriteLock> locks = new ConcurrentHashMap<>();

    /** A cache. It is null until first use, and after a failure that may have made it stale. */
    private volatile @Nullable RowDatabaseMetadata metadata;

    /** The greatest sequence number known to be committed. A server that reports a lower one has been restored. */
    private final AtomicLong lastSeenSequence = new AtomicLong();

    private record RowDatabaseMetadata(String incarnation, Map<String, RowTable> tables) {}

    RowDatabase(String name, RowStoreEngine engine) {
        this.name = name;
        this.engine = engine;
        database = engine.database();
        receiptTable = new ReceiptTable(database);
        deletions = new StagedDeletions(database, this);
        if (!engine.dialect().isServer()) {
            deletions.load();
        }
    }

    /** Writes and scans go through it. */
    StagedDeletions deletions() {
        return deletions;
    }

    @Override
    public Optional<Schema> schema(String table) {
        return Optional.ofNullable(tables().get(table)).map(RowTable::schema);
    }

    @Override
    public void reclaimSpace() {
        engine.reclaimSpace();
    }

    RowStoreEngine engine() {
        return engine;
    }

    ReceiptTable receipts() {
        metadata();
        return receiptTable;
    }

    String incarnation() {
        return metadata().incarnation;
    }

    Map<String, RowTable> tables() {
        return metadata().tables;
    }

    long lastSequence() {
        long expected = lastSeenSequence.get();
        try {
            long found = receipts().lastSequence();
            checkNotRestored(found, expected);
            lastSeenSequence.compareAndSet(expected, found);
            return found;
        } catch (TarnException failure) {
            throw invalidateMetadataAfter(failure);
        }
    }

    boolean addChecksums() {
        return receipts().addChecksums(session -> {
            for (RowTable table : ColumnCatalog.load(session).values()) {
                ColumnCatalog.storeChecksum(session, table);
            }
            engine.upgradeFormatVersion(session);
        });
    }

    /** Reads the column catalog and the receipts from the database, and fails if they are damaged. */
    void verify(Cancellation cancellation) {
        database.withWriteLock(() -> database.read(ColumnCatalog::load));
        receipts().verify(cancellation);
    }

    @Override
    public void commit(List<Write> writes) {
        AtomicLong inserted = new AtomicLong();
        List<Lock> acquiredLocks = new ArrayList<>();
        try {
            // Wait for scans before taking the database's write lock, so that other tables' writers are not blocked.
            // The call is repeated under that lock, because the schemas may change in between.
            lockTablesToWiden(writes, acquiredLocks);
            runExclusively(() -> {
                lockTablesToWiden(writes, acquiredLocks);
                Map<String, RowTable> tables = tables();
                Map<String, RowTable> evolved = new HashMap<>();
                AtomicLong lastSequence = new AtomicLong(lastSeenSequence.get());
                database.commit(session -> {
                    for (Write write : writes) {
                        RowTable before = evolved.getOrDefault(write.table(), tables.get(write.table()));
                        RowTable after = evolve(before, write);
                        if (!after.equals(before)) {
                            ColumnCatalog.evolveSchema(engine, session, before, after);
                            evolved.put(after.name(), after);
                        }
                        edit(session, after, write.edit());
                        Rows rows = reader -> write.rows().forEach(block -> {
                            inserted.addAndGet(block.rows());
                            reader.accept(block);
                        });
                        engine.insert(session, after, rows, write.partitioning());
                        if (!write.receipts().isEmpty()) {
                            long last = ReceiptTable.store(session, write.receipts());
                            checkNotRestored(last - write.receipts().size(), lastSequence.getAndSet(last));
                        }
                    }
                });
                tables.putAll(evolved);
                lastSeenSequence.set(lastSequence.get());
            });
        } finally {
            acquiredLocks.forEach(Lock::unlock);
        }
        // A load that replaces rows leaves their space to its next rows.
        if (inserted.get() == 0 && writes.stream().anyMatch(write -> isLarge(write.edit()))) {
            engine.reclaimSpace();
        }
    }

    /** The new values are computed and set aside first, so that the other tables' writers wait less. */
    void alter(String table, ColumnRewrite rewrite, List<Receipt> receipts) {
        RowTable before = tables().get(table);
        if (before == null) {
            commit(List.of(new Write(table, rewrite.schema(), Rows.of(List.of()), receipts, null)));
            return;
        }
        RowTableAlteration alteration = new RowTableAlteration(engine, before, rewrite);
        try (BlockBuffer computed = new BlockBuffer()) {
            if (!rewrite.inputs().isEmpty()) {
                scan(alteration.inputs(), new Cancellation(), block -> {
                    computed.add(alteration.compute(block));
                    return true;
                });
            }
            withoutScans(table, () -> {
                Map<String, RowTable> tables = tables();
                if (!before.equals(tables.get(table))) {
                    throw new TarnException(
                            ErrorCode.BUSY, "Table '" + table + "' was written while it was altered. Try again.");
                }
                database.commit(session -> {
                    alteration.run(session, computed::forEach);
                    ReceiptTable.store(session, receipts);
                });
                tables.put(table, alteration.after());
            });
        }
        engine.reclaimSpace();
    }

    ScanReport scan(Fragment fragment, Cancellation cancellation, BlockSink sink) {
        if (!tables().containsKey(fragment.table())) {
            return ScanReport.NONE;
        }
        Lock readLock = tableLock(fragment.table()).readLock();
        SqlExceptions.lockOrFail(readLock, name);
        try {
            RowTable table = tables().get(fragment.table());
            return table == null ? ScanReport.NONE : new RowTableScan(engine, table, fragment, cancellation).run(sink);
        } catch (TarnException failure) {
            throw invalidateMetadataAfter(failure);
        } finally {
            readLock.unlock();
        }
    }

    long delete(String tableName, Expr condition, List<Receipt> updated) {
        SqlDatabase.SqlWrite storeReceipts = session -> ReceiptTable.store(session, updated);
        RowTable table = tables().get(tableName);
        if (table == null) {
            database.commit(storeReceipts);
            return 0;
        }
        SqlExpressionTranslator translator = new SqlExpressionTranslator(engine.dialect(), table.schema());
        String sql = translator
                .translate(condition)
                .orElseThrow(() -> new TarnException(
                        ErrorCode.SQL_FAILURE,
                        "Cannot delete from table '" + tableName
                                + "' by this condition. Compare its columns with constants of their own types."));
        return engine.delete(tableName, translator.withParameters(sql), storeReceipts);
    }

    void dropTable(String table) {
        deletions.whileDropping(table, () -> drop(table));
    }

    private void drop(String table) {
        withoutScans(table, () -> {
            Map<String, RowTable> tables = tables();
            database.commit(session -> {
                // A table that is not in the catalog belongs to another program.
                RowTable known = tables.get(table);
                if (known != null) {
                    engine.dropTable(session, table);
                    ColumnCatalog.removeTable(session, known);
                }
                StagedDeletions.forget(session, table);
                ReceiptTable.dropTable(session, table);
            });
            tables.remove(table);
        });
        engine.reclaimSpace();
    }

    private void edit(SqlSession session, RowTable table, RowEdit edit) throws SQLException {
        if (edit.isEmpty() || !table.isEditable()) {
            return;
        }
        engine.deleteRows(session, table, edit.deleted());
        if (!edit.updated().isEmpty()) {
            engine.update(session, table, edit.values());
        }
        if (isLarge(edit)) {
            engine.markForReclaim(session, table.name());
        }
    }

    private static boolean isLarge(RowEdit edit) {
        return !edit.isEmpty() && edit.deleted().count() + edit.updated().count() >= RECLAIM_ROWS;
    }

    /** Runs a change once the table's scans have ended, under the database's write lock. */
    private void withoutScans(String table, Runnable change) {
        Lock writeLock = tableLock(table).writeLock();
        SqlExceptions.lockOrFail(writeLock, name);
        try {
            runExclusively(change);
        } finally {
            writeLock.unlock();
        }
    }

    private static RowTable evolve(@Nullable RowTable before, Write write) {
        return new RowTable(write.table(), before == null ? write.schema() : write.applyTo(before.schema()));
    }

    private void lockTablesToWiden(List<Write> writes, List<Lock> acquiredLocks) {
        for (Write write : writes) {
            RowTable before = tables().get(write.table());
            List<Column> old = before == null ? List.of() : before.schema().columns();
            if (!old.equals(evolve(before, write).schema().columns().subList(0, old.size()))) {
                Lock writeLock = tableLock(write.table()).writeLock();
                SqlExceptions.lockOrFail(writeLock, name);
                acquiredLocks.add(writeLock);
            }
        }
    }

    private ReentrantReadWriteLock tableLock(String table) {
        return locks.computeIfAbsent(table, any -> new ReentrantReadWriteLock());
    }

    private void runExclusively(Runnable change) {
        database.withWriteLock(() -> {
            try {
                change.run();
            } catch (TarnException failure) {
                throw invalidateMetadataAfter(failure);
            }
            return change;
        });
    }

    /** Fails once after a restore, so that callers discard what they have cached about the database. */
    private void checkNotRestored(long found, long expected) {
        if (found < expected) {
            lastSeenSequence.set(0);
            metadata = null;
            throw new TarnException(
                    ErrorCode.BUSY,
                    "Database '" + name
                            + "' has gone back to an earlier state, and is being checked. Try again shortly.");
        }
    }

    /** A commit whose reply was lost may have succeeded, and a server that comes back may be a different one. */
    private TarnException invalidateMetadataAfter(TarnException failure) {
        if ((failure.code().passing() || engine.dialect().isServer()) && failure.getCause() instanceof SQLException) {
            metadata = null;
        }
        return failure;
    }

    private RowDatabaseMetadata metadata() {
        RowDatabaseMetadata current = metadata;
        return current != null ? current : database.withWriteLock(this::loadMetadata);
    }

    private RowDatabaseMetadata loadMetadata() {
        RowDatabaseMetadata current = metadata;
        if (current == null) {
            engine.prepare();
            current = new RowDatabaseMetadata(receiptTable.incarnation(), database.read(ColumnCatalog::load));
            metadata = current;
        }
        return current;
    }
}
