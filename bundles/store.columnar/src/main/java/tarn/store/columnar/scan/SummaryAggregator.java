package tarn.store.columnar.scan;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Block;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.query.Aggregate;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.columns.expression.ExpressionEvaluator;
import tarn.columns.time.TimeBuckets;
import tarn.columns.vector.BlockOps;
import tarn.columns.vector.RowSelection;
import tarn.columns.vector.VectorOps;
import tarn.store.columnar.chunk.ChunkReader;
import tarn.store.columnar.metadata.ColumnRange;
import tarn.store.columnar.metadata.ColumnSummary;
import tarn.store.columnar.metadata.GroupingSet;

/**
 * Computes a chunk's partial aggregates from its summaries. That works if each group of some grouping set lies within
 * one group of the query, and passes or fails the filter as a whole. It is not thread-safe.
 */
final class SummaryAggregator {
    private final Fragment.Group group;
    private final List<String> names;

    /** For each grouping key, its time buckets; null if it is another kind of key. */
    private final List<@Nullable TimeBucketKey> bucketKeys = new ArrayList<>();

    /** The columns that must be constant within each group of the grouping set. */
    private final Set<Expr.Ref> tags = new LinkedHashSet<>();

    private final boolean supported;

    private record TimeBucketKey(Expr.Ref time, TimeBuckets buckets) {}

    SummaryAggregator(Fragment.Group group) {
        this.group = group;
        this.names = Collections.nCopies(group.types().size(), "");
        for (Expr key : group.keys()) {
            if (key instanceof Expr.Bucket bucket && bucket.time() instanceof Expr.Ref time) {
                bucketKeys.add(new TimeBucketKey(time, TimeBuckets.of(bucket)));
            } else {
                bucketKeys.add(null);
                tags.addAll(ExpressionEvaluator.referencedColumns(key));
            }
        }
        boolean answerable = true;
        for (Aggregate aggregate : group.aggregates()) {
            answerable &= isAnswerableFromSummary(aggregate);
            if (aggregate.kind() == Aggregate.Kind.COUNT_DISTINCT) {
                tags.addAll(ExpressionEvaluator.referencedColumns(aggregate.argument()));
            }
        }
        supported = answerable;
    }

    /** Returns null if the summaries cannot answer, so that the rows must be read. */
    @Nullable
    Block partials(ChunkReader chunk, ResidualFilter residual) {
        if (!supported) {
            return null;
        }
        List<String> varying = new ArrayList<>();
        List<Expr.Ref> constant = new ArrayList<>();
        for (Set<Expr.Ref> columns : List.of(tags, residual.columns())) {
            for (Expr.Ref column : columns) {
                if (!isTag(chunk, column) && chunk.range(column).isConstant()) {
                    constant.add(column);
                } else if (!chunk.isAllNull(column)) {
                    varying.add(column.name());
                }
            }
        }
        for (GroupingSet groupingSet : chunk.groupingSets()) {
            List<@Nullable Vector> starts =
                    groupingSet.tags().containsAll(varying) ? bucketStarts(chunk, groupingSet) : null;
            if (starts != null) {
                return partials(chunk, groupingSet, constant, starts, residual);
            }
        }
        return null;
    }

    private @Nullable Block partials(
            ChunkReader chunk,
            GroupingSet groupingSet,
            List<Expr.Ref> constant,
            List<@Nullable Vector> starts,
            ResidualFilter residual) {
        Block all = chunk.groups(groupingSet);
        Vector counts = all.vectors().get(all.vectors().size() - 1);
        int rows = ColumnSummary.rowsInUse(counts, all.rows());
        List<List<Vector>> states = new ArrayList<>();
        for (Aggregate aggregate : group.aggregates()) {
            List<Vector> state = List.of(counts);
            if (aggregate.kind() != Aggregate.Kind.COUNT_DISTINCT && aggregate.argument() instanceof Expr.Ref column) {
                ColumnSummary summary = chunk.summary(groupingSet, column);
                if (summary != null) {
                    state = summary.state(aggregate.kind());
                    rows = Math.max(rows, summary.rows(aggregate.kind()));
                } else {
                    state = chunk.isAllNull(column) ? nullStates(aggregate, all.rows()) : null;
                }
            }
            if (state == null) {
                return null;
            }
            states.add(state);
        }
        Block groups = withConstants(chunk, BlockOps.slice(all, 0, rows), constant);
        return assemble(groups, residual.select(chunk, groupingSet, groups), starts, states);
    }

    private Block assemble(
            Block groups, RowSelection passing, List<@Nullable Vector> starts, List<List<Vector>> states) {
        List<Vector> vectors = new ArrayList<>(names.size());
        for (int i = 0; i < starts.size(); i++) {
            Vector start = starts.get(i);
            vectors.add(
                    start != null
                            ? take(start, groups, passing)
                            : ExpressionEvaluator.evaluate(group.keys().get(i), groups, passing));
        }
        for (int i = 0; i < states.size(); i++) {
            Aggregate aggregate = group.aggregates().get(i);
            if (aggregate.kind() == Aggregate.Kind.COUNT_DISTINCT) {
                vectors.add(ExpressionEvaluator.evaluate(aggregate.argument(), groups, passing));
            } else {
                states.get(i).forEach(part -> vectors.add(take(part, groups, passing)));
            }
        }
        return new Block(passing.count(), names, vectors);
    }

    private static List<Vector> nullStates(Aggregate aggregate, int rows) {
        return aggregate.stateTypes().stream()
                .map(type -> Vector.ofNulls(type, rows))
                .toList();
    }

    /** For each key that is a time bucket, the bucket of each group. Null if some group spans two buckets. */
    private @Nullable List<@Nullable Vector> bucketStarts(ChunkReader chunk, GroupingSet groupingSet) {
        List<@Nullable Vector> starts = new ArrayList<>(bucketKeys.size());
        for (TimeBucketKey key : bucketKeys) {
            Vector start = key == null ? null : bucketStarts(chunk, groupingSet, key);
            if (key != null && start == null) {
                return null;
            }
            starts.add(start);
        }
        return starts;
    }

    private static @Nullable Vector bucketStarts(ChunkReader chunk, GroupingSet groupingSet, TimeBucketKey key) {
        TimeBuckets buckets = key.buckets();
        ColumnRange range = chunk.range(key.time());
        if (range.mayBeNull() || !(range.min() instanceof Long min) || !(range.max() instanceof Long max)) {
            return null;
        }
        if (max < buckets.end(min)) {
            return VectorOps.constant(
                    ColumnType.TIMESTAMP,
                    buckets.start(min),
                    chunk.groups(groupingSet).rows());
        }
        if (groupingSet.sliceMicros() == 0
                || !key.time().name().equals(chunk.chunk().stats().timeColumn())) {
            return null;
        }
        Block slices = chunk.groups(groupingSet);
        long[] sliceStarts = ((Vector.Longs) slices.vectors().get(0)).values();
        long[] starts = new long[slices.rows()];
        for (int i = 0; i < starts.length; i++) {
            long first = Math.max(sliceStarts[i], min);
            if (Math.min(sliceStarts[i] + groupingSet.sliceMicros() - 1, max) >= buckets.end(first)) {
                return null;
            }
            starts[i] = buckets.start(first);
        }
        return new Vector.Longs(ColumnType.TIMESTAMP, starts, null);
    }

    private static Block withConstants(ChunkReader chunk, Block groups, List<Expr.Ref> constant) {
        if (constant.isEmpty()) {
            return groups;
        }
        List<String> names = new ArrayList<>(groups.names());
        List<Vector> vectors = new ArrayList<>(groups.vectors());
        for (Expr.Ref column : constant) {
            names.add(column.name());
            vectors.add(VectorOps.constant(column.type(), chunk.range(column).min(), groups.rows()));
        }
        return new Block(groups.rows(), names, vectors);
    }

    private static Vector take(Vector vector, Block groups, RowSelection passing) {
        return passing.count() == groups.rows() ? vector : VectorOps.take(vector, passing.rows(), passing.count());
    }

    private static boolean isTag(ChunkReader chunk, Expr.Ref column) {
        for (GroupingSet groupingSet : chunk.groupingSets()) {
            if (groupingSet.tags().contains(column.name())) {
                return true;
            }
        }
        return false;
    }

    private static boolean isAnswerableFromSummary(Aggregate aggregate) {
        Expr argument = aggregate.argument();
        return switch (aggregate.kind()) {
            case COUNT ->
                argument instanceof Expr.Ref || (argument instanceof Expr.Literal literal && literal.value() != null);
            case MIN, MAX, LOWER_BOUND, UPPER_BOUND, SUM, AVG -> argument instanceof Expr.Ref;
            case COUNT_DISTINCT -> true;
            case STDDEV, FIRST, LAST, FUNCTION -> false;
        };
    }
}
