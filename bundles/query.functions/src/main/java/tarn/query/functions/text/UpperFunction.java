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

/** {@code upper}. */
public final class UpperFunction extends DeclaredFunction implements FunctionMacro {
    public UpperFunction() {
        super(
                new FunctionHelp("Text", "The text in upper case.", "upper('Pump')", "PUMP"),
                Signature.of("upper", ColumnType.TEXT, ANY.named("text")));
    }

    @Override
    public Expr expand(Signature signature, List<Expr> arguments, MacroContext context) {
        return context.operator(Op.UPPER, arguments);
    }
}
