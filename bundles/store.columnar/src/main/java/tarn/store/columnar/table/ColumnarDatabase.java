package tarn.store.columnar.table;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tarn.api.data.Rows;
import tarn.api.data.Schema;
import tarn.api.error.TarnException;
import tarn.api.query.Expr;
import tarn.api.store.ColumnRewrite;
import tarn.api.store.DamageReport;
import tarn.api.store.Receipt;
import tarn.api.store.Write;
import tarn.jdbc.ReceiptTable;
import tarn.jdbc.SqliteDatabase.CommitDurability;
import tarn.jdbc.StagedDeletions;
import tarn.kit.concurrent.ParallelRunner;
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
public final class ColumnarDatabase implements StagedDeletions.DeletionTarget {
    private static final Logger LOG = LoggerFactory.getLogger(ColumnarDatabase.class);

    /** An edit that deletes this many rows, or replaces this many chunks, gives the space back before it returns. */
    private static final int RECLAIM_ROWS = 10_000;

    private static final int RECLAIM_CHUNKS = 256;

    private final ChunkFile file;
    private final PartCache cache;
    private final String incarnation;
    private final ReceiptTable receipts;
    private final ChunkAllocator allocator;
    private final ChunkRewriter rewriter;
    private final DatabaseMaintenance maintenance;
    private final TableRegistry tables;
    private final ColumnarWriter writer;
    private final StagedDeletions deletions;
    private final LostReceiptTracker lostReceipts;
    private List<DamageReport> lastCheckedDamage = List.of();

    /** {@code wakeCompactor} is called when {@link #maintenance()} has new work. */
    public ColumnarDatabase(ChunkFile file, PartCache cache, ParallelRunner runner, Runnable wakeCompactor) {
        this.file = file;
        this.cache = cache;
        this.receipts = new ReceiptTable(file);
        this.incarnation = DamageTolerantRead.attempt(receipts::incarnation)
                .orElseGet(() -> UUID.randomUUID().toString());
        this.allocator = new ChunkAllocator(file, cache);
        this.rewriter = new ChunkRewriter(file, allocator, cache);
        this.maintenance = new DatabaseMaintenance(file, allocator, rewriter, wakeCompactor);
        this.tables = new TableRegistry(file, allocator, maintenance::watch);
        this.writer = new ColumnarWriter(file, allocator, tables, rewriter, maintenance, runner);
        this.deletions = new StagedDeletions(file, this);
        deletions.load();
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

    /** Writes and scans go through it. */
    public StagedDeletions deletions() {
        return deletions;
    }

    @Override
    public Optional<Schema> schema(String table) {
        return Optional.ofNullable(tables.find(table))
                .map(found -> found.state().schema());
    }

    @Override
    public void commit(List<Write> writes) {
        for (TableWrite done : writer.write(writes)) {
            // Maintenance purges after a small edit, and after a load that replaces rows, whose next rows reuse the
            // space.
            if (done.appended().isEmpty()
                    && (done.deletedRows() >= RECLAIM_ROWS || done.removed().size() >= RECLAIM_CHUNKS)) {
                Optional.ofNullable(tables.find(done.writes().get(0).table())).ifPresent(this::reclaimSpace);
            }
        }
    }

    public void alter(String name, ColumnRewrite rewrite, List<Receipt> receipts) {
        withRewriteLock(name, table -> {
                    writer.alter(table, rewrite, receipts);
                    return table;
                })
                .ifPresentOrElse(
                        this::reclaimSpace,
                        () -> commit(List.of(new Write(name, rewrite.schema(), Rows.of(List.of()), receipts, null))));
    }

    public long delete(String name, Expr condition, List<Receipt> updated) {
        ColumnarTable table = tables.findAndLock(name);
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
        deletions.whileDropping(name, () -> drop(name));
    }

    private void drop(String name) {
        ColumnarTable table = tables.findAndLock(name);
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
                    StagedDeletions.forget(session, name);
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
        ColumnarTable table = tables.findAndLock(name);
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

    @Override
    public void reclaimSpace() {
        boolean more = true;
        while (more) {
            more = allocator.purge() || file.shrink();
        }
    }

    /** Never fails, because the rows are already deleted. Maintenance reclaims later what cannot be reclaimed now. */
    private void reclaimSpace(ColumnarTable table) {
        try {
            reclaimSpace();
        } catch (TarnException deferred) {
            LOG.warn(
                    "Cannot reclaim the space of table {} yet, and will retry: {}",
                    table.name(),
                    deferred.getMessage());
        }
        maintenance.watch(table);
    }
}
