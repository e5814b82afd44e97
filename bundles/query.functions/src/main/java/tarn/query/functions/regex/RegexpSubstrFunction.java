package tarn.query.functions.regex;

import static tarn.api.function.Signature.ParameterType.INT;
import static tarn.api.function.Signature.ParameterType.TEXT;

import java.util.List;
import java.util.stream.IntStream;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.function.FunctionHelp;
import tarn.api.function.ScalarFunction;
import tarn.api.function.Signature;
import tarn.columns.function.DeclaredFunction;
import tarn.columns.function.RowKernels;
import tarn.query.functions.support.FunctionErrors;

/** {@code regexp_substr}. */
public final class RegexpSubstrFunction extends DeclaredFunction implements ScalarFunction {
    private static final List<Signature.Parameter> PARAMETERS = List.of(
            TEXT.named("text"),
            TEXT.named("pattern"),
            INT.named("start"),
            INT.named("n"),
            TEXT.named("flags"),
            INT.named("group"));

    public RegexpSubstrFunction() {
        super(
                new FunctionHelp(
                        "Regular expressions",
                        "The nth match from a position, or one of its groups; null if there is none.",
                        "regexp_substr('E1 E22 W3', '\\d+', 1, 2)",
                        "22"),
                IntStream.rangeClosed(2, PARAMETERS.size())
                        .mapToObj(count ->
                                new Signature("regexp_substr", PARAMETERS.subList(0, count), ColumnType.TEXT, false))
                        .toArray(Signature[]::new));
    }

    @Override
    public Vector evaluate(Signature signature, List<Vector> arguments, int rows) {
        RegexCompiler patterns = new RegexCompiler();
        return RowKernels.map(ColumnType.TEXT, arguments, rows, row -> {
            if (row.integerOr(3, 1) < 1 || row.integerOr(5, 0) < 0) {
                throw FunctionErrors.invalid(
                        "regexp_substr() counts matches from 1, and groups from 1 with 0 for the whole match.");
            }
            RegexMatches matches = new RegexMatches(
                    patterns.compile(row.text(1), row.textOr(4, "")), row.text(0), row.integerOr(2, 1));
            for (long found = 0; found < row.integerOr(3, 1); found++) {
                if (!matches.next()) {
                    return null;
                }
            }
            return matches.group(row.integerOr(5, 0));
        });
    }
}
