package tarn.query.functions.math;

import static tarn.api.function.Signature.ParameterType.NUMBER;

import java.util.List;
import java.util.Optional;
import java.util.function.DoubleUnaryOperator;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.function.FunctionHelp;
import tarn.api.function.ScalarFunction;
import tarn.api.function.Signature;
import tarn.api.function.SqlFunction;
import tarn.api.query.Expr;
import tarn.api.query.FunctionMacro;
import tarn.columns.function.DeclaredFunction;
import tarn.columns.function.NumberKernels;

/** {@code floor}, {@code ceil} and {@code trunc}, which leave an integer as it is. */
public final class WholeNumberFunction extends DeclaredFunction implements FunctionMacro, ScalarFunction {
    private final DoubleUnaryOperator kernel;

    private WholeNumberFunction(DoubleUnaryOperator kernel, FunctionHelp help, Signature... signatures) {
        super(help, signatures);
        this.kernel = kernel;
    }

    public static List<SqlFunction> all() {
        return List.of(
                new WholeNumberFunction(
                        Math::floor,
                        new FunctionHelp("Math", "Rounds down to a whole number.", "floor(-2.5)", "-3.0"),
                        Signature.of("floor", null, NUMBER.named("x"))),
                new WholeNumberFunction(
                        Math::ceil,
                        new FunctionHelp("Math", "Rounds up to a whole number.", "ceil(2.1)", "3.0"),
                        Signature.of("ceil", null, NUMBER.named("x")),
                        Signature.of("ceiling", null, NUMBER.named("x"))),
                new WholeNumberFunction(
                        x -> x < 0 ? Math.ceil(x) : Math.floor(x),
                        new FunctionHelp("Math", "Drops the fraction.", "trunc(-2.7)", "-2.0"),
                        Signature.of("trunc", null, NUMBER.named("x"))));
    }

    @Override
    public Expr expand(Signature signature, List<Expr> arguments, MacroContext context) {
        return arguments.get(0).type() == ColumnType.INT
                ? arguments.get(0)
                : callWith(signatures().get(0), arguments);
    }

    @Override
    public Vector evaluate(Signature signature, List<Vector> arguments, int rows) {
        return NumberKernels.mapDoubles(arguments.get(0), rows, kernel);
    }

    @Override
    public Optional<String> pushedDownSql(Signature signature, StoreDialect dialect) {
        // Adding zero turns -0.0 into 0.0.
        return Optional.of(signature.name() + "({0}) + 0");
    }
}
