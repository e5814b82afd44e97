package tarn.query.functions.math;

import static tarn.api.function.Signature.ParameterType.FLOAT;

import java.util.List;
import java.util.Optional;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.function.FunctionHelp;
import tarn.api.function.ScalarFunction;
import tarn.api.function.Signature;
import tarn.columns.function.DeclaredFunction;
import tarn.columns.function.NumberKernels;

/** {@code sqrt}. */
public final class SquareRootFunction extends DeclaredFunction implements ScalarFunction {

    public SquareRootFunction() {
        super(
                new FunctionHelp("Math", "The square root; null if x is negative.", "sqrt(16)", "4.0"),
                Signature.of("sqrt", ColumnType.FLOAT, FLOAT.named("x")));
    }

    @Override
    public Vector evaluate(Signature signature, List<Vector> arguments, int rows) {
        return NumberKernels.mapDoubles(arguments.get(0), rows, Math::sqrt);
    }

    @Override
    public Optional<String> pushedDownSql(Signature signature, StoreDialect dialect) {
        return Optional.of("CASE WHEN {0} >= 0 THEN sqrt({0}) + 0 END");
    }
}
