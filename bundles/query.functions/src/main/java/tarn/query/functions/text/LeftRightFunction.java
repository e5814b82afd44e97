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

/** {@code left} and {@code right}. */
public final class LeftRightFunction extends DeclaredFunction implements ScalarFunction {

    public LeftRightFunction() {
        super(
                new FunctionHelp(
                        "Text",
                        "The first or last n characters. A negative n leaves out that many at the other end.",
                        "left('pump-07', -3)",
                        "pump"),
                Signature.of("left", ColumnType.TEXT, TEXT.named("text"), INT.named("n")),
                Signature.of("right", ColumnType.TEXT, TEXT.named("text"), INT.named("n")));
    }

    @Override
    public Vector evaluate(Signature signature, List<Vector> arguments, int rows) {
        return RowKernels.map(ColumnType.TEXT, arguments, rows, row -> {
            int length = CodePoints.count(row.text(0));
            long kept = Math.max(0, row.integer(1) < 0 ? length + row.integer(1) : row.integer(1));
            return signature.name().equals("left")
                    ? CodePoints.slice(row.text(0), 0, kept)
                    : CodePoints.slice(row.text(0), length - kept, length);
        });
    }
}
