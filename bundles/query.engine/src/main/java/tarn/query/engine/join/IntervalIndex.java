package tarn.query.engine.join;

import java.util.List;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Block;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.query.Sort;
import tarn.columns.sort.BlockSorter;
import tarn.columns.vector.BlockOps;
import tarn.columns.vector.VectorGatherer;
import tarn.columns.vector.VectorOps;

/**
 * Finds, among the right rows of one key, those whose low value is at most one left value and whose high value is at
 * least another. The rows are sorted by their low value, so a search finds the last. A tree of the greatest high values
 * then skips the rows that end too early. If the two values are one, this is a plain search for a range.
 */
final class IntervalIndex {
    static final int BYTES_PER_ROW = 72;

    private final @Nullable IndexedBound low;
    private final @Nullable IndexedBound high;
    private final long[] lows;

    /** The greatest high value from the first row of the key up to each position. */
    private final long[] reaches;

    /** A binary tree of maxima. The children of n are 2n and 2n + 1, and the second half holds the high values. */
    private final long[] highs;

    /**
     * By the first position of a key, where its last searches ended. Readings in time order end there again. These are
     * only guesses, so threads may share them.
     */
    private final int[] lastEnds;

    private final int[] lastStarts;

    /** @param order the rows by key and then as by {@link #sortRows} */
    IntervalIndex(@Nullable IndexedBound low, @Nullable IndexedBound high, int[] order, int[] keyStarts) {
        this.low = low;
        this.high = high;
        int count = order.length;
        lows = rightValues(low, order);
        reaches = rightValues(high, order);
        int leaves = Integer.highestOneBit(Math.max(1, count * 2 - 1));
        highs = new long[2 * leaves];
        System.arraycopy(reaches, 0, highs, leaves, count);
        for (int node = leaves - 1; node > 0; node--) {
            highs[node] = Math.max(highs[2 * node], highs[2 * node + 1]);
        }
        for (int key = 0; key + 1 < keyStarts.length; key++) {
            for (int position = keyStarts[key] + 1; position < keyStarts[key + 1]; position++) {
                reaches[position] = Math.max(reaches[position], reaches[position - 1]);
            }
        }
        lastEnds = new int[count];
        lastStarts = new int[count];
    }

    /** The numbers of the rows in the order that the index needs, which is that of its first bound. */
    static int[] sortRows(IndexedBound first, int rows) {
        Vector keys = new Vector.Longs(ColumnType.INT, first.rightKeys(), null);
        return BlockSorter.sortedRowNumbers(BlockOps.of(rows, List.of(keys)), List.of(new Sort(0, false, true)));
    }

    private static long[] rightValues(@Nullable IndexedBound bound, int[] order) {
        long[] values = new long[order.length];
        return bound == null ? values : VectorGatherer.gather(bound.rightKeys(), order, order.length, values);
    }

    /**
     * Narrows each left row's range of positions from all those of its key. The first position that remains is a match.
     * Returns for each row the least high value that a match has.
     */
    long[] narrow(Block left, int[] from, int[] to) {
        long[] maxLows = leftValues(low, left, from, to);
        long[] minHighs = leftValues(high, left, from, to);
        int row = 0;
        while (row < from.length) {
            row = from[row] < to[row] ? narrowRun(row, from, to, maxLows, minHighs) : row + 1;
        }
        return minHighs;
    }

    /** Narrows one row's range, and those of the following rows that get the same one. Returns the row after them. */
    private int narrowRun(int firstRow, int[] from, int[] to, long[] maxLows, long[] minHighs) {
        int first = from[firstRow];
        int last = to[firstRow];
        int end = firstAbove(lows, first, last, maxLows[firstRow], lastEnds[first]);
        int start = minHighs[firstRow] == Long.MIN_VALUE
                ? first
                : firstAbove(reaches, first, last, minHighs[firstRow] - 1, lastStarts[first]);
        lastEnds[first] = end;
        lastStarts[first] = start;
        long leastLow = end == first ? Long.MIN_VALUE : lows[end - 1];
        long greatestLow = end == last ? Long.MAX_VALUE : lows[end] - 1;
        long leastHigh = start == first ? Long.MIN_VALUE : reaches[start - 1] + 1;
        long greatestHigh = start == last ? Long.MAX_VALUE : reaches[start];
        int stop = Math.max(start, end);
        int row = firstRow;
        do {
            from[row] = start;
            to[row++] = stop;
        } while (row < from.length
                && from[row] == first
                && to[row] == last
                && maxLows[row] >= leastLow
                && maxLows[row] <= greatestLow
                && minHighs[row] >= leastHigh
                && minHighs[row] <= greatestHigh);
        return row;
    }

    /** The left values' sort keys. It empties the range of each row whose value is null. */
    private static long[] leftValues(@Nullable IndexedBound bound, Block left, int[] from, int[] to) {
        if (bound == null) {
            return new long[left.rows()];
        }
        Vector vector = bound.leftValues(left);
        long[] values = VectorOps.sortKeys(vector, left.rows());
        boolean[] nulls = vector.nulls();
        for (int row = 0; nulls != null && row < from.length; row++) {
            to[row] = nulls[row] ? from[row] : to[row];
        }
        return values;
    }

    /** The first position in a sorted range whose value is above a limit, or the range's end. */
    private static int firstAbove(long[] sorted, int from, int to, long limit, int guess) {
        int low = from;
        int high = to;
        if (guess >= from && (guess == from || sorted[guess - 1] <= limit)) {
            if (guess == to || sorted[guess] > limit) {
                return guess;
            }
            low = guess + 1;
            if (low == to || sorted[low] > limit) {
                return low;
            }
        }
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (sorted[middle] > limit) {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        return low;
    }

    /** The first position in a range whose high value is at least a limit, or the range's end. */
    int nextReaching(int from, int to, long limit) {
        if (from >= to) {
            return to;
        }
        int leaves = highs.length / 2;
        int node = leaves + from;
        while (highs[node] < limit) {
            // Go to the largest subtree that begins just after this one.
            node = (node + 1) >>> Integer.numberOfTrailingZeros(node + 1);
            if (node == 1) {
                return to;
            }
        }
        while (node < leaves) {
            node = highs[2 * node] >= limit ? 2 * node : 2 * node + 1;
        }
        return Math.min(to, node - leaves);
    }
}
