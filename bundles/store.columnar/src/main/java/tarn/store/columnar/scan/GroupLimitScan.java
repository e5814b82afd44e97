package tarn.store.columnar.scan;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Objects;
import tarn.api.data.Block;
import tarn.api.data.BlockSink;
import tarn.api.data.ColumnType;
import tarn.api.query.Aggregate;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.query.GroupLimit;
import tarn.api.query.Op;
import tarn.columns.top.PartialGroupLimiter;
import tarn.columns.vector.VectorOps;
import tarn.store.columnar.chunk.Chunk;
import tarn.store.columnar.metadata.ColumnRange;

/**
 * Runs a select that wants the first rows of each group. For the latest or earliest row of each, a first pass finds
 * those rows' times, mostly from summaries, and only the rows around these times are read.
 */
final class GroupLimitScan {
    /** With fewer chunks than this, the first pass costs as much as reading them all. */
    private static final int MIN_CHUNKS_FOR_PRUNING = 4;

    private final TableScan scan;
    private final Fragment fragment;
    private final Fragment.Select select;
    private final GroupLimit top;

    /** For each chunk of which only a part is read, the fragment with a range of times added. */
    private final Map<Chunk, Fragment> narrowed = new IdentityHashMap<>();

    GroupLimitScan(TableScan scan, Fragment fragment, GroupLimit top) {
        this.scan = scan;
        this.fragment = fragment;
        this.top = top;
        select = (Fragment.Select) fragment.shape();
    }

    void run(List<Chunk> candidates, BlockSink sink) {
        List<Chunk> chunks = bestFirst(candidates);
        ChunkSelector whole = new ChunkSelector(fragment.filter(), select, null);
        ChunkReadAhead.ChunkTask task = (index, chunk, maxBytes) -> {
            Fragment part = narrowed.get(chunks.get(index));
            return (part == null ? whole : new ChunkSelector(part.filter(), select, null))
                    .select(chunk, Long.MAX_VALUE, maxBytes);
        };
        try (PartialGroupLimiter limiter = new PartialGroupLimiter(top, select.outputs(), sink);
                ChunkReadAhead blocks = new ChunkReadAhead(scan, chunks, false, task)) {
            for (int index = 0; index < chunks.size(); index++) {
                Block block = blocks.next();
                if (block != null && !limiter.accept(block)) {
                    return;
                }
            }
            limiter.flush(sink);
        }
    }

    /** The chunks to read. Once the best rows have been seen, the others are dropped at little cost. */
    private List<Chunk> bestFirst(List<Chunk> chunks) {
        LeadingSortKey key = LeadingSortKey.of(new Fragment.Select(select.outputs(), top.order(), Fragment.Select.ALL));
        if (key == null) {
            return chunks;
        }
        List<Chunk> wanted = top.limit() == 1 ? prune(chunks, key.column()) : chunks;
        return LeadingSortKey.items(key.rank(wanted, chunk -> chunk.knownRange(key.column())));
    }

    private List<Chunk> prune(List<Chunk> chunks, Expr.Ref time) {
        List<Chunk> bounded = new ArrayList<>();
        List<Chunk> kept = new ArrayList<>();
        for (Chunk chunk : chunks) {
            ColumnRange range = chunk.knownRange(time);
            (range.min() instanceof Long && range.max() instanceof Long && !range.mayBeNull() ? bounded : kept)
                    .add(chunk);
        }
        if (bounded.size() < MIN_CHUNKS_FOR_PRUNING || time.type() == ColumnType.FLOAT) {
            return chunks;
        }
        LongSummaryStatistics[] wantedTimes = findWantedTimes(bounded, time);
        for (int i = 0; i < wantedTimes.length; i++) {
            if (wantedTimes[i].getCount() > 0) {
                kept.add(bounded.get(i));
                narrowed.put(
                        bounded.get(i),
                        fragment.and(Expr.test(
                                        Op.GREATER_OR_EQUAL,
                                        time,
                                        new Expr.Literal(time.type(), wantedTimes[i].getMin())))
                                .and(Expr.test(
                                        Op.LESS_OR_EQUAL,
                                        time,
                                        new Expr.Literal(time.type(), wantedTimes[i].getMax()))));
            }
        }
        return kept;
    }

    /** For each chunk, the groups' extreme times that lie in its range. Partial groups only add a few needless ones. */
    private LongSummaryStatistics[] findWantedTimes(List<Chunk> chunks, Expr.Ref time) {
        Aggregate.Kind extreme = top.order().get(0).descending() ? Aggregate.Kind.MAX : Aggregate.Kind.MIN;
        Fragment.Group extremes = new Fragment.Group(
                top.keys().stream().map(select.outputs()::get).toList(), List.of(new Aggregate(extreme, time, null)));
        LongSummaryStatistics[] wanted = new LongSummaryStatistics[chunks.size()];
        Arrays.setAll(wanted, chunk -> new LongSummaryStatistics());
        new AggregateScan(scan.unreportedScan(), fragment.filter(), extremes, partials -> {
                    long[] times = Arrays.copyOf(
                            VectorOps.longs(partials.vectors().get(top.keys().size())), partials.rows());
                    Arrays.sort(times);
                    for (int i = 0; i < wanted.length; i++) {
                        addEndsWithin(chunks.get(i).knownRange(time), times, wanted[i]);
                    }
                    return true;
                })
                .run(chunks);
        return wanted;
    }

    private static void addEndsWithin(ColumnRange range, long[] times, LongSummaryStatistics found) {
        int first = Arrays.binarySearch(times, (Long) Objects.requireNonNull(range.min()));
        int last = Arrays.binarySearch(times, (Long) Objects.requireNonNull(range.max()));
        first = first >= 0 ? first : -first - 1;
        last = last >= 0 ? last : -last - 2;
        if (first <= last) {
            found.accept(times[first]);
            found.accept(times[last]);
        }
    }
}
