package tarn.columns.compute;

import org.jspecify.annotations.Nullable;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;

/** Three-valued logic on boolean vectors. */
final class Logic {
    private Logic() {}

    /** A boolean vector from new values, which are cleared where it is null. */
    static Vector truths(long[] values, boolean @Nullable [] nulls) {
        if (nulls != null) {
            for (int row = 0; row < values.length; row++) {
                values[row] = nulls[row] ? 0 : values[row];
            }
        }
        return new Vector.Longs(ColumnType.BOOL, values, nulls);
    }

    static Vector not(Vector vector, int rows) {
        long[] source = Vectors.longs(vector);
        long[] values = new long[rows];
        for (int row = 0; row < rows; row++) {
            values[row] = source[row] ^ 1;
        }
        return truths(values, vector.nulls());
    }

    static Vector isNull(Vector vector, int rows) {
        long[] values = new long[rows];
        for (int row = 0; row < rows; row++) {
            values[row] = vector.isNull(row) ? 1 : 0;
        }
        return truths(values, null);
    }

    /** OR if the decisive value is true, and AND if it is false. The decisive value wins even over null. */
    static Vector connect(Vector left, Vector right, boolean decisive, int rows) {
        long[] a = Vectors.longs(left);
        long[] b = Vectors.longs(right);
        long[] values = new long[rows];
        for (int row = 0; row < rows; row++) {
            values[row] = decisive ? a[row] | b[row] : a[row] & b[row];
        }
        if (left.nulls() == null && right.nulls() == null) {
            return truths(values, null);
        }
        long winner = decisive ? 1 : 0;
        boolean[] nulls = new boolean[rows];
        for (int row = 0; row < rows; row++) {
            boolean decided = (!left.isNull(row) && a[row] == winner) || (!right.isNull(row) && b[row] == winner);
            nulls[row] = !decided && (left.isNull(row) || right.isNull(row));
        }
        return truths(values, nulls);
    }
}
