package tarn.store.columnar.scan;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Block;
import tarn.api.data.BlockSink;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.query.Sort;
import tarn.columns.expression.ExpressionEvaluator;
import tarn.columns.memory.MemoryBudget;
import tarn.columns.sort.BlockSorter;
import tarn.columns.vector.BlockOps;
import tarn.columns.vector.RowSelection;
import tarn.kit.concurrent.ParallelRunner;
import tarn.store.columnar.chunk.Chunk;
import tarn.store.columnar.chunk.ChunkGroup;
import tarn.store.columnar.chunk.ChunkReader;
import tarn.store.columnar.metadata.ColumnRange;

/**
 * Runs a select over chunks. If it is ordered by a number or a time, chunks are visited in that order. A limit then
 * needs only the first few. Chunks whose ranges do not overlap are sorted separately, so a whole table can be streamed
 * in time order.
 */
final class SelectScan {
    /** A round ends, and its results are emitted, once the workers have collected this much. */
    private static final long BYTES_PER_ROUND = 2 << 20;

    private final TableScan scan;
    private final @Nullable Expr filter;
    private final Fragment.Select select;
    private final BlockSink sink;
    private final Set<Expr.Ref> columns;
    private final @Nullable ChunkPruner[] pruners = new ChunkPruner[ParallelRunner.MAX_WORKERS];
    private final @Nullable LeadingSortKey leadingKey;
    private long rowsLeft;

    /** The first sort key, if it is a column whose range in a chunk can be known. */
    private record LeadingSortKey(Expr.Ref column, TopNThreshold threshold) {}

    private record RankedItem<T>(T item, double best, double worst) {}

    SelectScan(TableScan scan, @Nullable Expr filter, Fragment.Select select, BlockSink sink) {
        this.scan = scan;
        this.filter = filter;
        this.select = select;
        this.sink = sink;
        this.columns = ExpressionEvaluator.referencedColumns(new Fragment("", null, select));
        this.rowsLeft = select.limit();
        Sort first = select.order().isEmpty() ? null : select.order().get(0);
        this.leadingKey = first != null
                        && select.outputs().get(first.column()) instanceof Expr.Ref ref
                        && !ref.type().text()
                ? new LeadingSortKey(ref, new TopNThreshold(first, select.limit()))
                : null;
    }

    void run(List<ChunkGroup> table) {
        if (rowsLeft == 0) {
            return;
        }
        if (select.order().isEmpty()) {
            read(TableScan.candidates(table, filter), index -> true, this::emit);
        } else if (leadingKey == null) {
            sort(TableScan.candidates(table, filter), index -> true);
        } else {
            sortInDisjointRuns(table, leadingKey);
        }
    }

    private void sortInDisjointRuns(List<ChunkGroup> table, LeadingSortKey key) {
        forEachOverlappingRun(table, group -> group.stats().range(key.column()), key.threshold(), overlapping -> {
            List<ChunkGroup> inOrder = new ArrayList<>(items(overlapping));
            inOrder.sort(Comparator.comparingLong(group -> group.chunks().get(0).position()));
            forEachOverlappingRun(
                    TableScan.candidates(inOrder, filter),
                    chunk -> scan.reader(chunk).range(key.column()),
                    key.threshold(),
                    chunks -> sort(
                            items(chunks),
                            index -> chunks.get(index).best() >= key.threshold().minRank()));
        });
    }

    private static <T> List<T> items(List<RankedItem<T>> ranked) {
        return ranked.stream().map(RankedItem::item).toList();
    }

    /**
     * Splits the items into runs whose ranges overlap, and passes on the runs in sort order until the limit is reached.
     */
    private <T> void forEachOverlappingRun(
            List<T> items,
            Function<T, ColumnRange> ranges,
            TopNThreshold threshold,
            Consumer<List<RankedItem<T>>> next) {
        List<RankedItem<T>> ranked = new ArrayList<>(items.size());
        for (T item : items) {
            ColumnRange range = ranges.apply(item);
            ranked.add(new RankedItem<>(item, threshold.bestRank(range), threshold.worstRank(range)));
        }
        ranked.sort(Comparator.comparingDouble(item -> -item.best()));
        int from = 0;
        while (from < ranked.size() && rowsLeft > 0) {
            double worst = ranked.get(from).worst();
            int to = from + 1;
            while (to < ranked.size() && ranked.get(to).best() >= worst) {
                worst = Math.min(worst, ranked.get(to++).worst());
            }
            next.accept(ranked.subList(from, to));
            from = to;
        }
    }

    private void sort(List<Chunk> chunks, IntPredicate wanted) {
        try (BlockSorter sorter = new BlockSorter(select.order(), rowsLeft)) {
            read(chunks, wanted, block -> {
                sorter.add(block);
                return true;
            });
            sorter.finish(this::emit);
        }
    }

    /** Reads chunks in parallel rounds, and passes on each round's rows in chunk order. */
    private void read(List<Chunk> chunks, IntPredicate wanted, BlockSink next) {
        @Nullable Block[] results = new Block[chunks.size()];
        int from = 0;
        while (from < chunks.size() && wanted.test(from)) {
            // The first chunk alone often satisfies a limit.
            int end = from == 0 && select.limit() != Fragment.Select.ALL ? 1 : chunks.size();
            long rowsWanted = select.order().isEmpty() ? rowsLeft : Long.MAX_VALUE;
            AtomicLong rows = new AtomicLong();
            AtomicLong bytes = new AtomicLong();
            int first = from;
            IntPredicate inRound = index -> index < end
                    && (index == first || MemoryBudget.used() < MemoryBudget.limit() / 4)
                    && rows.get() < rowsWanted
                    && bytes.get() < BYTES_PER_ROUND
                    && wanted.test(index);
            int to = scan.visit(chunks, from, inRound, (worker, index, chunk) -> {
                Block block = selectRows(chunk, pruner(worker), rowsWanted);
                if (block != null) {
                    results[index] = block;
                    rows.addAndGet(block.rows());
                    bytes.addAndGet(BlockOps.heapBytes(block));
                }
            });
            if (!emitRound(results, from, to, bytes.get(), next)) {
                return;
            }
            from = to;
        }
    }

    /**
     * A slow client keeps a round in memory for long, so it counts against the budget. The charge is capped, so that it
     * cannot exhaust the budget alone.
     */
    private static boolean emitRound(@Nullable Block[] results, int from, int to, long bytes, BlockSink next) {
        try (MemoryBudget.Reservation memory = MemoryBudget.reserve()) {
            memory.grow(Math.min(bytes, MemoryBudget.limit() / 8));
            for (int i = from; i < to; i++) {
                Block block = results[i];
                results[i] = null;
                if (block != null && !next.accept(block)) {
                    return false;
                }
            }
        }
        return true;
    }

    private @Nullable Block selectRows(ChunkReader chunk, ChunkPruner pruner, long rowsWanted) {
        ResidualFilter residual = pruner.residualFilter(chunk);
        if (residual == null) {
            return null;
        }
        scan.countScanned();
        RowSelection passing = residual.select(chunk);
        if (passing.count() == 0) {
            return null;
        }
        if (leadingKey != null && leadingKey.threshold().isSelective()) {
            Block keys = chunk.columns(Set.of(leadingKey.column()));
            int[] kept = leadingKey
                    .threshold()
                    .selectCandidates(
                            ExpressionEvaluator.evaluate(leadingKey.column(), keys),
                            chunk.minMaxIndex(leadingKey.column()),
                            passing);
            return kept.length == 0 ? null : project(chunk, kept, kept.length);
        }
        int count = (int) Math.min(passing.count(), rowsWanted);
        return count < passing.count() || chunk.isCheaperToTake(columns, count)
                ? project(chunk, passing.rows(), count)
                : ExpressionEvaluator.project(select.outputs(), chunk.columns(columns), passing);
    }

    private Block project(ChunkReader chunk, int[] rows, int count) {
        return ExpressionEvaluator.project(select.outputs(), chunk.take(columns, rows, count));
    }

    private boolean emit(Block block) {
        int rows = (int) Math.min(rowsLeft, block.rows());
        rowsLeft = sink.accept(BlockOps.slice(block, 0, rows)) ? rowsLeft - rows : 0;
        return rowsLeft > 0;
    }

    private ChunkPruner pruner(int worker) {
        ChunkPruner pruner = pruners[worker];
        if (pruner == null) {
            pruner = new ChunkPruner(filter);
            pruners[worker] = pruner;
        }
        return pruner;
    }
}
