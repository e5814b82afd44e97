package tarn.query.functions.text;

import static tarn.api.function.Signature.ParameterType.ANY;

import java.util.List;
import tarn.api.data.ColumnType;
import tarn.api.function.FunctionHelp;
import tarn.api.function.Signature;
import tarn.api.query.Expr;
import tarn.api.query.FunctionMacro;
import tarn.api.query.Op;
import tarn.columns.function.DeclaredFunction;

/** {@code lower}. */
public final class LowerFunction extends DeclaredFunction implements FunctionMacro {
    public LowerFunction() {
        super(
                new FunctionHelp("Text", "The text in lower case.", "lower('Pump')", "pump"),
                Signature.of("lower", ColumnType.TEXT, ANY.named("text")));
    }

    @Override
    public Expr expand(Signature signature, List<Expr> arguments, MacroContext context) {
        return context.operator(Op.LOWER, arguments);
    }
}
