package tarn.store.columnar.metadata;

import org.jspecify.annotations.Nullable;
import tarn.api.data.Vector;
import tarn.columns.vector.TextOrder;

/**
 * What is known about a column's values in one chunk without reading them.
 *
 * @param min boxed as by {@link Vector#get}; null, like {@code max}, if it is not known
 */
public record ColumnRange(@Nullable Object min, @Nullable Object max, boolean mayBeNull, boolean mayHaveValue) {
    public static final ColumnRange UNKNOWN = new ColumnRange(null, null, true, true);
    public static final ColumnRange ALL_NULL = new ColumnRange(null, null, true, false);

    public static ColumnRange of(Vector.Longs vector, int rows) {
        long[] values = vector.values();
        long min = Long.MAX_VALUE;
        long max = Long.MIN_VALUE;
        boolean nulls = false;
        for (int row = 0; row < rows; row++) {
            if (vector.isNull(row)) {
                nulls = true;
            } else {
                min = Math.min(min, values[row]);
                max = Math.max(max, values[row]);
            }
        }
        return min > max ? ALL_NULL : new ColumnRange(min, max, nulls, true);
    }

    /** A range that contains both. It is unknown unless both have integer bounds. */
    public ColumnRange union(ColumnRange other) {
        return min instanceof Long low
                        && max instanceof Long high
                        && other.min instanceof Long otherLow
                        && other.max instanceof Long otherHigh
                ? new ColumnRange(
                        Math.min(low, otherLow), Math.max(high, otherHigh), mayBeNull || other.mayBeNull, true)
                : UNKNOWN;
    }

    /** Whether every row has the same value. */
    public boolean isConstant() {
        return !mayBeNull && min != null && min.equals(max);
    }

    /** Whether the bounds are the least and greatest values in SQL's order. Those of text go by code point. */
    public boolean isInSqlOrder() {
        return !(min instanceof String low && max instanceof String high)
                || low.equals(high)
                || TextOrder.hasOnlyWordsBetween(low, high);
    }
}
