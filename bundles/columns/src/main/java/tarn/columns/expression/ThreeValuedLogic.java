package tarn.columns.expression;

import org.jspecify.annotations.Nullable;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.columns.vector.VectorOps;

/** SQL's three-valued logic on boolean vectors. */
public final class ThreeValuedLogic {
    private ThreeValuedLogic() {}

    /** Wraps {@code values} in a boolean vector, after setting the null rows to 0 in place. */
    static Vector booleanVector(long[] values, boolean @Nullable [] nulls) {
        if (nulls != null) {
            for (int row = 0; row < values.length; row++) {
                values[row] = nulls[row] ? 0 : values[row];
            }
        }
        return new Vector.Longs(ColumnType.BOOL, values, nulls);
    }

    public static Vector not(Vector vector, int rows) {
        long[] source = VectorOps.longs(vector);
        long[] values = new long[rows];
        for (int row = 0; row < rows; row++) {
            values[row] = source[row] ^ 1;
        }
        return booleanVector(values, vector.nulls());
    }

    static Vector isNull(Vector vector, int rows) {
        long[] values = new long[rows];
        for (int row = 0; row < rows; row++) {
            values[row] = vector.isNull(row) ? 1 : 0;
        }
        return booleanVector(values, null);
    }

    /** Evaluates OR or AND. True decides an OR, and false an AND, even if the other operand is null. */
    static Vector andOr(Vector left, Vector right, boolean isOr, int rows) {
        long[] a = VectorOps.longs(left);
        long[] b = VectorOps.longs(right);
        long[] values = new long[rows];
        for (int row = 0; row < rows; row++) {
            values[row] = isOr ? a[row] | b[row] : a[row] & b[row];
        }
        if (left.nulls() == null && right.nulls() == null) {
            return booleanVector(values, null);
        }
        long dominant = isOr ? 1 : 0;
        boolean[] nulls = new boolean[rows];
        for (int row = 0; row < rows; row++) {
            boolean decided = (!left.isNull(row) && a[row] == dominant) || (!right.isNull(row) && b[row] == dominant);
            nulls[row] = !decided && (left.isNull(row) || right.isNull(row));
        }
        return booleanVector(values, nulls);
    }
}
