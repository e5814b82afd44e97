package tarn.query.functions.regex;

import static tarn.api.function.Signature.ParameterType.TEXT;

import com.google.re2j.Matcher;
import java.util.List;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.function.FunctionHelp;
import tarn.api.function.ScalarFunction;
import tarn.api.function.Signature;
import tarn.columns.function.DeclaredFunction;
import tarn.columns.function.RowKernels;

/** {@code substring} by a pattern. */
public final class RegexSubstringFunction extends DeclaredFunction implements ScalarFunction {

    public RegexSubstringFunction() {
        super(
                new FunctionHelp(
                        "Regular expressions",
                        "The first match, or its first group if the pattern has one. Also written `substring(text from pattern)`.",
                        "substring('pump-07' from '-(\\d+)')",
                        "07"),
                Signature.of("substring", ColumnType.TEXT, TEXT.named("text"), TEXT.named("pattern")));
    }

    @Override
    public Vector evaluate(Signature signature, List<Vector> arguments, int rows) {
        RegexCompiler patterns = new RegexCompiler();
        return RowKernels.map(ColumnType.TEXT, arguments, rows, row -> {
            Matcher match = patterns.compile(row.text(1), "").matcher(row.text(0));
            return match.find() ? match.group(Math.min(1, match.groupCount())) : null;
        });
    }
}
