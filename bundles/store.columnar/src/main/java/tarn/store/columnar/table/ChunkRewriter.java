package tarn.store.columnar.table;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import tarn.api.data.Block;
import tarn.api.data.ColumnType;
import tarn.api.data.Rows;
import tarn.api.data.Vector;
import tarn.api.query.Expr;
import tarn.api.store.Receipt;
import tarn.columns.vector.BlockOps;
import tarn.columns.vector.RowSelection;
import tarn.jdbc.ReceiptTable;
import tarn.jdbc.SqliteDatabase.CommitDurability;
import tarn.store.columnar.chunk.Chunk;
import tarn.store.columnar.chunk.ChunkReader;
import tarn.store.columnar.chunk.PartCache;
import tarn.store.columnar.encode.ChunkEncoder;
import tarn.store.columnar.encode.ChunkEncoder.ChunkStage;
import tarn.store.columnar.encode.EncodedChunk;
import tarn.store.columnar.file.ChunkFile;
import tarn.store.columnar.file.ChunkList;
import tarn.store.columnar.file.DamageTolerantRead;
import tarn.store.columnar.rollup.Rollup;
import tarn.store.columnar.rollup.RollupEncoder;
import tarn.store.columnar.scan.ChunkPruner;
import tarn.store.columnar.scan.RollupScan;
import tarn.store.columnar.table.PendingChunks.UnplacedChunk;

/**
 * Replaces some of a table's chunks with new ones, in one commit. Compaction, deletes and repairs all use it. The
 * caller holds the table's rewrite lock.
 */
public final class ChunkRewriter {
    private final ChunkFile file;
    private final ChunkAllocator allocator;
    private final PartCache cache;

    ChunkRewriter(ChunkFile file, ChunkAllocator allocator, PartCache cache) {
        this.file = file;
        this.allocator = allocator;
        this.cache = cache;
    }

    /** Merges consecutive chunks, all sealed or all unsealed, into one. */
    void merge(ColumnarTable table, List<Chunk> run) {
        try (PendingChunks pending = new PendingChunks(file, allocator)) {
            Block rows = TableLayout.of(table)
                    .join(run.stream()
                            .map(chunk -> reader(table, chunk).allColumns())
                            .toList());
            UnplacedChunk merged =
                    pending.add(ChunkEncoder.encode(rows, timeColumn(table), ChunkReplacement.stageOf(run.get(0))));
            replaceRun(table, pending, run, List.of(merged));
        }
    }

    /**
     * Rewrites the first unsealed chunks so that they are split on time boundaries. Only one new chunk is in memory at
     * a time.
     */
    void seal(ColumnarTable table, List<Chunk> run) {
        if (run.stream().anyMatch(chunk -> chunk.stats().size().hasOversizeText())) {
            sealWithoutRewriting(table, run);
            return;
        }
        TableState state = table.state();
        String timeColumn = timeColumn(table);
        int capacity = CompactionPolicy.totalSize(run).rowsPerChunk(state.columnCount());
        List<UnplacedChunk> chunks = new ArrayList<>();
        try (PendingChunks pending = new PendingChunks(file, allocator)) {
            for (TimeGridSplitter.PlannedChunk planned :
                    TimeGridSplitter.split(readTimes(table, run, timeColumn), capacity, lastSealedTime(state))) {
                ChunkStage stage = planned.sealed() ? ChunkStage.SEALED : ChunkStage.MERGED;
                chunks.add(pending.add(ChunkEncoder.encode(gather(table, run, planned.rows()), timeColumn, stage)));
            }
            replaceRun(table, pending, run, chunks);
        }
    }

    /**
     * Seals chunks as they are. Rewriting a row of many megabytes would take the memory needed to load the next such
     * row.
     */
    private void sealWithoutRewriting(ColumnarTable table, List<Chunk> run) {
        List<Chunk> sealed = run.stream()
                .map(chunk ->
                        new Chunk(chunk.id(), chunk.position(), chunk.stats().asSealed()))
                .toList();
        file.runExclusively(() -> {
            TableState next = table.state().replace(run, sealed);
            file.commit(
                    CommitDurability.DEFERRED,
                    session -> ChunkList.replace(session, table.id(), List.of(), sealed, next.totals()));
            allocator.publish(table, next, List.of());
        });
        run.forEach(cache::evict);
    }

    /** Builds the rollup for a run of sealed chunks. Returns false if it yielded to queries and must be retried. */
    boolean rollUp(ColumnarTable table, List<Chunk> run) {
        TableState state = table.state();
        RollupScan scan = new RollupScan(run, state.rollupIndex(), chunk -> reader(table, chunk));
        EncodedChunk encoded = RollupEncoder.encode(
                Chunk.combinedStats(run),
                state.schema(),
                reader(table, Collections.max(run, Comparator.comparingInt(Chunk::rows))),
                scan);
        if (scan.hasYielded()) {
            return false;
        }
        try (PendingChunks pending = new PendingChunks(file, allocator)) {
            Rollup added = Rollup.of(pending.add(encoded).id(), run);
            List<Rollup> removed = state.rollupIndex().replacedBy(added);
            file.runExclusively(() -> {
                TableState next = table.state().replaceRollups(removed, List.of(added));
                pending.commit(CommitDurability.DEFERRED, session -> {
                    ChunkList.removeRollups(session, removed);
                    ChunkList.addRollup(session, table.id(), added);
                });
                allocator.publish(
                        table, next, removed.stream().map(Rollup::summary).toList());
            });
        }
        return true;
    }

    /**
     * Removes the chunks that match entirely, and rewrites those that match in part. Returns the number of rows
     * deleted.
     */
    long delete(ColumnarTable table, Expr condition, List<Receipt> receipts) {
        table.parts().requireComplete(table.state());
        ChunkPruner pruner = new ChunkPruner(condition);
        long deleted = 0;
        try (PendingChunks pending = new PendingChunks(file, allocator);
                ChunkReplacement replacement = new ChunkReplacement(TableLayout.of(table), pending, null)) {
            for (Chunk chunk : table.state().chunks()) {
                ChunkReader reader = reader(table, chunk);
                RowSelection matching = pruner.select(reader);
                deleted += matching.count();
                if (matching.count() == chunk.rows()) {
                    replacement.remove(chunk);
                } else if (matching.count() > 0) {
                    int[] kept = otherRows(chunk.rows(), matching);
                    replacement.replace(
                            chunk,
                            ChunkReplacement.stageOf(chunk),
                            result -> result.accept(BlockOps.take(reader.allColumns(), kept, kept.length)));
                }
            }
            replace(table, pending, replacement.removed(), replacement.added(), CommitDurability.SYNCED, receipts);
        }
        return deleted;
    }

    /** Recomputes damaged summaries from their rows, and removes damaged rollups. Returns whether there were any. */
    boolean rebuildSummaries(ColumnarTable table) {
        List<Chunk> rollups = table.parts().damaged(TablePartReader.DamageKind.ROLLUP);
        if (!rollups.isEmpty()) {
            file.runExclusively(() -> {
                List<Rollup> removed = table.state().rollupIndex().all().stream()
                        .filter(rollup -> rollups.contains(rollup.summary()))
                        .toList();
                file.commit(CommitDurability.DEFERRED, session -> ChunkList.removeRollups(session, removed));
                allocator.publish(table, table.state().replaceRollups(removed, List.of()), rollups);
            });
        }
        List<Chunk> chunks = table.parts().damaged(TablePartReader.DamageKind.SUMMARY);
        chunks.forEach(chunk -> rewrite(table, chunk));
        return !rollups.isEmpty() || !chunks.isEmpty();
    }

    /** Stores a chunk again if its rows can be read from the disk or the cache. Returns whether they could. */
    public boolean rewrite(ColumnarTable table, Chunk chunk) {
        Optional<Block> rows =
                DamageTolerantRead.attempt(() -> reader(table, chunk).allColumns());
        rows.ifPresent(intact -> replaceRows(table, chunk, intact));
        return rows.isPresent();
    }

    /** Replaces a chunk with the given rows, which must be no more than it had. */
    public void replaceRows(ColumnarTable table, Chunk chunk, Block rows) {
        try (PendingChunks pending = new PendingChunks(file, allocator);
                ChunkReplacement replacement = new ChunkReplacement(TableLayout.of(table), pending, null)) {
            replacement.replace(chunk, ChunkReplacement.stageOf(chunk), Rows.of(List.of(rows)));
            replace(table, pending, replacement.removed(), replacement.added(), CommitDurability.SYNCED, List.of());
        }
    }

    /**
     * Appends restored rows, removes the damaged chunks that they came from, and marks the chunk list as complete.
     *
     * @param shouldCommit called after the rows have been read; false leaves the table unchanged
     */
    public boolean appendRestoredRows(
            ColumnarTable table, List<Chunk> removed, Rows rows, BooleanSupplier shouldCommit) {
        try (PendingChunks pending = new PendingChunks(file, allocator)) {
            List<UnplacedChunk> chunks = WriteChunker.encode(
                    rows, TableLayout.of(table), table.state().columnCount(), pending);
            if (!shouldCommit.getAsBoolean()) {
                return false;
            }
            file.runExclusively(() -> {
                List<Chunk> added =
                        PendingChunks.assignPositions(chunks, table.state().nextPosition());
                TableState next = table.state().replace(removed, added).recounted();
                commit(table, pending, next, removed, added, CommitDurability.SYNCED, List.of());
            });
            return true;
        }
    }

    public ChunkReader reader(ColumnarTable table, Chunk chunk) {
        return new ChunkReader(chunk, table.parts(), cache, ChunkReader.NO_CACHING);
    }

    private void replaceRun(ColumnarTable table, PendingChunks pending, List<Chunk> run, List<UnplacedChunk> chunks) {
        replace(
                table,
                pending,
                run,
                PendingChunks.assignPositions(chunks, run.get(0).position()),
                CommitDurability.DEFERRED,
                List.of());
    }

    private void replace(
            ColumnarTable table,
            PendingChunks pending,
            List<Chunk> removed,
            List<Chunk> added,
            CommitDurability durability,
            List<Receipt> receipts) {
        file.runExclusively(() ->
                commit(table, pending, table.state().replace(removed, added), removed, added, durability, receipts));
    }

    /** The caller holds the file's write lock. */
    private void commit(
            ColumnarTable table,
            PendingChunks pending,
            TableState next,
            List<Chunk> removed,
            List<Chunk> added,
            CommitDurability durability,
            List<Receipt> receipts) {
        pending.commit(durability, session -> {
            ChunkList.removeRollups(session, table.state().rollupsCovering(removed));
            ChunkList.replace(session, table.id(), removed, added, next.totals());
            ReceiptTable.store(session, receipts);
        });
        allocator.publish(table, next, table.state().withRollups(removed));
    }

    /** Reads the time of every row. A null becomes {@code Long.MIN_VALUE}. */
    private long[] readTimes(ColumnarTable table, List<Chunk> run, String timeColumn) {
        long[] times = new long[Math.toIntExact(CompactionPolicy.totalSize(run).rows())];
        Set<Expr.Ref> wanted = Set.of(new Expr.Ref(timeColumn, ColumnType.TIMESTAMP));
        int at = 0;
        for (Chunk chunk : run) {
            Vector stored = reader(table, chunk).columns(wanted).find(timeColumn);
            for (int row = 0; row < chunk.rows(); row++) {
                times[at++] = stored instanceof Vector.Longs longs && !longs.isNull(row)
                        ? longs.values()[row]
                        : Long.MIN_VALUE;
            }
        }
        return times;
    }

    /** Reads the given rows. Their numbers ascend, and count from the start of the run. */
    private Block gather(ColumnarTable table, List<Chunk> run, TimeGridSplitter.RowNumberList rows) {
        List<Block> blocks = new ArrayList<>();
        int[] positions = new int[rows.count()];
        int next = 0;
        int first = 0;
        for (Chunk chunk : run) {
            int count = 0;
            while (next < rows.count() && rows.get(next) < first + chunk.rows()) {
                positions[count++] = rows.get(next++) - first;
            }
            if (count > 0) {
                Block source = reader(table, chunk).allColumns();
                blocks.add(count == chunk.rows() ? source : BlockOps.take(source, positions, count));
            }
            first += chunk.rows();
        }
        return TableLayout.of(table).join(blocks);
    }

    private static int[] otherRows(int rows, RowSelection removed) {
        int[] removedRows = removed.rows();
        int[] kept = new int[rows - removed.count()];
        int skipped = 0;
        for (int row = 0; row < rows; row++) {
            if (skipped < removed.count() && removedRows[skipped] == row) {
                skipped++;
            } else {
                kept[row - skipped] = row;
            }
        }
        return kept;
    }

    private static long lastSealedTime(TableState state) {
        List<Chunk> sealed = state.sealed();
        return !sealed.isEmpty()
                        && sealed.get(sealed.size() - 1).stats().times().min() instanceof Long min
                ? min
                : Long.MIN_VALUE;
    }

    private static String timeColumn(ColumnarTable table) {
        return TableLayout.of(table).timeColumn();
    }
}
