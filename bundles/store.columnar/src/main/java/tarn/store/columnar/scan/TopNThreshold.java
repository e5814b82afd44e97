package tarn.store.columnar.scan;

import java.util.Arrays;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Vector;
import tarn.api.query.Sort;
import tarn.columns.filter.MinMaxIndex;
import tarn.columns.vector.RowSelection;
import tarn.store.columnar.metadata.ColumnRange;

/**
 * Tracks the rank that a row needs to be within the limit of an ordered select. A row's rank is its first sort key as a
 * double, signed so that higher ranks come first. Large integers may tie, so ties are always kept and the sorter
 * decides the exact order.
 */
final class TopNThreshold {
    /** With a higher limit few rows would be eliminated, and the ranks would take too much memory. */
    private static final long MAX_TRACKED_ROWS = 100_000;

    private final boolean descending;
    private final double nullRank;
    private final long limit;
    private final PriorityQueue<Double> topRanks = new PriorityQueue<>();
    private volatile double minRank = Double.NEGATIVE_INFINITY;

    TopNThreshold(Sort sort, long limit) {
        this.descending = sort.descending();
        this.nullRank = sort.nullsFirst() ? Double.POSITIVE_INFINITY : Double.NEGATIVE_INFINITY;
        this.limit = limit;
    }

    boolean isSelective() {
        return limit <= MAX_TRACKED_ROWS;
    }

    /** The rank below which a row cannot be in the result, given the rows seen so far. */
    double minRank() {
        return minRank;
    }

    double bestRank(ColumnRange range) {
        double best = rank(range, descending ? range.max() : range.min(), Double.POSITIVE_INFINITY);
        return range.mayBeNull() ? Math.max(best, nullRank) : best;
    }

    double worstRank(ColumnRange range) {
        double worst = rank(range, descending ? range.min() : range.max(), Double.NEGATIVE_INFINITY);
        return range.mayBeNull() ? Math.min(worst, nullRank) : worst;
    }

    /** Ranks the selected rows, and returns the numbers of those that may be in the result, in ascending order. */
    int[] selectCandidates(Vector keys, @Nullable MinMaxIndex minMaxIndex, RowSelection selection) {
        int count = selection.count();
        int[] rows = selection.isPrefix() ? null : selection.rows();
        long[] denseKeys =
                rows == null && keys.nulls() == null && keys instanceof Vector.Longs longs ? longs.values() : null;
        int[] kept = new int[16];
        int found = 0;
        double threshold = minRank;
        // Keys tend to ascend with the row number, so this direction meets the best rows first.
        int step = descending ? -1 : 1;
        for (int at = descending ? count - 1 : 0; at >= 0 && at < count; at += step) {
            at = denseKeys == null ? at : skipWorse(denseKeys, minMaxIndex, at, count, threshold);
            int row = rows == null ? at : rows[at];
            double rank = rank(keys, row);
            if (rank >= threshold) {
                kept = found < kept.length ? kept : Arrays.copyOf(kept, 2 * found);
                kept[found++] = row;
                threshold = rank > threshold ? offer(rank) : threshold;
            }
        }
        int remaining = 0;
        for (int i = 0; i < found; i++) {
            kept[remaining] = kept[i];
            remaining += rank(keys, kept[i]) >= threshold ? 1 : 0;
        }
        Arrays.sort(kept, 0, remaining);
        return Arrays.copyOf(kept, remaining);
    }

    /**
     * Returns the next row that reaches the threshold, or else the final row. Nearly all rows are skipped in this loop.
     */
    private int skipWorse(long[] keys, @Nullable MinMaxIndex minMaxIndex, int from, int count, double threshold) {
        int row = from;
        if (descending) {
            while (row > 0 && (double) keys[row] < threshold) {
                row -= minMaxIndex != null && (double) minMaxIndex.rangeMax(row) < threshold
                        ? row % MinMaxIndex.ROWS_PER_RANGE + 1
                        : 1;
            }
            return Math.max(row, 0);
        }
        while (row < count - 1 && (double) keys[row] > -threshold) {
            row += minMaxIndex != null && (double) minMaxIndex.rangeMin(row) > -threshold
                    ? MinMaxIndex.ROWS_PER_RANGE - row % MinMaxIndex.ROWS_PER_RANGE
                    : 1;
        }
        return Math.min(row, count - 1);
    }

    private synchronized double offer(double rank) {
        topRanks.add(rank);
        if (topRanks.size() > limit) {
            topRanks.remove();
        }
        if (topRanks.size() == limit) {
            minRank = topRanks.element();
        }
        return minRank;
    }

    double rank(Vector keys, int row) {
        if (keys.isNull(row)) {
            return nullRank;
        }
        double value = keys instanceof Vector.Longs longs
                ? (double) longs.values()[row]
                : ((Vector.Doubles) keys).values()[row];
        return descending ? value : -value;
    }

    private double rank(ColumnRange range, @Nullable Object bound, double unknown) {
        if (bound instanceof Number number) {
            return descending ? number.doubleValue() : -number.doubleValue();
        }
        return range.mayHaveValue() ? unknown : nullRank;
    }
}
