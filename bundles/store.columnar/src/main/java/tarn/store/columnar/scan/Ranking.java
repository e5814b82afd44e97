package tarn.store.columnar.scan;

import java.util.Arrays;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Vector;
import tarn.api.query.Sort;
import tarn.columns.compute.Bands;
import tarn.columns.compute.Selection;
import tarn.store.columnar.chunk.Range;

/**
 * Ranks rows by the first sort key, higher first, and tracks the rank that a row needs to be within the limit. Ranks are
 * doubles, so large integers may tie. Ties are always kept, which leaves the exact order to the sorter.
 */
final class Ranking {
    /** Past this limit few rows would be spared, and the ranks would take memory of their own. */
    private static final long MOST_TRACKED = 100_000;

    private final boolean descending;
    private final double nullRank;
    private final long limit;
    private final PriorityQueue<Double> leaders = new PriorityQueue<>();
    private volatile double needed = Double.NEGATIVE_INFINITY;

    Ranking(Sort sort, long limit) {
        this.descending = sort.descending();
        this.nullRank = sort.nullsFirst() ? Double.POSITIVE_INFINITY : Double.NEGATIVE_INFINITY;
        this.limit = limit;
    }

    boolean narrows() {
        return limit <= MOST_TRACKED;
    }

    /** The rank below which a row cannot be in the result, given the rows seen so far. */
    double needed() {
        return needed;
    }

    double best(Range range) {
        double best = rank(range, descending ? range.greatest() : range.least(), Double.POSITIVE_INFINITY);
        return range.mayBeNull() ? Math.max(best, nullRank) : best;
    }

    double worst(Range range) {
        double worst = rank(range, descending ? range.least() : range.greatest(), Double.NEGATIVE_INFINITY);
        return range.mayBeNull() ? Math.min(worst, nullRank) : worst;
    }

    /** Ranks the selected rows, and returns in ascending order those that may be in the result. */
    int[] narrow(Vector keys, @Nullable Bands bands, Selection selection) {
        int count = selection.count();
        int[] rows = selection.whole() ? null : selection.rows();
        long[] plain =
                rows == null && keys.nulls() == null && keys instanceof Vector.Longs longs ? longs.values() : null;
        int[] kept = new int[16];
        int found = 0;
        double least = needed;
        // Rows tend to arrive in ascending order, so the best of them are met first this way.
        int step = descending ? -1 : 1;
        for (int at = descending ? count - 1 : 0; at >= 0 && at < count; at += step) {
            at = plain == null ? at : skipWorse(plain, bands, at, count, least);
            int row = rows == null ? at : rows[at];
            double rank = rank(keys, row);
            if (rank >= least) {
                kept = found < kept.length ? kept : Arrays.copyOf(kept, 2 * found);
                kept[found++] = row;
                least = rank > least ? enter(rank) : least;
            }
        }
        int left = 0;
        for (int i = 0; i < found; i++) {
            kept[left] = kept[i];
            left += rank(keys, kept[i]) >= least ? 1 : 0;
        }
        Arrays.sort(kept, 0, left);
        return Arrays.copyOf(kept, left);
    }

    /** The next row that ranks high enough, or else the last one. Nearly all rows are passed over here. */
    private int skipWorse(long[] keys, @Nullable Bands bands, int from, int count, double least) {
        int row = from;
        if (descending) {
            while (row > 0 && (double) keys[row] < least) {
                row -= bands != null && (double) bands.greatestNear(row) < least ? row % Bands.ROWS + 1 : 1;
            }
            return Math.max(row, 0);
        }
        while (row < count - 1 && (double) keys[row] > -least) {
            row += bands != null && (double) bands.leastNear(row) > -least ? Bands.ROWS - row % Bands.ROWS : 1;
        }
        return Math.min(row, count - 1);
    }

    private synchronized double enter(double rank) {
        leaders.add(rank);
        if (leaders.size() > limit) {
            leaders.remove();
        }
        if (leaders.size() == limit) {
            needed = leaders.element();
        }
        return needed;
    }

    private double rank(Vector keys, int row) {
        if (keys.isNull(row)) {
            return nullRank;
        }
        double value = keys instanceof Vector.Longs longs
                ? (double) longs.values()[row]
                : ((Vector.Doubles) keys).values()[row];
        return descending ? value : -value;
    }

    private double rank(Range range, @Nullable Object bound, double unknown) {
        if (bound instanceof Number number) {
            return descending ? number.doubleValue() : -number.doubleValue();
        }
        return range.mayHaveValue() ? unknown : nullRank;
    }
}
