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

/** {@code strpos}. */
public final class PositionFunction extends DeclaredFunction implements ScalarFunction {

    public PositionFunction() {
        super(
                new FunctionHelp(
                        "Text",
                        "Where a part first occurs, or 0. Also written `position(part in text)`.",
                        "strpos('pump-07', '-')",
                        "5"),
                Signature.of("strpos", ColumnType.INT, TEXT.named("text"), TEXT.named("part")),
                Signature.of("instr", ColumnType.INT, TEXT.named("text"), TEXT.named("part")));
    }

    @Override
    public Vector evaluate(Signature signature, List<Vector> arguments, int rows) {
        Function<String, TextSearch> searches = RowKernels.cachingLast(TextSearch::new);
        return RowKernels.map(ColumnType.INT, arguments, rows, row -> {
            int at = searches.apply(row.text(1)).indexIn(row.text(0), 0);
            return at < 0 ? 0 : row.text(0).codePointCount(0, at) + 1;
        });
    }
}
