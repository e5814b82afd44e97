package tarn.query.engine.join;

import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Block;
import tarn.api.query.Expr;
import tarn.columns.filter.RowFilter;
import tarn.columns.hash.KeyLookup;
import tarn.columns.vector.RowSelection;
import tarn.query.engine.join.side.JoinBlocks;

/** Finds the right rows that a left row may match: those with its keys, and within its range if the join has one. */
final class JoinIndex {
    private static final int BYTES_PER_ROW = 16;

    private final List<Expr> leftKeys;
    private final @Nullable Expr leftFilter;
    private final KeyLookup keys;
    private final @Nullable IntervalIndex intervals;

    /** Empty if the join has no range, or if it is left to the residual condition. */
    private final List<IndexedBound> bounds;

    /** The row of each key id plus one, or -1; null if a key has several rows. */
    private final int @Nullable [] onlyRows;

    private final boolean idsAreRows;

    /** The rows by key, unless there are {@link #onlyRows}. */
    private int[] order = {};

    /** Where the rows of each key id plus one begin in {@link #order}. The id -1 has none. */
    private int[] starts = {};

    JoinIndex(JoinCriteria criteria, Block rows) {
        leftKeys = criteria.leftKeys();
        leftFilter = criteria.leftFilter();
        keys = new KeyLookup(
                JoinBlocks.evaluate(criteria.rightKeys(), rows),
                rows.rows(),
                key -> criteria.keys().get(key).nullsMatch());
        int[] ids = keys.rowIds();
        int[] rowOfId = findOnlyRows(ids);
        boolean unique = rowOfId != null;
        // A function can fail, so where each key has one row it is given only the rows that have a match.
        boolean indexesBounds = !unique || criteria.bounds().stream().noneMatch(JoinComparison::callsFunction);
        IndexedBound low = indexesBounds ? index(criteria.low(), rows, ids) : null;
        IndexedBound high = indexesBounds ? index(criteria.high(), rows, ids) : null;
        bounds = Stream.of(low, high).filter(Objects::nonNull).toList();
        onlyRows = unique && !bounds.isEmpty() ? findOnlyRows(ids) : rowOfId;
        idsAreRows = keys.size() == ids.length && JoinBlocks.isIdentity(ids, ids.length);
        if (!unique) {
            groupByKey(ids, bounds.isEmpty() ? null : IntervalIndex.sortRows(bounds.get(0), ids.length));
        }
        intervals = unique || bounds.isEmpty() ? null : new IntervalIndex(low, high, order, starts);
    }

    private static @Nullable IndexedBound index(@Nullable JoinComparison bound, Block rows, int[] ids) {
        return bound == null ? null : new IndexedBound(bound, rows, ids);
    }

    /** A high estimate of the heap that an index takes for each row. */
    static long bytesPerRow(JoinCriteria criteria) {
        return BYTES_PER_ROW
                + (long) criteria.keys().size() * KeyLookup.BYTES_PER_KEY
                + (criteria.hasRange() ? IntervalIndex.BYTES_PER_ROW : 0);
    }

    boolean testsBounds() {
        return !bounds.isEmpty();
    }

    private int @Nullable [] findOnlyRows(int[] ids) {
        int[] rows = new int[keys.size() + 1];
        Arrays.fill(rows, -1);
        for (int row = 0; row < ids.length; row++) {
            if (ids[row] >= 0) {
                if (rows[ids[row] + 1] >= 0) {
                    return null;
                }
                rows[ids[row] + 1] = row;
            }
        }
        return rows;
    }

    /** A counting sort, which keeps the rows of a key in the given order, or else in their own. */
    private void groupByKey(int[] ids, int @Nullable [] sorted) {
        starts = new int[keys.size() + 2];
        for (int id : ids) {
            starts[id + 1] += id < 0 ? 0 : 1;
        }
        for (int i = 1; i < starts.length; i++) {
            starts[i] += starts[i - 1];
        }
        order = new int[starts[starts.length - 1]];
        for (int i = ids.length - 1; i >= 0; i--) {
            int row = sorted == null ? i : sorted[i];
            if (ids[row] >= 0) {
                order[--starts[ids[row] + 1]] = row;
            }
        }
    }

    /** Thread-safe. */
    JoinCandidates candidatesOf(Block left) {
        int[] ids = findKeys(left);
        int[] rowOfId = onlyRows;
        if (rowOfId != null) {
            for (int row = 0; !idsAreRows && row < ids.length; row++) {
                ids[row] = rowOfId[ids[row] + 1];
            }
            bounds.forEach(bound -> bound.dropFailing(left, ids));
            return new JoinCandidates.AtMostOne(ids);
        }
        int[] from = ids;
        int[] to = new int[ids.length];
        boolean oneKey = leftKeys.isEmpty() && leftFilter == null;
        if (oneKey) {
            Arrays.fill(to, order.length);
        }
        for (int row = 0; !oneKey && row < to.length; row++) {
            to[row] = starts[ids[row] + 2];
            from[row] = starts[ids[row] + 1];
        }
        long[] minHighs = intervals == null ? new long[0] : intervals.narrow(left, from, to);
        return new CandidateRanges(order, from, to, intervals, minHighs).simplify();
    }

    private int[] findKeys(Block left) {
        int[] ids = keys.find(JoinBlocks.evaluate(leftKeys, left), left.rows());
        if (leftFilter == null) {
            return ids;
        }
        RowSelection passed = new RowFilter(leftFilter).select(left);
        int[] rows = passed.rows();
        int[] kept = new int[ids.length];
        Arrays.fill(kept, -1);
        for (int i = 0; i < passed.count(); i++) {
            kept[rows[i]] = ids[rows[i]];
        }
        return kept;
    }
}
