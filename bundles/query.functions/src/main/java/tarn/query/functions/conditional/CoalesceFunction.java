package tarn.query.functions.conditional;

import static tarn.api.function.Signature.ParameterType.ANY;

import java.util.List;
import tarn.api.function.FunctionHelp;
import tarn.api.function.Signature;
import tarn.api.query.Expr;
import tarn.api.query.FunctionMacro;
import tarn.api.query.Op;
import tarn.columns.function.DeclaredFunction;

/** {@code coalesce}, which SQLite also calls {@code ifnull}. */
public final class CoalesceFunction extends DeclaredFunction implements FunctionMacro {
    public CoalesceFunction() {
        super(
                new FunctionHelp("Conditions", "The first argument that is not null.", "coalesce(null, 3, 4)", "3"),
                Signature.of("coalesce", null, ANY.named("value")).repeatingLast(),
                Signature.of("ifnull", null, ANY.named("value")).repeatingLast());
    }

    @Override
    public Expr expand(Signature signature, List<Expr> arguments, MacroContext context) {
        return context.operator(Op.COALESCE, arguments);
    }
}
