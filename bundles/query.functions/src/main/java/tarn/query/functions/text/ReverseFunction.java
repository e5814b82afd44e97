package tarn.query.functions.text;

import static tarn.api.function.Signature.ParameterType.TEXT;

import java.util.List;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.function.FunctionHelp;
import tarn.api.function.ScalarFunction;
import tarn.api.function.Signature;
import tarn.columns.function.DeclaredFunction;
import tarn.columns.function.RowKernels;

/** {@code reverse}. */
public final class ReverseFunction extends DeclaredFunction implements ScalarFunction {

    public ReverseFunction() {
        super(
                new FunctionHelp("Text", "The characters in reverse order.", "reverse('pump')", "pmup"),
                Signature.of("reverse", ColumnType.TEXT, TEXT.named("text")));
    }

    @Override
    public Vector evaluate(Signature signature, List<Vector> arguments, int rows) {
        return RowKernels.map(
                ColumnType.TEXT,
                arguments,
                rows,
                row -> new StringBuilder(row.text(0)).reverse().toString());
    }
}
