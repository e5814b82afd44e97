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

/** {@code atan2}. */
public final class Atan2Function extends DeclaredFunction implements ScalarFunction {

    public Atan2Function() {
        super(
                new FunctionHelp(
                        "Math", "The angle of the point (x, y), in radians.", "atan2(1, 0)", "1.5707963267948966"),
                Signature.of("atan2", ColumnType.FLOAT, FLOAT.named("y"), FLOAT.named("x")));
    }

    @Override
    public Vector evaluate(Signature signature, List<Vector> arguments, int rows) {
        return NumberKernels.combineDoubles(arguments, rows, Math::atan2);
    }
}
