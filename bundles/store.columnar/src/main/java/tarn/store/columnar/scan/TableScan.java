package tarn.store.columnar.scan;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import tarn.api.command.Cancellation;
import tarn.api.data.BlockSink;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.query.ScanReport;
import tarn.columns.memory.QueryMemoryScope;
import tarn.kit.concurrent.ParallelRunner;
import tarn.store.columnar.chunk.Chunk;
import tarn.store.columnar.chunk.ChunkGroup;
import tarn.store.columnar.chunk.ChunkReader;
import tarn.store.columnar.chunk.PartCache;
import tarn.store.columnar.chunk.PartSource;
import tarn.store.columnar.rollup.RollupIndex;

/**
 * One execution of a fragment over a table's chunks. Only the calling thread pushes results, so a slow sink blocks no
 * shared worker.
 */
public final class TableScan {
    /** Waking a worker takes about as long as scanning this many rows. */
    private static final long MIN_ROWS_PER_WORKER = 50_000;

    private final PartSource source;
    private final RollupIndex rollupIndex;
    private final PartCache cache;
    private final ParallelRunner runner;
    private final Cancellation cancellation;
    private final long scanId;
    private final AtomicInteger summarised = new AtomicInteger();
    private final AtomicInteger scanned = new AtomicInteger();

    /** Processes one chunk. Calls with the same worker number never overlap. */
    @FunctionalInterface
    interface ChunkVisitor {
        void visit(int worker, ChunkReader chunk);
    }

    public TableScan(
            PartSource source,
            RollupIndex rollupIndex,
            PartCache cache,
            ParallelRunner runner,
            Cancellation cancellation) {
        this.source = source;
        this.rollupIndex = rollupIndex;
        this.cache = cache;
        this.runner = runner;
        this.cancellation = cancellation;
        this.scanId = cache.nextScanId();
    }

    public ScanReport run(List<ChunkGroup> table, Fragment fragment, BlockSink sink) {
        cancellation.check();
        Expr filter = fragment.filter();
        if (fragment.shape() instanceof Fragment.Select select && select.perGroup() != null) {
            new GroupLimitScan(this, fragment, select.perGroup()).run(candidates(table, filter), sink);
        } else if (fragment.shape() instanceof Fragment.Select select) {
            new SelectScan(this, filter, select, sink).run(table);
        } else if (filter == null && AggregateScan.isCountStar((Fragment.Group) fragment.shape())) {
            countAllRows(table, sink);
        } else {
            List<Chunk> candidates = candidates(table, filter);
            Fragment topOne = FirstLastOptimizer.rewriteAsTopOne(fragment, candidates);
            if (topOne != null) {
                return run(table, topOne, sink);
            }
            new AggregateScan(this, filter, (Fragment.Group) fragment.shape(), sink)
                    .run(FirstLastOptimizer.pruneChunks(this, fragment, candidates));
        }
        long chunks = 0;
        for (ChunkGroup group : table) {
            chunks += group.chunks().size();
        }
        return new ScanReport(chunks - summarised.get() - scanned.get(), summarised.get(), scanned.get(), "");
    }

    private void countAllRows(List<ChunkGroup> table, BlockSink sink) {
        long rows = 0;
        for (ChunkGroup group : table) {
            rows += group.stats().size().rows();
            countSummarised(group.chunks().size());
        }
        AggregateScan.pushCount(rows, sink);
    }

    /** A scan for a preliminary pass, whose chunks are not counted in this scan's report. */
    TableScan unreportedScan() {
        return new TableScan(source, rollupIndex, cache, runner, cancellation);
    }

    RollupIndex rollups() {
        return rollupIndex;
    }

    ChunkReader reader(Chunk chunk) {
        cancellation.check();
        return new ChunkReader(chunk, source, cache, scanId);
    }

    void countSummarised(int chunks) {
        summarised.addAndGet(chunks);
    }

    void countScanned() {
        scanned.incrementAndGet();
    }

    ParallelRunner runner() {
        return runner;
    }

    /** Null if the chunks have too few rows to be worth a second thread. */
    @Nullable
    ParallelRunner runnerFor(List<Chunk> chunks) {
        return workerCount(chunks) > 1 ? runner : null;
    }

    /** Visits all chunks, in parallel if there are enough rows. */
    @SuppressWarnings("try") // The scope is only there to be closed.
    void visit(List<Chunk> chunks, ChunkVisitor visitor) {
        AtomicInteger next = new AtomicInteger();
        QueryMemoryScope scope = QueryMemoryScope.current();
        runner.run(
                workerCount(chunks),
                worker -> {
                    try (QueryMemoryScope joined = scope.join(cancellation)) {
                        for (int index = next.getAndIncrement();
                                index < chunks.size();
                                index = next.getAndIncrement()) {
                            visitor.visit(worker, reader(chunks.get(index)));
                        }
                    }
                },
                () -> next.set(chunks.size()));
    }

    private static int workerCount(List<Chunk> chunks) {
        int most = Math.min(ParallelRunner.MAX_WORKERS, chunks.size());
        long rows = 0;
        for (int i = 0; i < chunks.size() && rows < most * MIN_ROWS_PER_WORKER; i++) {
            rows += chunks.get(i).rows();
        }
        return (int) Math.max(1, Math.min(most, rows / MIN_ROWS_PER_WORKER));
    }

    /** The chunks whose statistics do not rule them out. This needs no I/O. */
    static List<Chunk> candidates(List<ChunkGroup> groups, @Nullable Expr filter) {
        List<Chunk> candidates = new ArrayList<>();
        for (ChunkGroup group : groups) {
            RangeMatch match = filter == null ? RangeMatch.ALL : RangeMatch.of(filter, group.stats()::range);
            if (filter == null || match == RangeMatch.ALL) {
                candidates.addAll(group.chunks());
            } else if (match == RangeMatch.SOME) {
                for (Chunk chunk : group.chunks()) {
                    if (RangeMatch.of(filter, chunk::knownRange) != RangeMatch.NONE) {
                        candidates.add(chunk);
                    }
                }
            }
        }
        return candidates;
    }
}
