package tarn.query.functions.text;

import static tarn.api.function.Signature.ParameterType.TEXT;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.function.FunctionHelp;
import tarn.api.function.ScalarFunction;
import tarn.api.function.Signature;
import tarn.columns.function.DeclaredFunction;
import tarn.columns.function.RowKernels;
import tarn.query.functions.support.JsonTexts;

/** {@code string_to_array}. */
public final class StringToArrayFunction extends DeclaredFunction implements ScalarFunction {
    public StringToArrayFunction() {
        super(
                new FunctionHelp(
                        "Text",
                        "The parts between separators, as a JSON array.",
                        "(string_to_array('plant/line2/pump', '/'))[2]",
                        "line2"),
                Signature.of("string_to_array", ColumnType.TEXT, TEXT.named("text"), TEXT.named("separator")));
    }

    @Override
    public Vector evaluate(Signature signature, List<Vector> arguments, int rows) {
        Function<String, TextSearch> searches = RowKernels.cachingLast(TextSearch::new);
        return RowKernels.map(ColumnType.TEXT, arguments, rows, row -> {
            String text = row.text(0);
            int[] separators = searches.apply(row.text(1)).occurrencesIn(text);
            RowKernels.checkLength(text.length() + 2.0 * separators.length, signature.name());
            List<@Nullable String> parts = new ArrayList<>();
            int from = 0;
            for (int separator : separators) {
                parts.add(text.substring(from, separator));
                from = separator + row.text(1).length();
            }
            if (!text.isEmpty()) {
                parts.add(text.substring(from));
            }
            return JsonTexts.array(parts, signature.name());
        });
    }
}
