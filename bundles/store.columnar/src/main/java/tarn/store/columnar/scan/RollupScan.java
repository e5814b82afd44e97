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
import tarn.columns.compute.Aggregation;
import tarn.columns.compute.Blocks;
import tarn.columns.compute.Evaluator;
import tarn.columns.compute.MemoryBudget;
import tarn.columns.compute.Sorter;
import tarn.store.columnar.chunk.Chunk;
import tarn.store.columnar.chunk.ChunkReader;
import tarn.store.columnar.chunk.RollupEncoder;
import tarn.store.columnar.chunk.Rollups;

/** Aggregates the chunks of a new rollup, from the summaries that there are where those will do. */
public final class RollupScan implements RollupEncoder.Source {
    /** Past this, finding out that a column is no tag at all would cost too much. */
    private static final long MOST_GROUPS = 1 << 18;

    /** A rollup takes this part of the budget at most, and gives way once queries take as much. */
    private static final int SHARE_OF_BUDGET = 4;

    private final List<Chunk> run;
    private final Rollups rollups;
    private final Function<Chunk, ChunkReader> readers;
    private boolean gaveWay;

    public RollupScan(List<Chunk> run, Rollups rollups, Function<Chunk, ChunkReader> readers) {
        this.run = run;
        this.rollups = rollups;
        this.readers = readers;
    }

    /** Whether it stopped for queries or an interrupt, so that what it gave is to be made again later. */
    public boolean gaveWay() {
        return gaveWay;
    }

    @Override
    public @Nullable Block states(Fragment.Group group, long mostGroups) {
        SummaryAnswer summaries = new SummaryAnswer(group);
        Remainder everything = new Remainder(List.of());
        Set<Expr.Ref> columns = Evaluator.columns(new Fragment("", null, group));
        try (Aggregation total = new Aggregation(group)) {
            Predicate<ChunkReader> merged = chunk -> {
                Block partials = summaries.partials(chunk, everything);
                if (partials != null) {
                    total.merge(partials);
                }
                return partials != null;
            };
            List<Chunk> rest = rollups.cover(run, rollup -> {
                ChunkReader summary = readers.apply(rollup.summary());
                return hopeless(total, mostGroups) || RollupRoom.read(summary, columns, () -> merged.test(summary));
            });
            for (int i = 0; i < rest.size() && !hopeless(total, mostGroups); i++) {
                ChunkReader chunk = readers.apply(rest.get(i));
                if (!merged.test(chunk)) {
                    total.add(chunk.columns(columns));
                }
            }
            return hopeless(total, mostGroups) ? null : inKeyOrder(total, group);
        } catch (TarnException failure) {
            if (failure.code() == ErrorCode.OVER_MEMORY_BUDGET || failure.code() == ErrorCode.SQL_FAILURE) {
                giveWayIfNeeded(0);
                return null;
            }
            throw failure;
        }
    }

    /** That is the order of a query's result, which then needs no sorting. Sorted texts are also shorter to store. */
    private static Block inKeyOrder(Aggregation total, Fragment.Group group) {
        Block layers = total.layeredPartials();
        int groups = total.groups();
        List<Sort> order = IntStream.range(0, group.keys().size())
                .mapToObj(key -> new Sort(key, false, true))
                .toList();
        int[] sorted = Sorter.rowsInOrder(Blocks.slice(layers, 0, groups), order);
        int[] rows = new int[layers.rows()];
        Arrays.setAll(rows, row -> row - row % groups + sorted[row % groups]);
        return Blocks.take(layers, rows, rows.length);
    }

    private boolean hopeless(Aggregation total, long mostGroups) {
        giveWayIfNeeded(total.bytes());
        return gaveWay
                || total.groups() > Math.min(mostGroups, MOST_GROUPS)
                || total.bytes() > MemoryBudget.limit() / SHARE_OF_BUDGET;
    }

    private void giveWayIfNeeded(long ownBytes) {
        gaveWay |= MemoryBudget.used() - ownBytes > MemoryBudget.limit() / SHARE_OF_BUDGET
                || Thread.currentThread().isInterrupted();
    }
}
