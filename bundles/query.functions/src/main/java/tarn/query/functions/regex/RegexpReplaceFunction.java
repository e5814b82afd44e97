package tarn.query.functions.regex;

import static tarn.api.function.Signature.ParameterType.TEXT;

import java.util.List;
import java.util.Objects;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.function.FunctionHelp;
import tarn.api.function.ScalarFunction;
import tarn.api.function.Signature;
import tarn.columns.function.DeclaredFunction;
import tarn.columns.function.RowKernels;

/** {@code regexp_replace}. */
public final class RegexpReplaceFunction extends DeclaredFunction implements ScalarFunction {

    public RegexpReplaceFunction() {
        super(
                new FunctionHelp(
                        "Regular expressions",
                        "Replaces the first match, or with the flag g every match. In the replacement, `\\1` to `\\9` are the groups and `\\&` is the match.",
                        "regexp_replace('pump-07', '(\\w+)-(\\d+)', '\\2 \\1')",
                        "07 pump"),
                Signature.of(
                        "regexp_replace",
                        ColumnType.TEXT,
                        TEXT.named("text"),
                        TEXT.named("pattern"),
                        TEXT.named("replacement")),
                Signature.of(
                        "regexp_replace",
                        ColumnType.TEXT,
                        TEXT.named("text"),
                        TEXT.named("pattern"),
                        TEXT.named("replacement"),
                        TEXT.named("flags")));
    }

    @Override
    public Vector evaluate(Signature signature, List<Vector> arguments, int rows) {
        RegexCompiler patterns = new RegexCompiler();
        return RowKernels.map(ColumnType.TEXT, arguments, rows, row -> {
            String text = row.text(0);
            String flags = row.textOr(3, "");
            RegexMatches matches = new RegexMatches(patterns.compile(row.text(1), flags.replace("g", "")), text, 1);
            StringBuilder result = new StringBuilder();
            int copied = 0;
            for (boolean wanted = true; wanted && matches.next(); wanted = flags.contains("g")) {
                appendReplacement(result.append(text, copied, matches.start()), row.text(2), matches);
                copied = matches.end();
            }
            return result.append(text, copied, text.length()).toString();
        });
    }

    private static void appendReplacement(StringBuilder result, String replacement, RegexMatches match) {
        int at = 0;
        while (at < replacement.length()) {
            char character = replacement.charAt(at++);
            int group =
                    character == '\\' && at < replacement.length() ? "&123456789".indexOf(replacement.charAt(at)) : -1;
            if (group >= 0) {
                result.append(Objects.requireNonNullElse(match.group(group), ""));
            } else {
                result.append(character);
            }
            at += group >= 0 || (character == '\\' && replacement.startsWith("\\", at)) ? 1 : 0;
            RowKernels.checkLength(result.length(), "regexp_replace");
        }
    }
}
