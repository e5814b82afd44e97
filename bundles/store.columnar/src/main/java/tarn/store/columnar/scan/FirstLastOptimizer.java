package tarn.store.columnar.scan;

import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import tarn.api.query.Aggregate;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.query.Op;
import tarn.api.query.Sort;
import tarn.store.columnar.chunk.Chunk;
import tarn.store.columnar.chunk.ChunkReader;

/** Optimises aggregates that depend only on the earliest or latest rows, such as {@code last(value)}. */
final class FirstLastOptimizer {
    private FirstLastOptimizer() {}

    /**
     * Rewrites a single ungrouped aggregate as a select with limit 1, whose row is the aggregate's state. Null if that
     * does not apply.
     */
    static @Nullable Fragment rewriteAsTopOne(Fragment fragment, List<Chunk> chunks) {
        Fragment.Group group = (Fragment.Group) fragment.shape();
        Expr.Ref time = orderingColumn(group, chunks);
        if (time == null || !group.keys().isEmpty() || group.aggregates().size() != 1) {
            return null;
        }
        Aggregate aggregate = group.aggregates().get(0);
        List<Expr> state = aggregate.inputs();
        // The value comes first in the state, and last among the sort keys.
        List<Sort> sorts = IntStream.rangeClosed(1, state.size())
                .mapToObj(key -> new Sort(key % state.size(), wantsLatest(aggregate), false))
                .toList();
        return new Fragment(fragment.table(), fragment.filter(), new Fragment.Select(state, sorts, 1))
                .and(Expr.test(Op.NOT, Expr.test(Op.IS_NULL, aggregate.argument())));
    }

    /**
     * Removes the chunks that cannot contain any group's first or last row. A first pass finds the times of those rows,
     * often from summaries alone. Chunks with nulls are always kept, because their first value may not be at their
     * first time.
     */
    static List<Chunk> pruneChunks(TableScan scan, Fragment fragment, List<Chunk> chunks) {
        Fragment.Group group = (Fragment.Group) fragment.shape();
        Expr.Ref time = orderingColumn(group, chunks);
        if (time == null
                || group.aggregates().stream().allMatch(aggregate -> aggregate.order() == null)
                || group.keys().stream().anyMatch(key -> key instanceof Expr.Bucket)) {
            return chunks;
        }
        List<Aggregate> extremes = group.aggregates().stream()
                .map(aggregate ->
                        new Aggregate(wantsLatest(aggregate) ? Aggregate.Kind.MAX : Aggregate.Kind.MIN, time, null))
                .distinct()
                .toList();
        List<Chunk> withoutNulls = chunks.stream()
                .filter(chunk -> hasNoNulls(scan.reader(chunk), group))
                .toList();
        ExtremeTimes times = ExtremeTimes.find(
                scan, fragment.filter(), new Fragment.Group(group.keys(), extremes), time, withoutNulls);
        return times == null ? chunks : times.prune(chunks);
    }

    /** The column that orders all the aggregates. Null if they differ, or if chunks have no statistics for it. */
    private static Expr.@Nullable Ref orderingColumn(Fragment.Group group, List<Chunk> chunks) {
        for (Aggregate aggregate : group.aggregates()) {
            if (!wantsLatest(aggregate) && !wantsEarliest(aggregate)) {
                return null;
            }
        }
        List<Expr> times = group.aggregates().stream()
                .map(aggregate -> Objects.requireNonNullElse(aggregate.order(), aggregate.argument()))
                .distinct()
                .toList();
        return times.size() == 1
                        && times.get(0) instanceof Expr.Ref time
                        && !chunks.isEmpty()
                        && chunks.get(chunks.size() - 1).knownRange(time).min() != null
                ? time
                : null;
    }

    private static boolean hasNoNulls(ChunkReader chunk, Fragment.Group group) {
        return group.aggregates().stream()
                .allMatch(aggregate -> aggregate.argument() instanceof Expr.Ref column
                        && !chunk.range(column).mayBeNull());
    }

    private static boolean wantsLatest(Aggregate aggregate) {
        return aggregate.kind() == Aggregate.Kind.MAX || aggregate.kind() == Aggregate.Kind.LAST;
    }

    private static boolean wantsEarliest(Aggregate aggregate) {
        return aggregate.kind() == Aggregate.Kind.MIN || aggregate.kind() == Aggregate.Kind.FIRST;
    }
}
