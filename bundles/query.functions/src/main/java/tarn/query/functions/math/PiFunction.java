package tarn.query.functions.math;

import java.util.List;
import tarn.api.data.ColumnType;
import tarn.api.function.FunctionHelp;
import tarn.api.function.Signature;
import tarn.api.query.Expr;
import tarn.api.query.FunctionMacro;
import tarn.columns.function.DeclaredFunction;

/** {@code pi}. */
public final class PiFunction extends DeclaredFunction implements FunctionMacro {
    public PiFunction() {
        super(
                new FunctionHelp("Math", "The number π.", "pi()", "3.141592653589793"),
                Signature.of("pi", ColumnType.FLOAT));
    }

    @Override
    public Expr expand(Signature signature, List<Expr> arguments, MacroContext context) {
        return new Expr.Literal(ColumnType.FLOAT, Math.PI);
    }
}
