package tarn.query.functions.text;

import static tarn.api.function.Signature.ParameterType.TEXT;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PrimitiveIterator;
import java.util.function.Function;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.function.FunctionHelp;
import tarn.api.function.ScalarFunction;
import tarn.api.function.Signature;
import tarn.columns.function.DeclaredFunction;
import tarn.columns.function.RowKernels;
import tarn.query.functions.support.FunctionErrors;

/** {@code translate}. */
public final class TranslateFunction extends DeclaredFunction implements ScalarFunction {
    private static final int REMOVED = -1;
    private static final int MAX_LIST_LENGTH = 10_000;

    public TranslateFunction() {
        super(
                new FunctionHelp(
                        "Text",
                        "Replaces each character of one list with the one at its place in another, or with nothing.",
                        "translate('1.234,5', ',.', '.')",
                        "1234.5"),
                Signature.of("translate", ColumnType.TEXT, TEXT.named("text"), TEXT.named("from"), TEXT.named("to")));
    }

    @Override
    public Vector evaluate(Signature signature, List<Vector> arguments, int rows) {
        Function<List<String>, Map<Integer, Integer>> tables = RowKernels.cachingLast(TranslateFunction::table);
        return RowKernels.map(ColumnType.TEXT, arguments, rows, row -> {
            Map<Integer, Integer> table = tables.apply(List.of(row.text(1), row.text(2)));
            int[] kept = row.text(0)
                    .codePoints()
                    .map(character -> table.getOrDefault(character, character))
                    .filter(character -> character != REMOVED)
                    .toArray();
            return new String(kept, 0, kept.length);
        });
    }

    private static Map<Integer, Integer> table(List<String> fromAndTo) {
        if (fromAndTo.get(0).length() > MAX_LIST_LENGTH) {
            throw FunctionErrors.invalid("translate() takes a list of at most 10,000 characters.");
        }
        Map<Integer, Integer> table = new HashMap<>();
        PrimitiveIterator.OfInt to = fromAndTo.get(1).codePoints().iterator();
        fromAndTo.get(0).codePoints().forEach(from -> table.putIfAbsent(from, to.hasNext() ? to.nextInt() : REMOVED));
        return table;
    }
}
