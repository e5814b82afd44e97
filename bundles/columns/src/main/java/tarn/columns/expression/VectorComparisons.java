package tarn.columns.expression;

import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.query.Op;
import tarn.columns.vector.ScalarValues;
import tarn.columns.vector.VectorOps;

/** Evaluates comparisons and IN lists on vectors. */
public final class VectorComparisons {
    private static final int LESS = 1;
    private static final int EQUAL = 2;
    private static final int GREATER = 4;

    private VectorComparisons() {}

    /**
     * The outcomes for which an operator is true: bit 0 for less, bit 1 for equal and bit 2 for greater. Zero if the
     * operator is not a comparison.
     */
    public static int outcomeMask(Op op) {
        return switch (op) {
            case EQUAL -> EQUAL;
            case NOT_EQUAL -> LESS | GREATER;
            case LESS -> LESS;
            case LESS_OR_EQUAL -> LESS | EQUAL;
            case GREATER -> GREATER;
            case GREATER_OR_EQUAL -> GREATER | EQUAL;
            default -> 0;
        };
    }

    /** Returns 1 if the mask includes the outcome of a {@code compare} call, and otherwise 0. */
    static int matchBit(int outcomeMask, int comparison) {
        return (outcomeMask >> (Integer.signum(comparison) + 1)) & 1;
    }

    static Vector compare(Op op, Vector left, Vector right, int rows) {
        int outcomeMask = outcomeMask(op);
        boolean[] nulls = VectorOps.eitherNull(left, right, rows);
        long[] values = new long[rows];
        if (left.type().text() || right.type().text()) {
            Vector a = VectorOps.convert(left, rows, ColumnType.TEXT);
            Vector b = VectorOps.convert(right, rows, ColumnType.TEXT);
            for (int row = 0; row < rows; row++) {
                if (nulls == null || !nulls[row]) {
                    values[row] = matchBit(
                            outcomeMask, ScalarValues.compareText(VectorOps.text(a, row), VectorOps.text(b, row)));
                }
            }
        } else if ((left.type() == ColumnType.FLOAT) == (right.type() == ColumnType.FLOAT)) {
            for (int row = 0; row < rows; row++) {
                long a = VectorOps.sortKey(left, row);
                long b = VectorOps.sortKey(right, row);
                values[row] = matchBit(outcomeMask, (a > b ? 1 : 0) - (a < b ? 1 : 0));
            }
        } else {
            int sign = left.type() == ColumnType.FLOAT ? -1 : 1;
            long[] integers = VectorOps.longs(sign > 0 ? left : right);
            double[] floats = VectorOps.doubles(sign > 0 ? right : left);
            for (int row = 0; row < rows; row++) {
                values[row] = matchBit(outcomeMask, sign * ScalarValues.compare(integers[row], floats[row]));
            }
        }
        return ThreeValuedLogic.booleanVector(values, nulls);
    }

    /** Whether each value equals one of the constants. The constants must be text if and only if the vector is. */
    static Vector isIn(Vector vector, List<Object> constants, int rows) {
        if (vector instanceof Vector.Texts texts) {
            return VectorOps.mapTexts(texts, rows, ColumnType.BOOL, new HashSet<>(constants)::contains);
        }
        long[] keys = constants.stream()
                .map(constant -> SortKeyRange.of(vector.type(), EQUAL, constant))
                .filter(range -> !range.isEmpty())
                .mapToLong(SortKeyRange::high)
                .sorted()
                .toArray();
        long[] values = new long[rows];
        for (int row = 0; row < rows; row++) {
            values[row] = Arrays.binarySearch(keys, VectorOps.sortKey(vector, row)) >= 0 ? 1 : 0;
        }
        return ThreeValuedLogic.booleanVector(values, vector.nulls());
    }
}
