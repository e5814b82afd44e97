package tarn.query.functions.regex;

import static tarn.api.function.Signature.ParameterType.TEXT;

import com.google.re2j.Matcher;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.function.FunctionHelp;
import tarn.api.function.ScalarFunction;
import tarn.api.function.Signature;
import tarn.columns.function.DeclaredFunction;
import tarn.columns.function.RowKernels;
import tarn.query.functions.support.JsonTexts;

/** {@code regexp_match}. */
public final class RegexpMatchFunction extends DeclaredFunction implements ScalarFunction {
    public RegexpMatchFunction() {
        super(
                new FunctionHelp(
                        "Regular expressions",
                        "The groups of the first match as an array, or the match itself if the pattern has no groups.",
                        "(regexp_match('pump-07', '(\\w+)-(\\d+)'))[2]",
                        "07"),
                Signature.of("regexp_match", ColumnType.TEXT, TEXT.named("text"), TEXT.named("pattern")),
                Signature.of(
                        "regexp_match",
                        ColumnType.TEXT,
                        TEXT.named("text"),
                        TEXT.named("pattern"),
                        TEXT.named("flags")));
    }

    @Override
    public Vector evaluate(Signature signature, List<Vector> arguments, int rows) {
        RegexCompiler patterns = new RegexCompiler();
        return RowKernels.map(ColumnType.TEXT, arguments, rows, row -> {
            Matcher match = patterns.compile(row.text(1), row.textOr(2, "")).matcher(row.text(0));
            if (!match.find()) {
                return null;
            }
            List<@Nullable String> groups = new ArrayList<>();
            long length = 0;
            for (int group = Math.min(1, match.groupCount()); group <= match.groupCount(); group++) {
                length += match.end(group) - match.start(group);
                RowKernels.checkLength((double) length, signature.name());
                groups.add(match.group(group));
            }
            return JsonTexts.array(groups, signature.name());
        });
    }
}
