package tarn.query.functions.encoding;

import static tarn.api.function.Signature.ParameterType.TEXT;

import java.nio.charset.StandardCharsets;
import java.util.List;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.function.FunctionHelp;
import tarn.api.function.ScalarFunction;
import tarn.api.function.Signature;
import tarn.columns.function.DeclaredFunction;
import tarn.columns.function.RowKernels;

/** {@code octet_length}. */
public final class OctetLengthFunction extends DeclaredFunction implements ScalarFunction {
    public OctetLengthFunction() {
        super(
                new FunctionHelp("Text", "The number of bytes in UTF-8.", "octet_length('Pumpe ü')", "8"),
                Signature.of("octet_length", ColumnType.INT, TEXT.named("text")));
    }

    @Override
    public Vector evaluate(Signature signature, List<Vector> arguments, int rows) {
        return RowKernels.map(
                ColumnType.INT, arguments, rows, row -> (long) row.text(0).getBytes(StandardCharsets.UTF_8).length);
    }
}
