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
import tarn.query.functions.support.CodePoints;

/** {@code length}. */
public final class LengthFunction extends DeclaredFunction implements ScalarFunction {

    public LengthFunction() {
        super(
                new FunctionHelp("Text", "The number of characters.", "length('Pumpe ü')", "7"),
                Signature.of("length", ColumnType.INT, TEXT.named("text")),
                Signature.of("char_length", ColumnType.INT, TEXT.named("text")),
                Signature.of("character_length", ColumnType.INT, TEXT.named("text")));
    }

    @Override
    public Vector evaluate(Signature signature, List<Vector> arguments, int rows) {
        return RowKernels.map(ColumnType.INT, arguments, rows, row -> CodePoints.count(row.text(0)));
    }
}
