package tarn.query.functions.math;

import static tarn.api.function.Signature.ParameterType.NUMBER;

import java.util.List;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.function.FunctionHelp;
import tarn.api.function.ScalarFunction;
import tarn.api.function.Signature;
import tarn.columns.function.DeclaredFunction;
import tarn.columns.function.NumberKernels;
import tarn.columns.vector.VectorOps;

/** {@code sign}. */
public final class SignFunction extends DeclaredFunction implements ScalarFunction {

    public SignFunction() {
        super(new FunctionHelp("Math", "-1, 0 or 1.", "sign(-8)", "-1"), Signature.of("sign", null, NUMBER.named("x")));
    }

    @Override
    public Vector evaluate(Signature signature, List<Vector> arguments, int rows) {
        Vector signs = NumberKernels.mapDoubles(
                VectorOps.convert(arguments.get(0), rows, ColumnType.FLOAT), rows, Math::signum);
        return VectorOps.convert(signs, rows, arguments.get(0).type());
    }
}
