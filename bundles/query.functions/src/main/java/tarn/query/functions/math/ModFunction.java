package tarn.query.functions.math;

import static tarn.api.function.Signature.ParameterType.ANY;

import java.util.List;
import tarn.api.function.FunctionHelp;
import tarn.api.function.Signature;
import tarn.api.query.Expr;
import tarn.api.query.FunctionMacro;
import tarn.api.query.Op;
import tarn.columns.function.DeclaredFunction;

/** {@code mod}. */
public final class ModFunction extends DeclaredFunction implements FunctionMacro {
    public ModFunction() {
        super(
                new FunctionHelp("Math", "The remainder, as `x % y` gives it.", "mod(-7, 3)", "-1"),
                Signature.of("mod", null, ANY.named("x"), ANY.named("y")));
    }

    @Override
    public Expr expand(Signature signature, List<Expr> arguments, MacroContext context) {
        return context.operator(Op.REMAINDER, arguments);
    }
}
