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
import tarn.columns.compute.Blocks;
import tarn.columns.compute.Evaluator;
import tarn.columns.compute.Selection;
import tarn.columns.compute.Vectors;
import tarn.columns.time.Buckets;
import tarn.store.columnar.chunk.ChunkReader;
import tarn.store.columnar.chunk.Facet;
import tarn.store.columnar.chunk.Range;
import tarn.store.columnar.chunk.Summary;

/**
 * Makes a chunk's partial rows from a facet, if each of the facet's groups falls wholly into one group of the query and
 * passes or fails the filter as a whole. For one thread.
 */
final class SummaryAnswer {
    private final Fragment.Group group;
    private final List<String> names;

    /** For each key, its time buckets if it has them. */
    private final List<@Nullable Bucketing> bucketings = new ArrayList<>();

    /** The columns that must have one value in each of the facet's groups. */
    private final Set<Expr.Ref> tags = new LinkedHashSet<>();

    private final boolean possible;

    private record Bucketing(Expr.Ref time, Buckets buckets) {}

    SummaryAnswer(Fragment.Group group) {
        this.group = group;
        this.names = Collections.nCopies(group.types().size(), "");
        for (Expr key : group.keys()) {
            if (key instanceof Expr.Bucket bucket && bucket.time() instanceof Expr.Ref time) {
                bucketings.add(new Bucketing(time, Buckets.of(bucket)));
            } else {
                bucketings.add(null);
                tags.addAll(Evaluator.columns(key));
            }
        }
        boolean summable = true;
        for (Aggregate aggregate : group.aggregates()) {
            summable &= summable(aggregate);
            if (aggregate.kind() == Aggregate.Kind.COUNT_DISTINCT) {
                tags.addAll(Evaluator.columns(aggregate.argument()));
            }
        }
        possible = summable;
    }

    /** Null if the chunk's rows have to be read. */
    @Nullable
    Block partials(ChunkReader chunk, Remainder remainder) {
        if (!possible) {
            return null;
        }
        List<String> varying = new ArrayList<>();
        List<Expr.Ref> constant = new ArrayList<>();
        for (Set<Expr.Ref> columns : List.of(tags, remainder.columns())) {
            for (Expr.Ref column : columns) {
                if (!isTag(chunk, column) && chunk.range(column).constant()) {
                    constant.add(column);
                } else if (!chunk.lacks(column)) {
                    varying.add(column.name());
                }
            }
        }
        for (Facet facet : chunk.facets()) {
            List<@Nullable Vector> starts = facet.tags().containsAll(varying) ? bucketStarts(chunk, facet) : null;
            if (starts != null) {
                return partials(chunk, facet, constant, starts, remainder);
            }
        }
        return null;
    }

    private @Nullable Block partials(
            ChunkReader chunk,
            Facet facet,
            List<Expr.Ref> constant,
            List<@Nullable Vector> starts,
            Remainder remainder) {
        Block all = chunk.groups(facet);
        Vector counts = all.vectors().get(all.vectors().size() - 1);
        int rows = Summary.rowsInUse(counts, all.rows());
        List<List<Vector>> states = new ArrayList<>();
        for (Aggregate aggregate : group.aggregates()) {
            List<Vector> state = List.of(counts);
            if (aggregate.kind() != Aggregate.Kind.COUNT_DISTINCT && aggregate.argument() instanceof Expr.Ref column) {
                Summary summary = chunk.summary(facet, column);
                if (summary != null) {
                    state = summary.state(aggregate.kind());
                    rows = Math.max(rows, summary.rows(aggregate.kind()));
                } else {
                    state = chunk.lacks(column) ? blank(aggregate, all.rows()) : null;
                }
            }
            if (state == null) {
                return null;
            }
            states.add(state);
        }
        Block groups = withConstants(chunk, Blocks.slice(all, 0, rows), constant);
        return assemble(groups, remainder.select(chunk, facet, groups), starts, states);
    }

    private Block assemble(Block groups, Selection passing, List<@Nullable Vector> starts, List<List<Vector>> states) {
        List<Vector> vectors = new ArrayList<>(names.size());
        for (int i = 0; i < starts.size(); i++) {
            Vector start = starts.get(i);
            vectors.add(
                    start != null
                            ? take(start, groups, passing)
                            : Evaluator.evaluate(group.keys().get(i), groups, passing));
        }
        for (int i = 0; i < states.size(); i++) {
            Aggregate aggregate = group.aggregates().get(i);
            if (aggregate.kind() == Aggregate.Kind.COUNT_DISTINCT) {
                vectors.add(Evaluator.evaluate(aggregate.argument(), groups, passing));
            } else {
                states.get(i).forEach(part -> vectors.add(take(part, groups, passing)));
            }
        }
        return new Block(passing.count(), names, vectors);
    }

    private static List<Vector> blank(Aggregate aggregate, int rows) {
        return aggregate.stateTypes().stream()
                .map(type -> Vector.ofNulls(type, rows))
                .toList();
    }

    /** For each key that is a time bucket, its value in each group; null if some group spans two buckets. */
    private @Nullable List<@Nullable Vector> bucketStarts(ChunkReader chunk, Facet facet) {
        List<@Nullable Vector> starts = new ArrayList<>(bucketings.size());
        for (Bucketing bucketing : bucketings) {
            Vector start = bucketing == null ? null : bucketStarts(chunk, facet, bucketing);
            if (bucketing != null && start == null) {
                return null;
            }
            starts.add(start);
        }
        return starts;
    }

    private static @Nullable Vector bucketStarts(ChunkReader chunk, Facet facet, Bucketing bucketing) {
        Buckets buckets = bucketing.buckets();
        Range range = chunk.range(bucketing.time());
        if (range.mayBeNull()
                || !(range.least() instanceof Long least)
                || !(range.greatest() instanceof Long greatest)) {
            return null;
        }
        if (greatest < buckets.end(least)) {
            return Vectors.constant(
                    ColumnType.TIMESTAMP,
                    buckets.start(least),
                    chunk.groups(facet).rows());
        }
        if (facet.sliceMicros() == 0
                || !bucketing.time().name().equals(chunk.chunk().outline().timeColumn())) {
            return null;
        }
        Block slices = chunk.groups(facet);
        long[] sliceStarts = ((Vector.Longs) slices.vectors().get(0)).values();
        long[] starts = new long[slices.rows()];
        for (int i = 0; i < starts.length; i++) {
            long first = Math.max(sliceStarts[i], least);
            if (Math.min(sliceStarts[i] + facet.sliceMicros() - 1, greatest) >= buckets.end(first)) {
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
            vectors.add(Vectors.constant(column.type(), chunk.range(column).least(), groups.rows()));
        }
        return new Block(groups.rows(), names, vectors);
    }

    private static Vector take(Vector vector, Block groups, Selection passing) {
        return passing.count() == groups.rows() ? vector : Vectors.take(vector, passing.rows(), passing.count());
    }

    private static boolean isTag(ChunkReader chunk, Expr.Ref column) {
        for (Facet facet : chunk.facets()) {
            if (facet.tags().contains(column.name())) {
                return true;
            }
        }
        return false;
    }

    private static boolean summable(Aggregate aggregate) {
        Expr argument = aggregate.argument();
        return switch (aggregate.kind()) {
            case COUNT ->
                argument instanceof Expr.Ref || (argument instanceof Expr.Literal literal && literal.value() != null);
            case MIN, MAX, SUM, AVG -> argument instanceof Expr.Ref;
            case COUNT_DISTINCT -> true;
            case STDDEV, FIRST, LAST -> false;
        };
    }
}
