package tarn.query.functions.math;

import static tarn.api.function.Signature.ParameterType.FLOAT;
import static tarn.api.function.Signature.ParameterType.INT;

import java.util.List;
import org.jspecify.annotations.Nullable;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.function.FunctionHelp;
import tarn.api.function.ScalarFunction;
import tarn.api.function.Signature;
import tarn.columns.function.DeclaredFunction;
import tarn.columns.function.RowKernels;
import tarn.query.functions.support.FunctionErrors;

/** {@code width_bucket}. */
public final class WidthBucketFunction extends DeclaredFunction implements ScalarFunction {

    public WidthBucketFunction() {
        super(
                new FunctionHelp(
                        "Math",
                        "Which of so many equal ranges between two bounds holds x, from 1. It is 0 before the first and count + 1 after the last.",
                        "width_bucket(42, 0, 100, 10)",
                        "5"),
                Signature.of(
                        "width_bucket",
                        ColumnType.INT,
                        FLOAT.named("x"),
                        FLOAT.named("low"),
                        FLOAT.named("high"),
                        INT.named("count")));
    }

    @Override
    public Vector evaluate(Signature signature, List<Vector> arguments, int rows) {
        return RowKernels.map(
                ColumnType.INT,
                arguments,
                rows,
                row -> bucket(row.number(0), row.number(1), row.number(2), row.integer(3)));
    }

    private static @Nullable Long bucket(double x, double low, double high, long count) {
        if (count < 1 || count > Integer.MAX_VALUE) {
            throw FunctionErrors.invalid("width_bucket() takes a count from 1 to 2,147,483,647.");
        }
        if (low == high) {
            return null;
        }
        if (low > high) {
            return bucket(-x, -low, -high, count);
        }
        if (x < low || x >= high) {
            return x < low ? 0 : count + 1;
        }
        return Math.min(count, (long) (count * (x - low) / (high - low)) + 1);
    }
}
