package tarn.store.columnar.scan;

import java.util.List;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Block;
import tarn.api.data.BlockSink;
import tarn.api.query.Aggregate;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.query.GroupLimit;
import tarn.columns.top.PartialGroupLimiter;
import tarn.store.columnar.chunk.Chunk;
import tarn.store.columnar.chunk.ChunkReader;

/**
 * Runs a select that wants the first rows of each group. For the latest or earliest row of each, a first pass finds
 * those rows' times, mostly from summaries, and only the rows with these times are read.
 */
final class GroupLimitScan {
    private static final int MIN_ROWS_TO_PASS_UNGROUPED = 1_024;

    private final TableScan scan;
    private final Fragment fragment;
    private final Fragment.Select select;
    private final GroupLimit top;
    private final ChunkSelector wholeChunks;
    private @Nullable ExtremeTimes times;

    GroupLimitScan(TableScan scan, Fragment fragment, GroupLimit top) {
        this.scan = scan;
        this.fragment = fragment;
        this.top = top;
        select = (Fragment.Select) fragment.shape();
        wholeChunks = new ChunkSelector(fragment.filter(), select, null);
    }

    void run(List<Chunk> candidates, BlockSink sink) {
        List<Chunk> chunks = bestFirst(candidates);
        try (PartialGroupLimiter limiter = new PartialGroupLimiter(top, select.outputs(), sink);
                ChunkReadAhead blocks =
                        new ChunkReadAhead(scan, chunks, false, (index, chunk, maxBytes) -> read(chunk, maxBytes))) {
            for (Chunk chunk : chunks) {
                Block block = blocks.next();
                if (block != null && !(isWorthGrouping(block, chunk) ? limiter : sink).accept(block)) {
                    return;
                }
            }
            limiter.flush(sink);
        }
    }

    private ChunkSelector.ChunkResult read(ChunkReader reader, long maxBytes) {
        ExtremeTimes wanted = times;
        if (wanted == null || !wanted.covers(reader.chunk())) {
            return wholeChunks.select(reader, Long.MAX_VALUE, maxBytes);
        }
        return new ChunkSelector(wanted.narrow(fragment, reader.chunk()).filter(), select, null)
                .select(reader, Long.MAX_VALUE, maxBytes)
                .map(block -> wanted.filter(block, top.order().get(0).column()));
    }

    /** Not if there are many rows and nearly all are some group's first. The query node groups them anyway. */
    private boolean isWorthGrouping(Block block, Chunk chunk) {
        return times == null
                || !times.covers(chunk)
                || block.rows() < MIN_ROWS_TO_PASS_UNGROUPED
                || block.rows() > 2 * times.countIn(chunk);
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
        Aggregate.Kind extreme = top.order().get(0).descending() ? Aggregate.Kind.MAX : Aggregate.Kind.MIN;
        Fragment.Group extremes = new Fragment.Group(
                top.keys().stream().map(select.outputs()::get).toList(), List.of(new Aggregate(extreme, time, null)));
        ExtremeTimes found = ExtremeTimes.find(scan, fragment.filter(), extremes, time, chunks);
        times = found;
        return found == null ? chunks : found.prune(chunks);
    }
}
