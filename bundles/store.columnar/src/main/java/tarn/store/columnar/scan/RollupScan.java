package tarn.store.columnar.scan;

import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Block;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.query.Sort;
import tarn.columns.aggregate.HashAggregation;
import tarn.columns.expression.ExpressionEvaluator;
import tarn.columns.memory.MemoryBudget;
import tarn.columns.sort.BlockSorter;
import tarn.columns.vector.BlockOps;
import tarn.store.columnar.chunk.Chunk;
import tarn.store.columnar.chunk.ChunkReader;
import tarn.store.columnar.rollup.RollupEncoder;
import tarn.store.columnar.rollup.RollupIndex;

/** Aggregates the chunks of a new rollup. It uses existing rollups and summaries where it can. */
public final class RollupScan implements RollupEncoder.RollupAggregator {
    /** Caps the cost of discovering that a column has too many values to be a tag. */
    private static final long MAX_GROUPS = 1 << 18;

    /** A rollup uses at most this fraction of the memory budget, and yields once queries use as much. */
    private static final int BUDGET_DIVISOR = 4;

    private final List<Chunk> run;
    private final RollupIndex rollupIndex;
    private final Function<Chunk, ChunkReader> readers;
    private boolean yielded;

    public RollupScan(List<Chunk> run, RollupIndex rollupIndex, Function<Chunk, ChunkReader> readers) {
        this.run = run;
        this.rollupIndex = rollupIndex;
        this.readers = readers;
    }

    /**
     * Whether the scan stopped early for queries or an interrupt. The rollup is then incomplete, and must be retried
     * later.
     */
    public boolean hasYielded() {
        return yielded;
    }

    @Override
    public @Nullable Block states(Fragment.Group group, long maxGroups) {
        SummaryAggregator summaries = new SummaryAggregator(group);
        ResidualFilter noFilter = new ResidualFilter(List.of());
        Set<Expr.Ref> columns = ExpressionEvaluator.referencedColumns(new Fragment("", null, group));
        try (HashAggregation total = new HashAggregation(group)) {
            Predicate<ChunkReader> mergeSummary = chunk -> {
                Block partials = summaries.partials(chunk, noFilter);
                if (partials != null) {
                    total.merge(partials);
                }
                return partials != null;
            };
            List<Chunk> uncovered = rollupIndex.cover(run, rollup -> {
                ChunkReader summary = readers.apply(rollup.summary());
                return shouldAbandon(total, maxGroups)
                        || RollupMemoryLimit.tryRead(summary, columns, () -> mergeSummary.test(summary));
            });
            for (int i = 0; i < uncovered.size() && !shouldAbandon(total, maxGroups); i++) {
                ChunkReader chunk = readers.apply(uncovered.get(i));
                if (!mergeSummary.test(chunk)) {
                    total.add(chunk.columns(columns));
                }
            }
            return shouldAbandon(total, maxGroups) ? null : inKeyOrder(total, group);
        } catch (TarnException failure) {
            if (failure.code() == ErrorCode.OVER_MEMORY_BUDGET || failure.code() == ErrorCode.SQL_FAILURE) {
                yieldIfNeeded(0);
                return null;
            }
            throw failure;
        }
    }

    /** Sorts the groups by key, so that query results need no sorting. Sorted texts also compress better. */
    private static Block inKeyOrder(HashAggregation total, Fragment.Group group) {
        Block layers = total.layeredPartials();
        int groups = total.groupCount();
        List<Sort> order = IntStream.range(0, group.keys().size())
                .mapToObj(key -> new Sort(key, false, true))
                .toList();
        int[] sorted = BlockSorter.sortedRowNumbers(BlockOps.slice(layers, 0, groups), order);
        int[] rows = new int[layers.rows()];
        Arrays.setAll(rows, row -> row - row % groups + sorted[row % groups]);
        return BlockOps.take(layers, rows, rows.length);
    }

    private boolean shouldAbandon(HashAggregation total, long maxGroups) {
        yieldIfNeeded(total.heapBytes());
        return yielded
                || total.groupCount() > Math.min(maxGroups, MAX_GROUPS)
                || total.heapBytes() > MemoryBudget.limit() / BUDGET_DIVISOR;
    }

    private void yieldIfNeeded(long ownBytes) {
        yielded |= MemoryBudget.used() - ownBytes > MemoryBudget.limit() / BUDGET_DIVISOR
                || Thread.currentThread().isInterrupted();
    }
}
