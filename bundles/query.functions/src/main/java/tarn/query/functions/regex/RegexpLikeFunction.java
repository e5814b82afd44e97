package tarn.query.functions.regex;

import static tarn.api.function.Signature.ParameterType.TEXT;

import java.util.List;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.function.FunctionHelp;
import tarn.api.function.ScalarFunction;
import tarn.api.function.Signature;
import tarn.columns.function.DeclaredFunction;
import tarn.columns.function.RowKernels;

/** {@code regexp_like}. */
public final class RegexpLikeFunction extends DeclaredFunction implements ScalarFunction {

    public RegexpLikeFunction() {
        super(
                new FunctionHelp(
                        "Regular expressions",
                        "Whether some part of the text matches. Also written `text ~ pattern`, and `~*` to ignore case.",
                        "regexp_like('Pump-07', '^pump-\\d+$', 'i')",
                        "true"),
                Signature.of("regexp_like", ColumnType.BOOL, TEXT.named("text"), TEXT.named("pattern")),
                Signature.of(
                        "regexp_like",
                        ColumnType.BOOL,
                        TEXT.named("text"),
                        TEXT.named("pattern"),
                        TEXT.named("flags")));
    }

    @Override
    public Vector evaluate(Signature signature, List<Vector> arguments, int rows) {
        RegexCompiler patterns = new RegexCompiler();
        return RowKernels.map(
                ColumnType.BOOL,
                arguments,
                rows,
                row -> patterns.compile(row.text(1), row.textOr(2, ""))
                        .matcher(row.text(0))
                        .find());
    }
}
