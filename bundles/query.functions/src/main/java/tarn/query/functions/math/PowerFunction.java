package tarn.query.functions.math;

import static tarn.api.function.Signature.ParameterType.FLOAT;

import java.util.List;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.function.FunctionHelp;
import tarn.api.function.ScalarFunction;
import tarn.api.function.Signature;
import tarn.columns.function.DeclaredFunction;
import tarn.columns.function.NumberKernels;

/** {@code power}. */
public final class PowerFunction extends DeclaredFunction implements ScalarFunction {

    public PowerFunction() {
        super(
                new FunctionHelp(
                        "Math",
                        "x to the power y, also written `x ^ y`; null where there is no real result.",
                        "power(2, 10)",
                        "1024.0"),
                Signature.of("power", ColumnType.FLOAT, FLOAT.named("x"), FLOAT.named("y")),
                Signature.of("pow", ColumnType.FLOAT, FLOAT.named("x"), FLOAT.named("y")));
    }

    @Override
    public Vector evaluate(Signature signature, List<Vector> arguments, int rows) {
        return NumberKernels.combineDoubles(arguments, rows, (x, y) -> x == 0 && y < 0 ? Double.NaN : Math.pow(x, y));
    }
}
