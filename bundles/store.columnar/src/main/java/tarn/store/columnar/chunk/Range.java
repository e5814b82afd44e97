package tarn.store.columnar.chunk;

import org.jspecify.annotations.Nullable;
import tarn.api.data.Vector;

/**
 * What is known of a column's values in one chunk without reading them.
 *
 * @param least boxed as by {@link Vector#get}; null, like {@code greatest}, if it is not known
 */
public record Range(@Nullable Object least, @Nullable Object greatest, boolean mayBeNull, boolean mayHaveValue) {
    public static final Range UNKNOWN = new Range(null, null, true, true);
    public static final Range ALL_NULL = new Range(null, null, true, false);

    static Range of(Vector.Longs vector, int rows) {
        long[] values = vector.values();
        long least = Long.MAX_VALUE;
        long greatest = Long.MIN_VALUE;
        boolean nulls = false;
        for (int row = 0; row < rows; row++) {
            if (vector.isNull(row)) {
                nulls = true;
            } else {
                least = Math.min(least, values[row]);
                greatest = Math.max(greatest, values[row]);
            }
        }
        return least > greatest ? ALL_NULL : new Range(least, greatest, nulls, true);
    }

    /** A range that holds two others. It has bounds only if both have whole numbers for theirs. */
    Range plus(Range other) {
        return least instanceof Long low
                        && greatest instanceof Long high
                        && other.least instanceof Long otherLow
                        && other.greatest instanceof Long otherHigh
                ? new Range(Math.min(low, otherLow), Math.max(high, otherHigh), mayBeNull || other.mayBeNull, true)
                : UNKNOWN;
    }

    /** Whether every row has the same value. */
    public boolean constant() {
        return !mayBeNull && least != null && least.equals(greatest);
    }
}
