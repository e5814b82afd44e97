package tarn.columns.compute;

import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.query.Op;

/** Comparing vectors row by row. */
final class Comparisons {
    private static final int LESS = 1;
    private static final int EQUAL = 2;
    private static final int GREATER = 4;

    private Comparisons() {}

    /** The outcomes for which an operator is true, as bits: less, equal, greater. Zero if it is no comparison. */
    static int outcomes(Op op) {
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

    /** Whether outcomes include that of a comparison, as 0 or 1. */
    static int holds(int outcomes, int comparison) {
        return (outcomes >> (Integer.signum(comparison) + 1)) & 1;
    }

    static Vector compare(Op op, Vector left, Vector right, int rows) {
        int outcomes = outcomes(op);
        boolean[] nulls = Vectors.eitherNull(left, right, rows);
        long[] values = new long[rows];
        if (left.type().text() || right.type().text()) {
            Vector a = Vectors.convert(left, rows, ColumnType.TEXT);
            Vector b = Vectors.convert(right, rows, ColumnType.TEXT);
            for (int row = 0; row < rows; row++) {
                if (nulls == null || !nulls[row]) {
                    values[row] = holds(outcomes, Values.compareText(Vectors.text(a, row), Vectors.text(b, row)));
                }
            }
        } else if ((left.type() == ColumnType.FLOAT) == (right.type() == ColumnType.FLOAT)) {
            for (int row = 0; row < rows; row++) {
                long a = Vectors.key(left, row);
                long b = Vectors.key(right, row);
                values[row] = holds(outcomes, (a > b ? 1 : 0) - (a < b ? 1 : 0));
            }
        } else {
            int sign = left.type() == ColumnType.FLOAT ? -1 : 1;
            long[] whole = Vectors.longs(sign > 0 ? left : right);
            double[] real = Vectors.doubles(sign > 0 ? right : left);
            for (int row = 0; row < rows; row++) {
                values[row] = holds(outcomes, sign * Values.compare(whole[row], real[row]));
            }
        }
        return Logic.truths(values, nulls);
    }

    /** Whether each value equals one of some constants, which are text if and only if it is. */
    static Vector among(Vector vector, List<Object> constants, int rows) {
        if (vector instanceof Vector.Texts texts) {
            return Vectors.mapTexts(texts, rows, ColumnType.BOOL, new HashSet<>(constants)::contains);
        }
        long[] keys = constants.stream()
                .map(constant -> KeyRange.of(vector.type(), EQUAL, constant))
                .filter(range -> !range.isEmpty())
                .mapToLong(KeyRange::high)
                .sorted()
                .toArray();
        long[] values = new long[rows];
        for (int row = 0; row < rows; row++) {
            values[row] = Arrays.binarySearch(keys, Vectors.key(vector, row)) >= 0 ? 1 : 0;
        }
        return Logic.truths(values, vector.nulls());
    }
}
