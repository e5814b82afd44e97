package tarn.query.functions.regex;

import static tarn.api.function.Signature.ParameterType.INT;
import static tarn.api.function.Signature.ParameterType.TEXT;

import java.util.List;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.function.FunctionHelp;
import tarn.api.function.ScalarFunction;
import tarn.api.function.Signature;
import tarn.columns.function.DeclaredFunction;
import tarn.columns.function.RowKernels;

/** {@code regexp_count}. */
public final class RegexpCountFunction extends DeclaredFunction implements ScalarFunction {

    public RegexpCountFunction() {
        super(
                new FunctionHelp(
                        "Regular expressions",
                        "The number of matches, from a position if one is given.",
                        "regexp_count('E1 E22 W3', 'E\\d+')",
                        "2"),
                Signature.of("regexp_count", ColumnType.INT, TEXT.named("text"), TEXT.named("pattern")),
                Signature.of(
                        "regexp_count", ColumnType.INT, TEXT.named("text"), TEXT.named("pattern"), INT.named("start")),
                Signature.of(
                        "regexp_count",
                        ColumnType.INT,
                        TEXT.named("text"),
                        TEXT.named("pattern"),
                        INT.named("start"),
                        TEXT.named("flags")));
    }

    @Override
    public Vector evaluate(Signature signature, List<Vector> arguments, int rows) {
        RegexCompiler patterns = new RegexCompiler();
        return RowKernels.map(ColumnType.INT, arguments, rows, row -> {
            RegexMatches matches = new RegexMatches(
                    patterns.compile(row.text(1), row.textOr(3, "")), row.text(0), row.integerOr(2, 1));
            long count = 0;
            while (matches.next()) {
                count++;
            }
            return count;
        });
    }
}
