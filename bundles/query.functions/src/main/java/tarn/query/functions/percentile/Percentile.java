package tarn.query.functions.percentile;

import org.jspecify.annotations.Nullable;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.columns.vector.ScalarValues;
import tarn.columns.vector.VectorBuilder;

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

    /** Finds the sort keys of a rank, and of the same or the next one. */
    interface RankedKeys {
        long[] keysAt(long lowRank, long highRank);
    }

    /** The keys on either side of its place; none if there are no keys. */
    long[] nearestKeys(long count, RankedKeys ranked) {
        double position = position(count);
        return count == 0 ? new long[0] : ranked.keysAt((long) Math.floor(position), (long) Math.ceil(position));
    }

    /** Adds its value for some keys to a result. */
    void addValue(long count, RankedKeys ranked, VectorBuilder result) {
        if (count == 0) {
            result.addNull();
            return;
        }
        double position = position(count);
        long[] keys = nearestKeys(count, ranked);
        double share = position - Math.floor(position);
        if (share == 0 || keys[0] == keys[1]) {
            result.addSortKey(keys[0]);
            return;
        }
        double low = ScalarValues.fromSortKey(keys[0]);
        double high = ScalarValues.fromSortKey(keys[1]);
        result.addDouble(Double.isFinite(high - low) ? low + share * (high - low) : low * (1 - share) + high * share);
    }
}
