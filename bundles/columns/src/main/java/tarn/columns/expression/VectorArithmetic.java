package tarn.columns.expression;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.query.Op;
import tarn.columns.vector.ScalarValues;
import tarn.columns.vector.ShortDecimals;
import tarn.columns.vector.TextNumbers;
import tarn.columns.vector.VectorBuilder;
import tarn.columns.vector.VectorOps;

/** Arithmetic on vectors. A result that does not fit is an error, and division by zero is null. */
public final class VectorArithmetic {
    /** No double has a digit further from the point than this. */
    private static final int MAX_ROUNDING_SCALE = 350;

    private VectorArithmetic() {}

    static Vector combine(Op op, ColumnType type, Vector left, Vector right, int rows) {
        if (left.type().text() || right.type().text()) {
            return combineWithText(op, left, right, rows);
        }
        boolean floating = type == ColumnType.FLOAT || isFloat(left) || isFloat(right);
        boolean[] nulls = VectorOps.eitherNull(left, right, rows);
        if (op == Op.DIVIDE || op == Op.REMAINDER) {
            nulls = withZeroDivisorsNull(nulls, toDoubles(right, rows), rows);
        }
        if (floating) {
            return combine(op, toDoubles(left, rows), toDoubles(right, rows), nulls, rows);
        }
        try {
            return combine(op, VectorOps.longs(left), VectorOps.longs(right), nulls, rows);
        } catch (ArithmeticException tooLarge) {
            throw ScalarValues.overflowError(ColumnType.INT);
        }
    }

    /** Large integers keep their digits until the result is rounded, so the rise of a long counter is exact. */
    private static Vector combineWithText(Op op, Vector left, Vector right, int rows) {
        Vector a = VectorOps.convert(left, rows, ColumnType.FLOAT);
        Vector b = VectorOps.convert(right, rows, ColumnType.FLOAT);
        Vector result = combine(op, ColumnType.FLOAT, a, b, rows);
        for (int row = 0; row < rows; row++) {
            boolean rounded = TextNumbers.mayBeRounded(VectorOps.doubles(a)[row])
                    || TextNumbers.mayBeRounded(VectorOps.doubles(b)[row]);
            if (rounded && !result.isNull(row)) {
                BigDecimal exact = apply(op, TextNumbers.exactValue(left, row), TextNumbers.exactValue(right, row));
                VectorOps.doubles(result)[row] = requireFinite(exact.doubleValue());
            }
        }
        return result;
    }

    static Vector changeSign(Op op, Vector vector, int rows) {
        if (isFloat(vector)) {
            double[] source = toDoubles(vector, rows);
            double[] values = new double[rows];
            for (int row = 0; row < rows; row++) {
                values[row] = op == Op.ABS ? Math.abs(source[row]) : 0.0 - source[row];
            }
            return new Vector.Doubles(values, vector.nulls());
        }
        long[] source = VectorOps.longs(vector);
        long[] values = new long[rows];
        for (int row = 0; row < rows; row++) {
            if (source[row] == Long.MIN_VALUE) {
                throw ScalarValues.overflowError(ColumnType.INT);
            }
            values[row] = op == Op.ABS ? Math.abs(source[row]) : -source[row];
        }
        return new Vector.Longs(ColumnType.INT, values, vector.nulls());
    }

    /** Rounds the decimal form of a number, so 2.675 becomes 2.68 although its double is slightly less. */
    static Vector round(Vector numbers, Vector digits, int rows) {
        boolean floating = isFloat(numbers);
        double[] floats = toDoubles(numbers, rows);
        long[] places = VectorOps.longs(digits);
        VectorBuilder rounded = new VectorBuilder(floating ? ColumnType.FLOAT : ColumnType.INT, rows);
        for (int row = 0; row < rows; row++) {
            int scale = (int) Math.max(-MAX_ROUNDING_SCALE, Math.min(MAX_ROUNDING_SCALE, places[row]));
            if (numbers.isNull(row) || digits.isNull(row)) {
                rounded.addNull();
            } else if (floating) {
                rounded.addDouble(round(floats[row], scale));
            } else {
                rounded.addLong(round(VectorOps.longs(numbers)[row], scale));
            }
        }
        return rounded.build();
    }

    private static double round(double value, int scale) {
        if (scale >= 0 && scale <= ShortDecimals.MAX_SCALE) {
            double units = value * ShortDecimals.powerOfTen(scale);
            double nearest = Math.rint(units);
            if (Math.abs(units) < 1e12 && Math.abs(units - nearest) < 0.499) {
                return nearest / ShortDecimals.powerOfTen(scale) + 0.0;
            }
        }
        return requireFinite(
                BigDecimal.valueOf(value).setScale(scale, RoundingMode.HALF_UP).doubleValue());
    }

    private static long round(long value, int scale) {
        if (scale >= 0) {
            return value;
        }
        BigInteger rounded =
                BigDecimal.valueOf(value).setScale(scale, RoundingMode.HALF_UP).toBigInteger();
        if (rounded.bitLength() >= Long.SIZE) {
            throw ScalarValues.overflowError(ColumnType.INT);
        }
        return rounded.longValue();
    }

    public static double requireFinite(double value) {
        if (!Double.isFinite(value)) {
            throw ScalarValues.overflowError(ColumnType.FLOAT);
        }
        return value;
    }

    private static Vector combine(Op op, double[] a, double[] b, boolean @Nullable [] nulls, int rows) {
        double[] values = new double[rows];
        for (int row = 0; row < rows; row++) {
            if (nulls == null || !nulls[row]) {
                values[row] = requireFinite(apply(op, a[row], b[row]));
            }
        }
        return new Vector.Doubles(values, nulls);
    }

    private static Vector combine(Op op, long[] a, long[] b, boolean @Nullable [] nulls, int rows) {
        long[] values = new long[rows];
        for (int row = 0; row < rows; row++) {
            if (nulls == null || !nulls[row]) {
                values[row] = apply(op, a[row], b[row]);
            }
        }
        return new Vector.Longs(ColumnType.INT, values, nulls);
    }

    private static double apply(Op op, double a, double b) {
        return switch (op) {
            case ADD -> a + b;
            case SUBTRACT -> a - b;
            case MULTIPLY -> a * b;
            case DIVIDE -> a / b;
            default -> a % b;
        };
    }

    private static BigDecimal apply(Op op, BigDecimal a, BigDecimal b) {
        return switch (op) {
            case ADD -> a.add(b);
            case SUBTRACT -> a.subtract(b);
            case MULTIPLY -> a.multiply(b);
            case DIVIDE -> a.divide(b, MathContext.DECIMAL128);
            default -> a.remainder(b);
        };
    }

    private static long apply(Op op, long a, long b) {
        return switch (op) {
            case ADD -> Math.addExact(a, b);
            case SUBTRACT -> Math.subtractExact(a, b);
            case MULTIPLY -> Math.multiplyExact(a, b);
            case DIVIDE -> b == -1 ? Math.negateExact(a) : a / b;
            default -> a % b;
        };
    }

    private static boolean @Nullable [] withZeroDivisorsNull(boolean @Nullable [] nulls, double[] divisors, int rows) {
        boolean[] either = nulls == null ? new boolean[rows] : Arrays.copyOf(nulls, rows);
        for (int row = 0; row < rows; row++) {
            either[row] |= divisors[row] == 0;
        }
        return VectorOps.anyTrue(either, 0, rows) ? either : null;
    }

    private static boolean isFloat(Vector vector) {
        return vector instanceof Vector.Doubles;
    }

    private static double[] toDoubles(Vector vector, int rows) {
        return VectorOps.doubles(VectorOps.convert(vector, rows, ColumnType.FLOAT));
    }

    /** The exact rounding error of a + b (Knuth's two-sum). */
    public static double roundingError(double a, double b) {
        double sum = a + b;
        double fromB = sum - a;
        return (a - (sum - fromB)) + (b - fromB);
    }
}
