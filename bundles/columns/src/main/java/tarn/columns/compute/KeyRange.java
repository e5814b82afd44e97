package tarn.columns.compute;

import tarn.api.data.ColumnType;
import tarn.api.data.Vector;

/**
 * What comparing a column with a constant comes to: the values from one {@linkplain Values#key key} to another, or all
 * others. Its loops have no branch, since a processor cannot guess which readings pass.
 */
record KeyRange(long low, long high, boolean outside) {
    private static final KeyRange NOTHING = new KeyRange(1, 0, false);

    /** The values of a type whose comparison with a number or boolean has one of some {@link Comparisons#outcomes}. */
    static KeyRange of(ColumnType type, int outcomes, Object constant) {
        Number number = constant instanceof Boolean truth ? (Number) (truth ? 1L : 0L) : (Number) constant;
        long low;
        long high;
        int nearestVersusConstant;
        if (type == ColumnType.FLOAT) {
            double nearest = number.doubleValue();
            low = Values.key(nearest == 0 ? -0.0 : nearest);
            high = Values.equalityKey(nearest);
            nearestVersusConstant = number instanceof Double ? 0 : -Values.compare(number.longValue(), nearest);
        } else {
            low = high = number.longValue();
            nearestVersusConstant = number instanceof Double real ? Values.compare(low, real) : 0;
        }
        boolean below = Comparisons.holds(outcomes, -1) == 1;
        boolean nearest = Comparisons.holds(outcomes, nearestVersusConstant) == 1;
        boolean above = Comparisons.holds(outcomes, 1) == 1;
        if (below == above) {
            return nearest == below ? new KeyRange(1, 0, below) : new KeyRange(low, high, below);
        }
        if (below) {
            return nearest ? new KeyRange(Long.MIN_VALUE, high, false) : upTo(low);
        }
        return nearest ? new KeyRange(low, Long.MAX_VALUE, false) : beyond(high);
    }

    private static KeyRange upTo(long key) {
        return key == Long.MIN_VALUE ? NOTHING : new KeyRange(Long.MIN_VALUE, key - 1, false);
    }

    private static KeyRange beyond(long key) {
        return key == Long.MAX_VALUE ? NOTHING : new KeyRange(key + 1, Long.MAX_VALUE, false);
    }

    /** Whether there is no key between the bounds. */
    boolean isEmpty() {
        return low > high;
    }

    /** The overlap of two ranges, neither of which is {@link #outside}. */
    KeyRange intersect(KeyRange other) {
        return new KeyRange(Math.max(low, other.low), Math.min(high, other.high), false);
    }

    /** Keeps the selected rows that are in this range and not null. */
    void narrow(Vector vector, Selection selection) {
        boolean everything = low == Long.MIN_VALUE && high == Long.MAX_VALUE;
        if (isEmpty() || everything) {
            selection.truncate(everything == outside ? 0 : selection.count());
        } else if (high - low >= 0) {
            narrow(vector, selection, low, high - low, outside ? 0 : 1);
        } else {
            // The loops need a span below 2^63. If this one is wider, the keys outside it, taken around the ends, are
            // not.
            narrow(vector, selection, high + 1, low - high - 2, outside ? 1 : 0);
        }
        selection.dropNulls(vector);
    }

    private static void narrow(Vector vector, Selection selection, long first, long span, int inside) {
        int[] rows = selection.room();
        int count = selection.count();
        if (vector instanceof Vector.Doubles doubles) {
            selection.keep(
                    selection.whole()
                            ? scan(doubles.values(), rows, count, first, span, inside)
                            : probe(doubles.values(), rows, count, first, span, inside));
        } else {
            selection.keep(
                    selection.whole()
                            ? scan(Vectors.longs(vector), rows, count, first, span, inside)
                            : probe(Vectors.longs(vector), rows, count, first, span, inside));
        }
    }

    private static int scan(long[] values, int[] rows, int count, long first, long span, int inside) {
        int kept = 0;
        for (int row = 0; row < count; row++) {
            rows[kept] = row;
            kept += misses(values[row], first, span) ^ inside;
        }
        return kept;
    }

    private static int scan(double[] values, int[] rows, int count, long first, long span, int inside) {
        int kept = 0;
        for (int row = 0; row < count; row++) {
            rows[kept] = row;
            kept += misses(Values.key(values[row]), first, span) ^ inside;
        }
        return kept;
    }

    private static int probe(long[] values, int[] rows, int count, long first, long span, int inside) {
        int kept = 0;
        for (int i = 0; i < count; i++) {
            int row = rows[i];
            rows[kept] = row;
            kept += misses(values[row], first, span) ^ inside;
        }
        return kept;
    }

    private static int probe(double[] values, int[] rows, int count, long first, long span, int inside) {
        int kept = 0;
        for (int i = 0; i < count; i++) {
            int row = rows[i];
            rows[kept] = row;
            kept += misses(Values.key(values[row]), first, span) ^ inside;
        }
        return kept;
    }

    private static int misses(long key, long first, long span) {
        long distance = key - first;
        return (int) ((distance | (span - distance)) >>> 63);
    }
}
