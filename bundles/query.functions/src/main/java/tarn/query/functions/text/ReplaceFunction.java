package tarn.query.functions.text;

import static tarn.api.function.Signature.ParameterType.TEXT;

import java.util.List;
import java.util.function.Function;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.function.FunctionHelp;
import tarn.api.function.ScalarFunction;
import tarn.api.function.Signature;
import tarn.columns.function.DeclaredFunction;
import tarn.columns.function.RowKernels;

/** {@code replace}. */
public final class ReplaceFunction extends DeclaredFunction implements ScalarFunction {

    public ReplaceFunction() {
        super(
                new FunctionHelp("Text", "Replaces every occurrence of a text.", "replace('a-b-c', '-', '/')", "a/b/c"),
                Signature.of("replace", ColumnType.TEXT, TEXT.named("text"), TEXT.named("old"), TEXT.named("new")));
    }

    @Override
    public Vector evaluate(Signature signature, List<Vector> arguments, int rows) {
        Function<String, TextSearch> searches = RowKernels.cachingLast(TextSearch::new);
        return RowKernels.map(ColumnType.TEXT, arguments, rows, row -> {
            String text = row.text(0);
            StringBuilder result = new StringBuilder();
            int from = 0;
            for (int at : searches.apply(row.text(1)).occurrencesIn(text)) {
                result.append(text, from, at).append(row.text(2));
                from = at + row.text(1).length();
                RowKernels.checkLength(result.length(), signature.name());
            }
            return result.append(text, from, text.length()).toString();
        });
    }
}
