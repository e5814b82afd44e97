package tarn.store.columnar.scan;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Vector;
import tarn.api.query.Aggregate;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.query.Op;
import tarn.api.query.Sort;
import tarn.columns.compute.Aggregation;
import tarn.store.columnar.chunk.Chunk;
import tarn.store.columnar.chunk.ChunkReader;
import tarn.store.columnar.chunk.Range;

/** Short cuts for aggregates that only the earliest or the latest rows decide, such as {@code last(value)}. */
final class Extremes {
    /** With fewer chunks than this, finding those that matter costs as much as reading them all. */
    private static final int WORTH_A_PASS = 4;

    private Extremes() {}

    /** For a lone aggregate, a fragment that selects its row, laid out as its state; otherwise null. */
    static @Nullable Fragment asOneRow(Fragment fragment, List<Chunk> chunks) {
        Fragment.Group group = (Fragment.Group) fragment.shape();
        Expr.Ref time = time(group, chunks);
        if (time == null || !group.keys().isEmpty() || group.aggregates().size() != 1) {
            return null;
        }
        Aggregate aggregate = group.aggregates().get(0);
        List<Expr> state = aggregate.order() == null ? List.of(time) : List.of(time, aggregate.argument());
        List<Sort> sorts = IntStream.range(0, state.size())
                .mapToObj(column -> new Sort(column, latest(aggregate), false))
                .toList();
        Fragment oneRow = new Fragment(fragment.table(), fragment.filter(), new Fragment.Select(state, sorts, 1));
        for (Expr part : state) {
            oneRow = oneRow.and(Expr.test(Op.NOT, Expr.test(Op.IS_NULL, part)));
        }
        return oneRow;
    }

    /**
     * Leaves out the chunks that cannot hold any group's first or last row. A pass over the times alone, which summaries
     * can often answer, finds when those rows are. A chunk with nulls could hide an earlier value, and is always kept.
     */
    static List<Chunk> deciding(Scan scan, Fragment fragment, List<Chunk> chunks) {
        Fragment.Group group = (Fragment.Group) fragment.shape();
        Expr.Ref time = time(group, chunks);
        if (time == null
                || group.aggregates().stream().allMatch(aggregate -> aggregate.order() == null)
                || group.keys().stream().anyMatch(key -> key instanceof Expr.Bucket)) {
            return chunks;
        }
        List<Chunk> kept = new ArrayList<>();
        List<Chunk> complete = new ArrayList<>();
        for (Chunk chunk : chunks) {
            boolean bounded = chunk.outlined(time).least() != null
                    && !chunk.outlined(time).mayBeNull();
            (bounded && hasEveryValue(scan.reader(chunk), group) ? complete : kept).add(chunk);
        }
        if (complete.size() < WORTH_A_PASS) {
            return chunks;
        }
        long[] times = decidingTimes(scan.aside(), fragment, time, complete);
        complete.stream().filter(chunk -> holdsAny(chunk.outlined(time), times)).forEach(kept::add);
        return kept;
    }

    /** The time that all of the aggregates go by, if chunks are outlined by it. */
    private static Expr.@Nullable Ref time(Fragment.Group group, List<Chunk> chunks) {
        for (Aggregate aggregate : group.aggregates()) {
            if (!latest(aggregate) && !earliest(aggregate)) {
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
                        && chunks.get(chunks.size() - 1).outlined(time).least() != null
                ? time
                : null;
    }

    private static boolean hasEveryValue(ChunkReader chunk, Fragment.Group group) {
        return group.aggregates().stream()
                .allMatch(aggregate -> aggregate.argument() instanceof Expr.Ref column
                        && !chunk.range(column).mayBeNull());
    }

    private static long[] decidingTimes(Scan scan, Fragment fragment, Expr.Ref time, List<Chunk> chunks) {
        Fragment.Group group = (Fragment.Group) fragment.shape();
        List<Aggregate> ends = group.aggregates().stream()
                .map(aggregate ->
                        new Aggregate(latest(aggregate) ? Aggregate.Kind.MAX : Aggregate.Kind.MIN, time, null))
                .distinct()
                .toList();
        Fragment.Group byTime = new Fragment.Group(group.keys(), ends);
        LongStream.Builder times = LongStream.builder();
        try (Aggregation merged = new Aggregation(byTime)) {
            new GroupScan(scan, fragment.filter(), byTime).run(chunks, partials -> {
                merged.merge(partials);
                return true;
            });
            merged.results(block -> {
                for (Vector end : block.vectors()
                        .subList(group.keys().size(), block.vectors().size())) {
                    LongStream.of(((Vector.Longs) end).values())
                            .limit(block.rows())
                            .forEach(times);
                }
                return true;
            });
        }
        return times.build().sorted().toArray();
    }

    private static boolean holdsAny(Range range, long[] times) {
        if (range.least() instanceof Long least && range.greatest() instanceof Long greatest) {
            int found = Arrays.binarySearch(times, least);
            int next = found >= 0 ? found : -found - 1;
            return next < times.length && times[next] <= greatest;
        }
        return true;
    }

    private static boolean latest(Aggregate aggregate) {
        return aggregate.kind() == Aggregate.Kind.MAX || aggregate.kind() == Aggregate.Kind.LAST;
    }

    private static boolean earliest(Aggregate aggregate) {
        return aggregate.kind() == Aggregate.Kind.MIN || aggregate.kind() == Aggregate.Kind.FIRST;
    }
}
