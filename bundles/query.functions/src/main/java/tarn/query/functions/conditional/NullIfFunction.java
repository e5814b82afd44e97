package tarn.query.functions.conditional;

import static tarn.api.function.Signature.ParameterType.ANY;

import java.util.List;
import tarn.api.data.ColumnType;
import tarn.api.function.FunctionHelp;
import tarn.api.function.Signature;
import tarn.api.query.Expr;
import tarn.api.query.FunctionMacro;
import tarn.api.query.Op;
import tarn.columns.function.DeclaredFunction;

/** {@code nullif}. */
public final class NullIfFunction extends DeclaredFunction implements FunctionMacro {
    public NullIfFunction() {
        super(
                new FunctionHelp(
                        "Conditions", "Null if the two are equal, and otherwise the first.", "nullif(7, -999)", "7"),
                Signature.of("nullif", null, ANY.named("value"), ANY.named("marker")));
    }

    @Override
    public Expr expand(Signature signature, List<Expr> arguments, MacroContext context) {
        Expr equal = context.operator(Op.EQUAL, arguments);
        return context.operator(Op.CASE, List.of(equal, new Expr.Literal(ColumnType.TEXT, null), arguments.get(0)));
    }
}
