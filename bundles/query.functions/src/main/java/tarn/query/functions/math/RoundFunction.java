package tarn.query.functions.math;

import static tarn.api.function.Signature.ParameterType.ANY;

import java.util.List;
import tarn.api.data.ColumnType;
import tarn.api.function.FunctionHelp;
import tarn.api.function.Signature;
import tarn.api.query.Expr;
import tarn.api.query.FunctionMacro;
import tarn.api.query.Op;
import tarn.columns.function.DeclaredFunction;

/** {@code round}. */
public final class RoundFunction extends DeclaredFunction implements FunctionMacro {
    public RoundFunction() {
        super(
                new FunctionHelp(
                        "Math",
                        "Rounds to a number of decimal places, 0 unless given. Halves go away from zero. The result is a float.",
                        "round(2.345, 1)",
                        "2.3"),
                Signature.of("round", ColumnType.FLOAT, ANY.named("x")),
                Signature.of("round", ColumnType.FLOAT, ANY.named("x"), ANY.named("digits")));
    }

    @Override
    public Expr expand(Signature signature, List<Expr> arguments, MacroContext context) {
        return context.operator(Op.ROUND, arguments);
    }
}
