package tarn.columns.function;

import java.util.Arrays;
import java.util.List;
import java.util.function.DoubleBinaryOperator;
import java.util.function.DoubleUnaryOperator;
import java.util.function.Function;
import java.util.function.LongBinaryOperator;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.columns.vector.ScalarValues;
import tarn.columns.vector.VectorOps;

/** Applies a function to each row of vectors of numbers or times. A row with a null argument is null. */
public final class NumberKernels {
    private NumberKernels() {}

    /** A result that is NaN, as the root of a negative number is, becomes null. An infinite one is an overflow. */
    public static Vector mapDoubles(Vector argument, int rows, DoubleUnaryOperator function) {
        double[] values = VectorOps.doubles(argument);
        double[] results = new double[rows];
        for (int row = 0; row < rows; row++) {
            results[row] = function.applyAsDouble(values[row]);
        }
        return finite(results, argument.nulls());
    }

    /** As {@link #mapDoubles(Vector, int, DoubleUnaryOperator)}, for the first two arguments. */
    public static Vector combineDoubles(List<Vector> arguments, int rows, DoubleBinaryOperator function) {
        double[] left = VectorOps.doubles(arguments.get(0));
        double[] right = VectorOps.doubles(arguments.get(1));
        double[] results = new double[rows];
        for (int row = 0; row < rows; row++) {
            results[row] = function.applyAsDouble(left[row], right[row]);
        }
        return finite(results, VectorOps.eitherNull(arguments.get(0), arguments.get(1), rows));
    }

    /** Combines the first two arguments, which are integers, booleans or times. */
    public static Vector combineLongs(ColumnType type, List<Vector> arguments, int rows, LongBinaryOperator function) {
        long[] left = VectorOps.longs(arguments.get(0));
        long[] right = VectorOps.longs(arguments.get(1));
        boolean[] nulls = VectorOps.eitherNull(arguments.get(0), arguments.get(1), rows);
        long[] results = new long[rows];
        for (int row = 0; row < rows; row++) {
            if (nulls == null || !nulls[row]) {
                results[row] = function.applyAsLong(left[row], right[row]);
            }
        }
        return new Vector.Longs(type, results, nulls);
    }

    /**
     * Maps integers or times by a function that depends on a text, such as a zone's name. It is made once for each
     * text.
     */
    public static Vector mapLongs(
            ColumnType type,
            Vector argument,
            Vector setting,
            int rows,
            Function<String, LongUnaryOperator> functionFor) {
        long[] values = VectorOps.longs(argument);
        Vector.Texts settings = (Vector.Texts) setting;
        boolean[] nulls = VectorOps.eitherNull(argument, setting, rows);
        LongUnaryOperator[] functions = new LongUnaryOperator[settings.dictionary().length];
        long[] results = new long[rows];
        for (int row = 0; row < rows; row++) {
            if (nulls == null || !nulls[row]) {
                int code = settings.codes()[row];
                if (functions[code] == null) {
                    functions[code] = functionFor.apply(settings.dictionary()[code]);
                }
                results[row] = functions[code].applyAsLong(values[row]);
            }
        }
        return new Vector.Longs(type, results, nulls);
    }

    private static Vector finite(double[] results, boolean @Nullable [] nullArguments) {
        boolean[] nulls = nullArguments == null ? null : Arrays.copyOf(nullArguments, results.length);
        for (int row = 0; row < results.length; row++) {
            if (Double.isNaN(results[row]) || (nulls != null && nulls[row])) {
                nulls = nulls == null ? new boolean[results.length] : nulls;
                nulls[row] = true;
                results[row] = 0;
            } else if (Double.isInfinite(results[row])) {
                throw ScalarValues.overflowError(ColumnType.FLOAT);
            } else {
                // Adding zero turns -0.0, as from ceil(-0.5), into 0.0.
                results[row] += 0.0;
            }
        }
        return new Vector.Doubles(results, nulls);
    }
}
