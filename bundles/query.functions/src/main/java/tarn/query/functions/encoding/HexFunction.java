package tarn.query.functions.encoding;

import static tarn.api.function.Signature.ParameterType.INT;

import java.util.List;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.function.FunctionHelp;
import tarn.api.function.ScalarFunction;
import tarn.api.function.Signature;
import tarn.columns.function.DeclaredFunction;
import tarn.columns.function.RowKernels;

/** {@code to_hex}. */
public final class HexFunction extends DeclaredFunction implements ScalarFunction {

    public HexFunction() {
        super(
                new FunctionHelp(
                        "Text",
                        "An integer in hexadecimal. A negative one is shown as its 64 bits.",
                        "to_hex(255)",
                        "ff"),
                Signature.of("to_hex", ColumnType.TEXT, INT.named("number")));
    }

    @Override
    public Vector evaluate(Signature signature, List<Vector> arguments, int rows) {
        return RowKernels.map(ColumnType.TEXT, arguments, rows, row -> Long.toHexString(row.integer(0)));
    }
}
