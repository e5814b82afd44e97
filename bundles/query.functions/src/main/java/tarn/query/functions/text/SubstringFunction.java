package tarn.query.functions.text;

import static tarn.api.function.Signature.ParameterType.INT;
import static tarn.api.function.Signature.ParameterType.TEXT;

import java.util.List;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.function.FunctionHelp;
import tarn.api.function.ScalarFunction;
import tarn.api.function.Signature;
import tarn.columns.function.DeclaredFunction;
import tarn.columns.function.RowKernels;
import tarn.query.functions.support.CodePoints;

/** {@code substr} by position. */
public final class SubstringFunction extends DeclaredFunction implements ScalarFunction {

    public SubstringFunction() {
        super(
                new FunctionHelp(
                        "Text",
                        "So many characters from a position, or all the rest. Also written `substring(text from start for count)`.",
                        "substr('pump', 2, 2)",
                        "um"),
                Signature.of("substr", ColumnType.TEXT, TEXT.named("text"), INT.named("start")),
                Signature.of("substr", ColumnType.TEXT, TEXT.named("text"), INT.named("start"), INT.named("count")),
                Signature.of("substring", ColumnType.TEXT, TEXT.named("text"), INT.named("start")),
                Signature.of("substring", ColumnType.TEXT, TEXT.named("text"), INT.named("start"), INT.named("count")));
    }

    @Override
    public Vector evaluate(Signature signature, List<Vector> arguments, int rows) {
        return RowKernels.map(ColumnType.TEXT, arguments, rows, row -> {
            long start = row.integer(1);
            long count = row.integerOr(2, 0);
            if (count < 0) {
                return null;
            }
            long from = start == Long.MIN_VALUE ? start : start - 1;
            boolean toEnd = row.size() == 2 || (from > 0 && from + count < 0);
            return CodePoints.slice(row.text(0), from, toEnd ? Long.MAX_VALUE : from + count);
        });
    }
}
