package tarn.columns.expression;

import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.columns.vector.RowSelection;
import tarn.columns.vector.ScalarValues;
import tarn.columns.vector.VectorOps;

/**
 * A comparison of a column with a constant, expressed as an inclusive range of
 * {@linkplain ScalarValues#sortKey sort keys}. A negated range matches all other keys. The filter loops have no
 * branches, because the processor cannot predict which rows pass.
 */
public record SortKeyRange(long low, long high, boolean negated) {
    private static final SortKeyRange EMPTY = new SortKeyRange(1, 0, false);

    /**
     * The range of a type's values whose comparison with a number or boolean has an outcome in an
     * {@linkplain VectorComparisons#outcomeMask outcome mask}.
     */
    public static SortKeyRange of(ColumnType type, int outcomeMask, Object constant) {
        Number number = constant instanceof Boolean bool ? (Number) (bool ? 1L : 0L) : (Number) constant;
        long low;
        long high;
        int nearestVersusConstant;
        if (type == ColumnType.FLOAT) {
            double nearest = number.doubleValue();
            low = ScalarValues.sortKey(nearest == 0 ? -0.0 : nearest);
            high = ScalarValues.equalityKey(nearest);
            nearestVersusConstant = number instanceof Double ? 0 : -ScalarValues.compare(number.longValue(), nearest);
        } else {
            low = high = number.longValue();
            nearestVersusConstant = number instanceof Double real ? ScalarValues.compare(low, real) : 0;
        }
        boolean below = VectorComparisons.matchBit(outcomeMask, -1) == 1;
        boolean nearest = VectorComparisons.matchBit(outcomeMask, nearestVersusConstant) == 1;
        boolean above = VectorComparisons.matchBit(outcomeMask, 1) == 1;
        if (below == above) {
            return nearest == below ? new SortKeyRange(1, 0, below) : new SortKeyRange(low, high, below);
        }
        if (below) {
            return nearest ? new SortKeyRange(Long.MIN_VALUE, high, false) : lessThan(low);
        }
        return nearest ? new SortKeyRange(low, Long.MAX_VALUE, false) : greaterThan(high);
    }

    private static SortKeyRange lessThan(long key) {
        return key == Long.MIN_VALUE ? EMPTY : new SortKeyRange(Long.MIN_VALUE, key - 1, false);
    }

    private static SortKeyRange greaterThan(long key) {
        return key == Long.MAX_VALUE ? EMPTY : new SortKeyRange(key + 1, Long.MAX_VALUE, false);
    }

    /** Whether there is no key between the bounds. */
    boolean isEmpty() {
        return low > high;
    }

    /** The overlap of two ranges, neither of which is {@link #negated}. */
    public SortKeyRange intersect(SortKeyRange other) {
        return new SortKeyRange(Math.max(low, other.low), Math.min(high, other.high), false);
    }

    /** Keeps the selected rows that are in this range and not null. */
    public void narrow(Vector vector, RowSelection selection) {
        boolean everything = low == Long.MIN_VALUE && high == Long.MAX_VALUE;
        if (isEmpty() || everything) {
            selection.truncate(everything == negated ? 0 : selection.count());
        } else if (high - low >= 0) {
            narrow(vector, selection, low, high - low, negated ? 0 : 1);
        } else {
            // The loops need a span below 2^63. This span is wider, so test its complement, which wraps around.
            narrow(vector, selection, high + 1, low - high - 2, negated ? 1 : 0);
        }
        selection.dropNulls(vector);
    }

    private static void narrow(Vector vector, RowSelection selection, long first, long span, int inside) {
        int[] rows = selection.rowBuffer();
        int count = selection.count();
        if (vector instanceof Vector.Doubles doubles) {
            selection.keepCompacted(
                    selection.isPrefix()
                            ? filterPrefix(doubles.values(), rows, count, first, span, inside)
                            : filterListed(doubles.values(), rows, count, first, span, inside));
        } else {
            selection.keepCompacted(
                    selection.isPrefix()
                            ? filterPrefix(VectorOps.longs(vector), rows, count, first, span, inside)
                            : filterListed(VectorOps.longs(vector), rows, count, first, span, inside));
        }
    }

    private static int filterPrefix(long[] values, int[] rows, int count, long first, long span, int inside) {
        int kept = 0;
        for (int row = 0; row < count; row++) {
            rows[kept] = row;
            kept += outsideBit(values[row], first, span) ^ inside;
        }
        return kept;
    }

    private static int filterPrefix(double[] values, int[] rows, int count, long first, long span, int inside) {
        int kept = 0;
        for (int row = 0; row < count; row++) {
            rows[kept] = row;
            kept += outsideBit(ScalarValues.sortKey(values[row]), first, span) ^ inside;
        }
        return kept;
    }

    private static int filterListed(long[] values, int[] rows, int count, long first, long span, int inside) {
        int kept = 0;
        for (int i = 0; i < count; i++) {
            int row = rows[i];
            rows[kept] = row;
            kept += outsideBit(values[row], first, span) ^ inside;
        }
        return kept;
    }

    private static int filterListed(double[] values, int[] rows, int count, long first, long span, int inside) {
        int kept = 0;
        for (int i = 0; i < count; i++) {
            int row = rows[i];
            rows[kept] = row;
            kept += outsideBit(ScalarValues.sortKey(values[row]), first, span) ^ inside;
        }
        return kept;
    }

    private static int outsideBit(long key, long first, long span) {
        long distance = key - first;
        return (int) ((distance | (span - distance)) >>> 63);
    }
}
