package tarn.query.functions.text;

import static tarn.api.function.Signature.ParameterType.TEXT;

import java.util.BitSet;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.function.FunctionHelp;
import tarn.api.function.ScalarFunction;
import tarn.api.function.Signature;
import tarn.columns.function.DeclaredFunction;
import tarn.columns.function.RowKernels;

/** {@code trim}, {@code ltrim} and {@code rtrim}. */
public final class TrimFunction extends DeclaredFunction implements ScalarFunction {
    public TrimFunction() {
        super(
                new FunctionHelp(
                        "Text",
                        "Removes spaces, or any of the characters given, from both ends, the left or the right. Also written `trim(leading '0' from text)`.",
                        "ltrim('00420', '0')",
                        "420"),
                Stream.of("trim", "btrim", "ltrim", "rtrim")
                        .flatMap(name -> Stream.of(
                                Signature.of(name, ColumnType.TEXT, TEXT.named("text")),
                                Signature.of(name, ColumnType.TEXT, TEXT.named("text"), TEXT.named("characters"))))
                        .toArray(Signature[]::new));
    }

    @Override
    public Vector evaluate(Signature signature, List<Vector> arguments, int rows) {
        boolean left = !signature.name().equals("rtrim");
        boolean right = !signature.name().equals("ltrim");
        Function<String, BitSet> sets = RowKernels.cachingLast(
                characters -> characters.codePoints().collect(BitSet::new, BitSet::set, BitSet::or));
        return RowKernels.map(ColumnType.TEXT, arguments, rows, row -> {
            String text = row.text(0);
            BitSet unwanted = sets.apply(row.textOr(1, " "));
            int from = 0;
            int to = text.length();
            while (left && from < to && unwanted.get(text.codePointAt(from))) {
                from = text.offsetByCodePoints(from, 1);
            }
            while (right && from < to && unwanted.get(text.codePointBefore(to))) {
                to = text.offsetByCodePoints(to, -1);
            }
            return text.substring(from, to);
        });
    }
}
