package tarn.query.functions.json;

import static tarn.api.function.Signature.ParameterType.ANY;
import static tarn.api.function.Signature.ParameterType.TEXT;

import java.util.List;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.function.FunctionHelp;
import tarn.api.function.ScalarFunction;
import tarn.api.function.Signature;
import tarn.api.query.Expr;
import tarn.api.query.FunctionMacro;
import tarn.columns.function.DeclaredFunction;
import tarn.columns.function.RowKernels;
import tarn.query.functions.support.JsonTexts;

/** {@code to_json}. */
public final class ToJsonFunction extends DeclaredFunction implements FunctionMacro, ScalarFunction {
    private static final String QUOTE = "to_json_string";

    public ToJsonFunction() {
        super(
                new FunctionHelp(
                        "JSON",
                        "A value as JSON. Text and times become strings, as any value does in to_json_string.",
                        "to_json('pump')",
                        "\"pump\""),
                Signature.of("to_json", ColumnType.TEXT, ANY.named("value")),
                Signature.of("to_jsonb", ColumnType.TEXT, ANY.named("value")),
                Signature.of(QUOTE, ColumnType.TEXT, TEXT.named("text")));
    }

    @Override
    public Expr expand(Signature signature, List<Expr> arguments, MacroContext context) {
        if (signature.name().equals(QUOTE)) {
            return callWith(signature, arguments);
        }
        ColumnType type = arguments.get(0).type();
        return context.call(type.text() || type == ColumnType.TIMESTAMP ? QUOTE : "cast_text", arguments);
    }

    @Override
    public Vector evaluate(Signature signature, List<Vector> arguments, int rows) {
        return RowKernels.map(ColumnType.TEXT, arguments, rows, row -> {
            String json = JsonTexts.quoted(row.text(0));
            RowKernels.checkLength(json.length(), signature.name());
            return json;
        });
    }
}
