package tarn.query.functions.math;

import static tarn.api.function.Signature.ParameterType.ANY;

import java.util.List;
import tarn.api.function.FunctionHelp;
import tarn.api.function.Signature;
import tarn.api.query.Expr;
import tarn.api.query.FunctionMacro;
import tarn.api.query.Op;
import tarn.columns.function.DeclaredFunction;

/** {@code div}. */
public final class DivFunction extends DeclaredFunction implements FunctionMacro {
    public DivFunction() {
        super(
                new FunctionHelp("Math", "The quotient without its fraction.", "div(7.5, 2)", "3.0"),
                Signature.of("div", null, ANY.named("x"), ANY.named("y")));
    }

    @Override
    public Expr expand(Signature signature, List<Expr> arguments, MacroContext context) {
        return context.call("trunc", List.of(context.operator(Op.DIVIDE, arguments)));
    }
}
