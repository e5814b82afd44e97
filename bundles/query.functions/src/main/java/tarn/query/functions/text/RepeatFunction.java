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

/** {@code repeat}. */
public final class RepeatFunction extends DeclaredFunction implements ScalarFunction {

    public RepeatFunction() {
        super(
                new FunctionHelp("Text", "The text so many times.", "repeat('=', 3)", "==="),
                Signature.of("repeat", ColumnType.TEXT, TEXT.named("text"), INT.named("times")));
    }

    @Override
    public Vector evaluate(Signature signature, List<Vector> arguments, int rows) {
        return RowKernels.map(ColumnType.TEXT, arguments, rows, row -> {
            long times = row.text(0).isEmpty() ? 0 : Math.max(0, row.integer(1));
            RowKernels.checkLength((double) times * row.text(0).length(), signature.name());
            return row.text(0).repeat((int) times);
        });
    }
}
