package tarn.store.columnar.scan;

import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Block;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.query.Op;
import tarn.columns.vector.BlockOps;
import tarn.columns.vector.VectorOps;
import tarn.store.columnar.chunk.Chunk;
import tarn.store.columnar.metadata.ColumnRange;

/**
 * The times of each group's latest or earliest row, and the chunks in whose ranges they lie. It may hold a few other
 * times too, and so needs no more memory for more groups.
 */
final class ExtremeTimes {
    /** With fewer chunks than this, finding the times costs as much as reading them all. */
    private static final int MIN_CHUNKS = 4;

    private static final int MIN_HASH_BITS = 12;
    private static final int MAX_HASH_BITS = 23;
    private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;

    private final Expr.Ref column;
    private final IdentityHashMap<Chunk, ChunkTimes> byChunk = new IdentityHashMap<>();
    private final int hashShift;
    private final long[] hashes;

    /** The times that lie in one chunk's range. */
    private static final class ChunkTimes {
        private long count;
        private long min = Long.MAX_VALUE;
        private long max = Long.MIN_VALUE;
    }

    private ExtremeTimes(List<Chunk> chunks, Expr.Ref column) {
        this.column = column;
        chunks.forEach(chunk -> byChunk.put(chunk, new ChunkTimes()));
        long rows = chunks.stream().mapToLong(Chunk::rows).sum();
        int bits = Math.max(MIN_HASH_BITS, Math.min(MAX_HASH_BITS, Long.SIZE - Long.numberOfLeadingZeros(rows)));
        hashShift = Long.SIZE - bits;
        hashes = new long[(1 << bits) / Long.SIZE];
    }

    /**
     * Finds the times, mostly from summaries, in the chunks that have no row without one. Null if those are too few.
     *
     * @param extremes the groups, each with the MIN or the MAX of the column or both
     */
    static @Nullable ExtremeTimes find(
            TableScan scan, @Nullable Expr filter, Fragment.Group extremes, Expr.Ref column, List<Chunk> chunks) {
        List<Chunk> bounded =
                chunks.stream().filter(chunk -> isBounded(chunk, column)).toList();
        if (bounded.size() < MIN_CHUNKS) {
            return null;
        }
        ExtremeTimes found = new ExtremeTimes(bounded, column);
        new AggregateScan(scan.unreportedScan(), filter, extremes, partials -> {
                    partials.vectors()
                            .subList(extremes.keys().size(), partials.vectors().size())
                            .forEach(times -> found.add(times, partials.rows()));
                    return true;
                })
                .run(bounded);
        return found;
    }

    /** Leaves out the covered chunks that hold none of the times. */
    List<Chunk> prune(List<Chunk> chunks) {
        return chunks.stream()
                .filter(chunk -> !covers(chunk) || countIn(chunk) > 0)
                .toList();
    }

    private static boolean isBounded(Chunk chunk, Expr.Ref column) {
        ColumnRange range = chunk.knownRange(column);
        return column.type() != ColumnType.FLOAT
                && range.min() instanceof Long
                && range.max() instanceof Long
                && !range.mayBeNull();
    }

    private void add(Vector extremes, int rows) {
        long[] times = Arrays.copyOf(VectorOps.longs(extremes), rows);
        Arrays.sort(times);
        for (long time : times) {
            hashes[hash(time) / Long.SIZE] |= 1L << hash(time);
        }
        byChunk.forEach((chunk, found) -> {
            ColumnRange range = chunk.knownRange(column);
            int first = Arrays.binarySearch(times, (Long) Objects.requireNonNull(range.min()));
            int last = Arrays.binarySearch(times, (Long) Objects.requireNonNull(range.max()));
            first = first >= 0 ? first : -first - 1;
            last = last >= 0 ? last : -last - 2;
            if (first <= last) {
                found.count += last - first + 1;
                found.min = Math.min(found.min, times[first]);
                found.max = Math.max(found.max, times[last]);
            }
        });
    }

    boolean covers(Chunk chunk) {
        return byChunk.containsKey(chunk);
    }

    /** About how many of the times lie in a covered chunk's range; 0 only if none does. */
    long countIn(Chunk chunk) {
        return timesOf(chunk).count;
    }

    /** The fragment for only the stretch of a covered chunk that holds the times. */
    Fragment narrow(Fragment fragment, Chunk chunk) {
        ChunkTimes found = timesOf(chunk);
        return fragment.and(Expr.test(Op.GREATER_OR_EQUAL, column, new Expr.Literal(column.type(), found.min)))
                .and(Expr.test(Op.LESS_OR_EQUAL, column, new Expr.Literal(column.type(), found.max)));
    }

    /** The rows of a covered chunk that may have one of the times, which are in the column at a position. */
    Block filter(Block block, int position) {
        long[] times = VectorOps.longs(block.vectors().get(position));
        int[] kept = new int[block.rows()];
        int count = 0;
        for (int row = 0; row < kept.length; row++) {
            int hash = hash(times[row]);
            kept[count] = row;
            count += (int) (hashes[hash / Long.SIZE] >>> hash) & 1;
        }
        return BlockOps.dropUnusedTexts(BlockOps.take(block, kept, count));
    }

    private ChunkTimes timesOf(Chunk chunk) {
        return Objects.requireNonNull(byChunk.get(chunk));
    }

    private int hash(long time) {
        return (int) ((time * GOLDEN_RATIO) >>> hashShift);
    }
}
