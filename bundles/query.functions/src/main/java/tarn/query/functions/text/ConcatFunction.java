package tarn.query.functions.text;

import static tarn.api.function.Signature.ParameterType.TEXT;

import java.util.List;
import java.util.stream.Stream;
import tarn.api.data.ColumnType;
import tarn.api.function.FunctionHelp;
import tarn.api.function.Signature;
import tarn.api.query.Expr;
import tarn.api.query.FunctionMacro;
import tarn.columns.function.DeclaredFunction;
import tarn.query.functions.support.MacroArguments;

/** {@code concat}. */
public final class ConcatFunction extends DeclaredFunction implements FunctionMacro {
    public ConcatFunction() {
        super(
                new FunctionHelp(
                        "Text",
                        "Joins the values as text. Unlike `||`, it skips nulls.",
                        "concat('line', null, 2)",
                        "line2"),
                Signature.of("concat", ColumnType.TEXT, TEXT.named("value")).repeatingLast());
    }

    @Override
    public Expr expand(Signature signature, List<Expr> arguments, MacroContext context) {
        return context.call(
                "concat_ws",
                Stream.concat(Stream.of(MacroArguments.text("")), arguments.stream())
                        .toList());
    }
}
