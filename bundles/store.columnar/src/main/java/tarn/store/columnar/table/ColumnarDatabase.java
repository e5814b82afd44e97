package tarn.store.columnar.table;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tarn.api.data.Schema;
import tarn.api.error.TarnException;
import tarn.api.query.Expr;
import tarn.api.store.DamageReport;
import tarn.api.store.Receipt;
import tarn.api.store.Write;
import tarn.jdbc.ReceiptTable;
import tarn.jdbc.SqliteDatabase.CommitDurability;
import tarn.store.columnar.chunk.Chunk;
import tarn.store.columnar.chunk.PartCache;
import tarn.store.columnar.file.CatalogTable;
import tarn.store.columnar.file.ChunkFile;
import tarn.store.columnar.file.ChunkList;
import tarn.store.columnar.file.ChunkListTotals;
import tarn.store.columnar.file.DamageTolerantRead;

/**
 * An open columnar database: the tables of one file. Each change is committed and then published to scans, both under
 * the file's write lock.
 */
public final class ColumnarDatabase {
    private static final Logger LOG = LoggerFactory.getLogger(ColumnarDatabase.class);

    private final ChunkFile file;
    private final PartCache cache;
    private final String incarnation;
    private final ReceiptTable receipts;
    private final ChunkAllocator allocator;
    private final ChunkRewriter rewriter;
    private final DatabaseMaintenance maintenance;
    private final TableRegistry tables;
    private final LostReceiptTracker lostReceipts;
    private List<DamageReport> lastCheckedDamage = List.of();

    /** What one commit adds to one table. */
    private record TableAddition(List<Write> writes, List<PendingChunks.UnplacedChunk> chunks) {}

    private record TableChange(ColumnarTable table, boolean schemaChanged, List<Chunk> chunks, TableState state) {}

    /** {@code wakeCompactor} is called when {@link #maintenance()} has new work. */
    public ColumnarDatabase(ChunkFile file, PartCache cache, Runnable wakeCompactor) {
        this.file = file;
        this.cache = cache;
        this.receipts = new ReceiptTable(file);
        this.incarnation = DamageTolerantRead.attempt(receipts::incarnation)
                .orElseGet(() -> UUID.randomUUID().toString());
        this.allocator = new ChunkAllocator(file, cache);
        this.rewriter = new ChunkRewriter(file, allocator, cache);
        this.maintenance = new DatabaseMaintenance(file, allocator, rewriter, wakeCompactor);
        this.tables = new TableRegistry(file, allocator, maintenance::watch);
        this.lostReceipts = new LostReceiptTracker(file, tables.names());
    }

    public ChunkFile file() {
        return file;
    }

    public String incarnation() {
        return incarnation;
    }

    public ReceiptTable receipts() {
        return receipts;
    }

    public LostReceiptTracker lostReceipts() {
        return lostReceipts;
    }

    public DatabaseMaintenance maintenance() {
        return maintenance;
    }

    public Set<String> tableNames() {
        return tables.names();
    }

    public @Nullable ColumnarTable table(String name) {
        return tables.find(name);
    }

    public void write(List<Write> writes) {
        try (PendingChunks pending = new PendingChunks(file, allocator)) {
            Map<String, TableAddition> additions = new LinkedHashMap<>();
            for (Write write : writes) {
                TableAddition addition = additions.computeIfAbsent(
                        write.table(), name -> new TableAddition(new ArrayList<>(), new ArrayList<>()));
                ColumnarTable table = tables.find(write.table());
                Schema stored = table == null ? Schema.EMPTY : table.state().schema();
                addition.writes().add(write);
                addition.chunks().addAll(WriteChunker.encode(write, stored, pending));
            }
            file.runExclusively(() -> commit(pending, additions, writes));
        }
    }

    public long delete(String name, Expr condition, List<Receipt> updated) {
        ColumnarTable table = findAndLock(name);
        if (table == null) {
            file.commit(CommitDurability.SYNCED, session -> ReceiptTable.store(session, updated));
            return 0;
        }
        long deleted;
        try {
            deleted = rewriter.delete(table, condition, updated);
        } finally {
            table.rewriteLock().unlock();
        }
        reclaimSpace(table);
        return deleted;
    }

    public void dropTable(String name) {
        ColumnarTable table = findAndLock(name);
        if (table == null) {
            file.commit(CommitDurability.SYNCED, session -> ReceiptTable.dropTable(session, name));
            return;
        }
        try {
            file.runExclusively(() -> {
                file.commit(CommitDurability.SYNCED, session -> {
                    ChunkList.removeRollups(session, table.state().rollupIndex().all());
                    ChunkList.replace(session, table.id(), table.state().chunks(), List.of(), ChunkListTotals.ZERO);
                    ChunkList.dropTable(session, table.id());
                    CatalogTable.dropTable(session, table.id());
                    ReceiptTable.dropTable(session, name);
                });
                List<Chunk> chunks = table.state().chunks();
                tables.remove(table);
                allocator.publish(
                        table,
                        table.state().replace(chunks, List.of()),
                        table.state().withRollups(chunks));
                lostReceipts.unmark(name);
            });
        } finally {
            table.rewriteLock().unlock();
        }
        reclaimSpace(table);
    }

    /** The damage that has been found so far. */
    public List<DamageReport> damage() {
        List<DamageReport> damage = new ArrayList<>(file.damage().stream().toList());
        tables.loaded().forEach(table -> damage.addAll(table.parts().damage()));
        damage.addAll(lostReceipts.damage());
        return damage;
    }

    /** Rebuilds a table's damaged summaries and rollups, and returns whether it had any. */
    public boolean rebuildSummaries(String name) {
        return file.damage().isEmpty()
                && withRewriteLock(name, rewriter::rebuildSummaries).orElse(false);
    }

    /** Runs SQLite's integrity check, unless the given damage was already known at the last check. */
    public synchronized void checkIntegrityIfNew(List<DamageReport> damage) {
        if (!damage.equals(lastCheckedDamage)) {
            file.checkIntegrity();
            lastCheckedDamage = damage;
        }
    }

    /** Runs work under a table's rewrite lock. Empty if there is no such table. */
    public <T> Optional<T> withRewriteLock(String name, Function<ColumnarTable, T> work) {
        ColumnarTable table = findAndLock(name);
        if (table == null) {
            return Optional.empty();
        }
        try {
            return Optional.of(work.apply(table));
        } finally {
            table.rewriteLock().unlock();
            maintenance.watch(table);
        }
    }

    public ChunkRewriter rewriter() {
        return rewriter;
    }

    public void close() {
        file.close();
        tables.loaded().stream()
                .map(ColumnarTable::state)
                .forEach(state -> state.withRollups(state.chunks()).forEach(cache::evict));
    }

    private void commit(PendingChunks pending, Map<String, TableAddition> additions, List<Write> writes) {
        List<TableChange> changes = new ArrayList<>();
        int lastNewId = 0;
        for (Map.Entry<String, TableAddition> addition : additions.entrySet()) {
            ColumnarTable known = tables.find(addition.getKey());
            ColumnarTable table = known != null ? known : tables.newTable(addition.getKey(), lastNewId);
            lastNewId = known != null ? lastNewId : table.id();
            TableState before = table.state();
            Schema schema = before.schema();
            for (Write write : addition.getValue().writes()) {
                schema = write.applyTo(schema);
            }
            List<Chunk> chunks =
                    PendingChunks.assignPositions(addition.getValue().chunks(), before.nextPosition());
            boolean changed = known == null || !schema.equals(before.schema());
            changes.add(new TableChange(table, changed, chunks, before.append(schema, chunks)));
        }
        pending.commit(CommitDurability.SYNCED, session -> {
            for (TableChange change : changes) {
                ColumnarTable table = change.table();
                if (change.schemaChanged()) {
                    CatalogTable.saveTable(
                            session,
                            new CatalogTable.TableDefinition(
                                    table.id(), table.name(), change.state().schema()));
                }
                ChunkList.replace(
                        session,
                        table.id(),
                        List.of(),
                        change.chunks(),
                        change.state().totals());
            }
            for (Write write : writes) {
                ReceiptTable.store(session, write.receipts());
            }
        });
        for (TableChange change : changes) {
            change.table().publish(change.state(), allocator.lastChunkId());
            tables.add(change.table());
            maintenance.onWrite(change.table(), change.chunks());
        }
    }

    /**
     * Finds a table and takes its rewrite lock. It looks again after locking, because the table may have been dropped
     * meanwhile.
     */
    private @Nullable ColumnarTable findAndLock(String name) {
        for (ColumnarTable table = tables.find(name); table != null; table = tables.find(name)) {
            boolean current = false;
            table.rewriteLock().lock();
            try {
                current = table.equals(tables.find(name));
                if (current) {
                    return table;
                }
            } finally {
                if (!current) {
                    table.rewriteLock().unlock();
                }
            }
        }
        return null;
    }

    /** Never fails, because the rows are already deleted. Maintenance reclaims later what cannot be reclaimed now. */
    private void reclaimSpace(ColumnarTable table) {
        try {
            boolean more = true;
            while (more) {
                more = allocator.purge() || file.shrink();
            }
        } catch (TarnException deferred) {
            LOG.warn(
                    "Cannot reclaim the space of table {} yet, and will retry: {}",
                    table.name(),
                    deferred.getMessage());
        }
        maintenance.watch(table);
    }
}
