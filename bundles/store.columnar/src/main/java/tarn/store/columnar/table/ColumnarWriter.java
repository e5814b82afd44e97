package tarn.store.columnar.table;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import tarn.api.data.Block;
import tarn.api.data.Schema;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.store.ColumnRewrite;
import tarn.api.store.Receipt;
import tarn.api.store.Write;
import tarn.columns.vector.BlockOps;
import tarn.jdbc.ReceiptTable;
import tarn.jdbc.SqlDatabase;
import tarn.jdbc.SqliteDatabase.CommitDurability;
import tarn.kit.concurrent.ParallelRunner;
import tarn.store.columnar.chunk.Chunk;
import tarn.store.columnar.chunk.ChunkReader;
import tarn.store.columnar.file.CatalogTable;
import tarn.store.columnar.file.ChunkFile;
import tarn.store.columnar.file.ChunkList;

/** Commits writes and alterations. Their chunks are encoded first, so the file's write lock is held only briefly. */
final class ColumnarWriter {
    private final ChunkFile file;
    private final ChunkAllocator allocator;
    private final TableRegistry tables;
    private final ChunkRewriter rewriter;
    private final DatabaseMaintenance maintenance;
    private final ParallelRunner runner;

    /** One table's part in a commit. */
    private record TableCommit(
            ColumnarTable table,
            boolean schemaChanged,
            List<Chunk> removed,
            List<Chunk> replacements,
            List<Chunk> appended,
            TableState state) {}

    ColumnarWriter(
            ChunkFile file,
            ChunkAllocator allocator,
            TableRegistry tables,
            ChunkRewriter rewriter,
            DatabaseMaintenance maintenance,
            ParallelRunner runner) {
        this.file = file;
        this.allocator = allocator;
        this.tables = tables;
        this.rewriter = rewriter;
        this.maintenance = maintenance;
        this.runner = runner;
    }

    /** Commits the writes, and returns what they did to each table. */
    List<TableWrite> write(List<Write> writes) {
        // Sorted, so that two transactions take their tables' rewrite locks in the same order.
        Map<String, List<Write>> byTable = new TreeMap<>();
        writes.forEach(write -> byTable.computeIfAbsent(write.table(), name -> new ArrayList<>())
                .add(write));
        List<ColumnarTable> locked = new ArrayList<>();
        try (PendingChunks pending = new PendingChunks(file, allocator)) {
            List<TableWrite> prepared = new ArrayList<>();
            byTable.forEach((name, own) -> {
                boolean edits = own.stream().anyMatch(write -> !write.edit().isEmpty());
                ColumnarTable table = edits ? tables.findAndLock(name) : tables.find(name);
                if (edits && table != null) {
                    locked.add(table);
                }
                prepared.add(TableWrite.prepare(own, table, pending, rewriter, runner));
            });
            file.runExclusively(() -> commit(pending, place(prepared), session -> {
                for (Write write : writes) {
                    ReceiptTable.store(session, write.receipts());
                }
            }));
            return prepared;
        } finally {
            locked.forEach(table -> table.rewriteLock().unlock());
        }
    }

    /** Rewrites the chunks that an alteration changes. The caller holds the table's rewrite lock. */
    void alter(ColumnarTable table, ColumnRewrite rewrite, List<Receipt> receipts) {
        TableState before = table.state();
        table.parts().requireComplete(before);
        TableLayout layout = new TableLayout(rewrite.schema());
        ColumnRewrite conforming = new ColumnRewrite(rewrite.schema(), rewrite.kept(), rewrite.inputs(), block -> {
            Block inputs = BlockOps.conform(block, new Schema(rewrite.inputs()));
            // The caller's function need not be thread-safe.
            synchronized (rewrite) {
                return rewrite.compute().apply(inputs);
            }
        });
        try (PendingChunks pending = new PendingChunks(file, allocator);
                ChunkReplacement replacement = new ChunkReplacement(layout, pending, runner)) {
            for (Chunk chunk : before.chunks()) {
                ChunkReader reader = rewriter.reader(table, chunk);
                if (!rewrite.inputs().isEmpty()
                        || !chunk.stats().timeColumn().equals(layout.timeColumn())
                        || !reader.columnNames().stream()
                                .allMatch(name -> name.equals(rewrite.kept().get(name)))) {
                    replacement.replace(
                            chunk,
                            ChunkReplacement.stageOf(chunk),
                            result -> result.accept(conforming.apply(reader.allColumns())));
                }
            }
            List<Chunk> added = replacement.added();
            List<Chunk> removed = replacement.removed();
            file.runExclusively(() -> {
                if (table.state().version() != before.version()) {
                    throw new TarnException(
                            ErrorCode.BUSY,
                            "Table " + table.parts().qualifiedName() + " was written while it was altered. Try again.");
                }
                TableState after = before.replace(removed, added).append(rewrite.schema(), List.of());
                commit(
                        pending,
                        List.of(new TableCommit(table, true, removed, added, List.of(), after)),
                        session -> ReceiptTable.store(session, receipts));
            });
        }
    }

    /** Gives the new tables their ids and the new chunks their positions. The caller holds the file's write lock. */
    private List<TableCommit> place(List<TableWrite> prepared) {
        List<TableCommit> commits = new ArrayList<>();
        int lastNewId = 0;
        for (TableWrite own : prepared) {
            String name = own.writes().get(0).table();
            ColumnarTable known = tables.find(name);
            ColumnarTable table = known != null ? known : tables.newTable(name, lastNewId);
            lastNewId = known != null ? lastNewId : table.id();
            TableState before = table.state();
            Schema schema = before.schema();
            for (Write write : own.writes()) {
                schema = write.applyTo(schema);
            }
            List<Chunk> appended = PendingChunks.assignPositions(own.appended(), before.nextPosition());
            TableState edited = own.removed().isEmpty() ? before : before.replace(own.removed(), own.replacements());
            commits.add(new TableCommit(
                    table,
                    known == null || !schema.equals(before.schema()),
                    own.removed(),
                    own.replacements(),
                    appended,
                    edited.append(schema, appended)));
        }
        return commits;
    }

    private void commit(PendingChunks pending, List<TableCommit> commits, SqlDatabase.SqlWrite storeReceipts) {
        pending.commit(CommitDurability.SYNCED, session -> {
            for (TableCommit commit : commits) {
                ColumnarTable table = commit.table();
                if (commit.schemaChanged()) {
                    CatalogTable.saveTable(
                            session,
                            new CatalogTable.TableDefinition(
                                    table.id(), table.name(), commit.state().schema()));
                }
                List<Chunk> added = new ArrayList<>(commit.replacements());
                added.addAll(commit.appended());
                ChunkList.removeRollups(session, table.state().rollupsCovering(commit.removed()));
                ChunkList.replace(
                        session,
                        table.id(),
                        commit.removed(),
                        added,
                        commit.state().totals());
            }
            storeReceipts.run(session);
        });
        for (TableCommit commit : commits) {
            ColumnarTable table = commit.table();
            allocator.publish(table, commit.state(), table.state().withRollups(commit.removed()));
            tables.add(table);
            maintenance.onWrite(table, commit.appended());
        }
    }
}
