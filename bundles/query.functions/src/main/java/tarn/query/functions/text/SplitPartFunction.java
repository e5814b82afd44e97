package tarn.query.functions.text;

import static tarn.api.function.Signature.ParameterType.INT;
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
import tarn.query.functions.support.FunctionErrors;

/** {@code split_part}. */
public final class SplitPartFunction extends DeclaredFunction implements ScalarFunction {

    public SplitPartFunction() {
        super(
                new FunctionHelp(
                        "Text",
                        "The nth part between separators, or empty text. A negative n counts from the end.",
                        "split_part('plant/line2/pump', '/', 2)",
                        "line2"),
                Signature.of(
                        "split_part", ColumnType.TEXT, TEXT.named("text"), TEXT.named("separator"), INT.named("n")));
    }

    @Override
    public Vector evaluate(Signature signature, List<Vector> arguments, int rows) {
        Function<String, TextSearch> searches = RowKernels.cachingLast(TextSearch::new);
        return RowKernels.map(ColumnType.TEXT, arguments, rows, row -> {
            if (row.integer(2) == 0) {
                throw FunctionErrors.invalid("split_part() counts parts from 1, or from -1 for the last.");
            }
            String text = row.text(0);
            int[] separators = searches.apply(row.text(1)).occurrencesIn(text);
            long part = row.integer(2) > 0 ? row.integer(2) - 1 : separators.length + 1 + row.integer(2);
            if (part < 0 || part > separators.length) {
                return "";
            }
            int from = part == 0 ? 0 : separators[(int) part - 1] + row.text(1).length();
            return text.substring(from, part == separators.length ? text.length() : separators[(int) part]);
        });
    }
}
