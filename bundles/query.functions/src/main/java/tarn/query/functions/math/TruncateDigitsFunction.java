package tarn.query.functions.math;

import static tarn.api.function.Signature.ParameterType.FLOAT;
import static tarn.api.function.Signature.ParameterType.INT;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.function.FunctionHelp;
import tarn.api.function.ScalarFunction;
import tarn.api.function.Signature;
import tarn.columns.function.DeclaredFunction;
import tarn.columns.function.NumberKernels;
import tarn.columns.vector.ScalarValues;
import tarn.columns.vector.VectorOps;

/** {@code trunc} to a number of decimal places. */
public final class TruncateDigitsFunction extends DeclaredFunction implements ScalarFunction {
    private static final int MAX_DIGITS = 350;

    public TruncateDigitsFunction() {
        super(
                new FunctionHelp("Math", "Drops the digits after so many decimal places.", "trunc(2.789, 2)", "2.78"),
                Signature.of("trunc", ColumnType.FLOAT, FLOAT.named("x"), INT.named("digits")));
    }

    @Override
    public Vector evaluate(Signature signature, List<Vector> arguments, int rows) {
        List<Vector> floats = List.of(arguments.get(0), VectorOps.convert(arguments.get(1), rows, ColumnType.FLOAT));
        return NumberKernels.combineDoubles(floats, rows, TruncateDigitsFunction::truncate);
    }

    /** Cuts the number as it is printed, so that 0.29 keeps its last digit although the float is just below it. */
    private static double truncate(double x, double digits) {
        int scale = (int) Math.max(-MAX_DIGITS, Math.min(MAX_DIGITS, digits));
        return new BigDecimal(ScalarValues.formatDouble(x))
                .setScale(scale, RoundingMode.DOWN)
                .doubleValue();
    }
}
