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

/** {@code lpad} and {@code rpad}. */
public final class PadFunction extends DeclaredFunction implements ScalarFunction {

    public PadFunction() {
        super(
                new FunctionHelp(
                        "Text",
                        "Fills text to a length, on the left or the right, with spaces unless a fill is given. Longer text is cut.",
                        "lpad('7', 3, '0')",
                        "007"),
                Signature.of("lpad", ColumnType.TEXT, TEXT.named("text"), INT.named("length")),
                Signature.of("lpad", ColumnType.TEXT, TEXT.named("text"), INT.named("length"), TEXT.named("fill")),
                Signature.of("rpad", ColumnType.TEXT, TEXT.named("text"), INT.named("length")),
                Signature.of("rpad", ColumnType.TEXT, TEXT.named("text"), INT.named("length"), TEXT.named("fill")));
    }

    @Override
    public Vector evaluate(Signature signature, List<Vector> arguments, int rows) {
        return RowKernels.map(ColumnType.TEXT, arguments, rows, row -> {
            String text = CodePoints.slice(row.text(0), 0, row.integer(1));
            String fill = row.textOr(2, " ");
            long missing = Math.max(0, row.integer(1)) - CodePoints.count(text);
            if (missing == 0 || fill.isEmpty()) {
                return text;
            }
            RowKernels.checkLength((double) row.integer(1), signature.name());
            String padding = CodePoints.slice(fill.repeat((int) missing / CodePoints.count(fill) + 1), 0, missing);
            return signature.name().equals("lpad") ? padding + text : text + padding;
        });
    }
}
