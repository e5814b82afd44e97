package tarn.columns.compute;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.query.Op;

/** Arithmetic on vectors. A result that does not fit is an error, and division by zero is null. */
final class Arithmetic {
    /** No double has a digit further from the point than this. */
    private static final int FARTHEST_DIGIT = 350;

    private Arithmetic() {}

    static Vector combine(Op op, ColumnType type, Vector left, Vector right, int rows) {
        boolean real = type == ColumnType.FLOAT || isReal(left) || isReal(right);
        boolean[] nulls = Vectors.eitherNull(left, right, rows);
        if (op == Op.DIVIDE || op == Op.REMAINDER) {
            nulls = orZero(nulls, floats(right, rows), rows);
        }
        if (real) {
            return combine(op, floats(left, rows), floats(right, rows), nulls, rows);
        }
        try {
            return combine(op, Vectors.longs(left), Vectors.longs(right), nulls, rows);
        } catch (ArithmeticException tooLarge) {
            throw Values.overflow(ColumnType.INT);
        }
    }

    static Vector changeSign(Op op, Vector vector, int rows) {
        if (isReal(vector)) {
            double[] source = floats(vector, rows);
            double[] values = new double[rows];
            for (int row = 0; row < rows; row++) {
                values[row] = op == Op.ABS ? Math.abs(source[row]) : 0.0 - source[row];
            }
            return new Vector.Doubles(values, vector.nulls());
        }
        long[] source = Vectors.longs(vector);
        long[] values = new long[rows];
        for (int row = 0; row < rows; row++) {
            if (source[row] == Long.MIN_VALUE) {
                throw Values.overflow(ColumnType.INT);
            }
            values[row] = op == Op.ABS ? Math.abs(source[row]) : -source[row];
        }
        return new Vector.Longs(ColumnType.INT, values, vector.nulls());
    }

    /** Rounds the number as it is written, so 2.675 becomes 2.68 although its double is slightly less. */
    static Vector round(Vector numbers, Vector digits, int rows) {
        boolean real = isReal(numbers);
        double[] floats = floats(numbers, rows);
        long[] places = Vectors.longs(digits);
        VectorBuilder rounded = new VectorBuilder(real ? ColumnType.FLOAT : ColumnType.INT, rows);
        for (int row = 0; row < rows; row++) {
            int scale = (int) Math.max(-FARTHEST_DIGIT, Math.min(FARTHEST_DIGIT, places[row]));
            if (numbers.isNull(row) || digits.isNull(row)) {
                rounded.addNull();
            } else if (real) {
                rounded.addDouble(round(floats[row], scale));
            } else {
                rounded.addLong(round(Vectors.longs(numbers)[row], scale));
            }
        }
        return rounded.build();
    }

    private static double round(double value, int scale) {
        if (scale >= 0 && scale <= Decimals.MAX_SCALE) {
            double units = value * Decimals.power(scale);
            double nearest = Math.rint(units);
            if (Math.abs(units) < 1e12 && Math.abs(units - nearest) < 0.499) {
                return nearest / Decimals.power(scale) + 0.0;
            }
        }
        return finite(
                BigDecimal.valueOf(value).setScale(scale, RoundingMode.HALF_UP).doubleValue());
    }

    private static long round(long value, int scale) {
        if (scale >= 0) {
            return value;
        }
        BigInteger rounded =
                BigDecimal.valueOf(value).setScale(scale, RoundingMode.HALF_UP).toBigInteger();
        if (rounded.bitLength() >= Long.SIZE) {
            throw Values.overflow(ColumnType.INT);
        }
        return rounded.longValue();
    }

    static double finite(double value) {
        if (!Double.isFinite(value)) {
            throw Values.overflow(ColumnType.FLOAT);
        }
        return value;
    }

    private static Vector combine(Op op, double[] a, double[] b, boolean @Nullable [] nulls, int rows) {
        double[] values = new double[rows];
        for (int row = 0; row < rows; row++) {
            if (nulls == null || !nulls[row]) {
                values[row] = finite(apply(op, a[row], b[row]));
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

    private static long apply(Op op, long a, long b) {
        return switch (op) {
            case ADD -> Math.addExact(a, b);
            case SUBTRACT -> Math.subtractExact(a, b);
            case MULTIPLY -> Math.multiplyExact(a, b);
            case DIVIDE -> b == -1 ? Math.negateExact(a) : a / b;
            default -> a % b;
        };
    }

    private static boolean @Nullable [] orZero(boolean @Nullable [] nulls, double[] divisors, int rows) {
        boolean[] either = nulls == null ? new boolean[rows] : Arrays.copyOf(nulls, rows);
        for (int row = 0; row < rows; row++) {
            either[row] |= divisors[row] == 0;
        }
        return Vectors.anyTrue(either, 0, rows) ? either : null;
    }

    private static boolean isReal(Vector vector) {
        return vector instanceof Vector.Doubles;
    }

    private static double[] floats(Vector vector, int rows) {
        return Vectors.doubles(Vectors.convert(vector, rows, ColumnType.FLOAT));
    }
}
