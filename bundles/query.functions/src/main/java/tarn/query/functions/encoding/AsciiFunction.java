package tarn.query.functions.encoding;

import static tarn.api.function.Signature.ParameterType.TEXT;

import java.util.List;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.function.FunctionHelp;
import tarn.api.function.ScalarFunction;
import tarn.api.function.Signature;
import tarn.columns.function.DeclaredFunction;
import tarn.columns.function.RowKernels;

/** {@code ascii}. */
public final class AsciiFunction extends DeclaredFunction implements ScalarFunction {

    public AsciiFunction() {
        super(
                new FunctionHelp(
                        "Text", "The Unicode number of the first character, or 0 for empty text.", "ascii('A')", "65"),
                Signature.of("ascii", ColumnType.INT, TEXT.named("text")));
    }

    @Override
    public Vector evaluate(Signature signature, List<Vector> arguments, int rows) {
        return RowKernels.map(
                ColumnType.INT,
                arguments,
                rows,
                row -> row.text(0).isEmpty() ? 0 : row.text(0).codePointAt(0));
    }
}
