package tarn.query.functions.percentile;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import tarn.api.data.ColumnType;
import tarn.api.data.Rows;
import tarn.api.data.Vector;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.columns.vector.ScalarValues;
import tarn.columns.vector.VectorBuilder;
import tarn.columns.vector.VectorOps;

/**
 * Which percentile is asked for.
 *
 * @param continuous whether it lies between two values, in proportion, rather than being one of them
 */
record Percentile(double fraction, boolean descending, boolean continuous) {
    static Percentile of(@Nullable Object fraction, boolean descending, boolean continuous) {
        if (!(fraction instanceof Number number) || number.doubleValue() < 0 || number.doubleValue() > 1) {
            throw new TarnException(
                    ErrorCode.SQL_FAILURE,
                    "A percentile is a fraction from 0 to 1, such as 0.95, not " + fraction + ".");
        }
        return new Percentile(number.doubleValue(), descending, continuous);
    }

    /** Its place among some values in rising order, counted from 0. A fraction lies between two of them. */
    double position(long count) {
        double place =
                continuous ? fraction * (double) (count - 1) : Math.max(0, Math.ceil(fraction * (double) count) - 1);
        return descending ? (double) (count - 1) - place : place;
    }

    /** Adds its value to a result, given the sort keys of the two values that its position lies between. */
    static void addValue(double position, long lowKey, long highKey, VectorBuilder result) {
        double share = position - Math.floor(position);
        if (share == 0 || lowKey == highKey) {
            result.addSortKey(lowKey);
            return;
        }
        double low = ScalarValues.fromSortKey(lowKey);
        double high = ScalarValues.fromSortKey(highKey);
        result.addDouble(Double.isFinite(high - low) ? low + share * (high - low) : low * (1 - share) + high * share);
    }

    /** The same for the one group of some sorted states, each a value and how often it occurs. */
    Vector ofSorted(Rows states, ColumnType type) {
        long[] count = {0};
        states.forEach(block ->
                count[0] += Arrays.stream(VectorOps.longs(block.vectors().get(1)), 0, block.rows())
                        .sum());
        VectorBuilder result = new VectorBuilder(type, 1);
        double position = position(count[0]);
        Vector low = valueAt((long) Math.floor(position), states, type);
        if (!continuous || low.isNull(0)) {
            return low;
        }
        Vector high = valueAt((long) Math.ceil(position), states, type);
        addValue(position, VectorOps.sortKey(low, 0), VectorOps.sortKey(high, 0), result);
        return result.build();
    }

    private static Vector valueAt(long rank, Rows states, ColumnType type) {
        Vector[] found = {Vector.ofNulls(type, 1)};
        long[] before = {0};
        states.forEach(block -> {
            long[] counts = VectorOps.longs(block.vectors().get(1));
            for (int row = 0; row < block.rows() && before[0] <= rank; row++) {
                before[0] += counts[row];
                if (before[0] > rank) {
                    found[0] = VectorOps.slice(block.vectors().get(0), row, row + 1);
                }
            }
        });
        return found[0];
    }
}
