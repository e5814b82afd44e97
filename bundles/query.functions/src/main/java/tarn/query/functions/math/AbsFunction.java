package tarn.query.functions.math;

import static tarn.api.function.Signature.ParameterType.ANY;

import java.util.List;
import tarn.api.function.FunctionHelp;
import tarn.api.function.Signature;
import tarn.api.query.Expr;
import tarn.api.query.FunctionMacro;
import tarn.api.query.Op;
import tarn.columns.function.DeclaredFunction;

/** {@code abs}. */
public final class AbsFunction extends DeclaredFunction implements FunctionMacro {
    public AbsFunction() {
        super(
                new FunctionHelp("Math", "The number without its sign.", "abs(-4)", "4"),
                Signature.of("abs", null, ANY.named("x")));
    }

    @Override
    public Expr expand(Signature signature, List<Expr> arguments, MacroContext context) {
        return context.operator(Op.ABS, arguments);
    }
}
