package tarn.query.engine.join;

import org.jspecify.annotations.Nullable;

/** Each left row's candidates as a range of positions in an index, from which pairs are taken a few at a time. */
final class CandidateRanges implements JoinCandidates {
    private final int[] rightRows;
    private final int[] from;
    private final int[] to;
    private final @Nullable IntervalIndex intervals;
    private final long[] minHighs;

    /** With intervals, only the positions that reach a row's least high value count. The first in a range does. */
    CandidateRanges(int[] rightRows, int[] from, int[] to, @Nullable IntervalIndex intervals, long[] minHighs) {
        this.rightRows = rightRows;
        this.from = from;
        this.to = to;
        this.intervals = intervals;
        this.minHighs = minHighs;
    }

    /** These candidates in the form that is quicker to join, if no row has two. */
    JoinCandidates simplify() {
        int widths = 0;
        for (int row = 0; row < from.length; row++) {
            widths |= to[row] - from[row];
        }
        return widths > 1 ? this : firstOfEach();
    }

    AtMostOne firstOfEach() {
        int[] first = new int[from.length];
        for (int row = 0; row < first.length; row++) {
            first[row] = from[row] < to[row] ? rightRows[from[row]] : -1;
        }
        return new AtMostOne(first);
    }

    /** At least the number of pairs that remain. */
    long pairCount() {
        long pairs = 0;
        for (int row = 0; row < from.length; row++) {
            pairs += to[row] - from[row];
        }
        return pairs;
    }

    boolean hasMore(int row) {
        return from[row] < to[row];
    }

    /** Moves a row's next candidates to the pairs: up to a limit, and as many as there is room for. */
    void take(int row, int limit, RowPairs pairs) {
        int count = pairs.count;
        int end = count + Math.min(limit, pairs.left.length - count);
        int position = from[row];
        while (count < end && position < to[row]) {
            pairs.left[count] = row;
            pairs.right[count++] = rightRows[position++];
            if (intervals != null) {
                position = intervals.nextReaching(position, to[row], minHighs[row]);
            }
        }
        from[row] = position;
        pairs.count = count;
    }
}
