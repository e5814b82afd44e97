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

/** {@code chr}. */
public final class ChrFunction extends DeclaredFunction implements ScalarFunction {

    public ChrFunction() {
        super(
                new FunctionHelp(
                        "Text", "The character with a Unicode number, or null if there is none.", "chr(176)", "°"),
                Signature.of("chr", ColumnType.TEXT, INT.named("number")));
    }

    @Override
    public Vector evaluate(Signature signature, List<Vector> arguments, int rows) {
        return RowKernels.map(ColumnType.TEXT, arguments, rows, row -> {
            long number = row.integer(0);
            boolean isCharacter = number >= 0
                    && number <= Character.MAX_CODE_POINT
                    && Character.getType((int) number) != Character.SURROGATE;
            return isCharacter ? Character.toString((int) number) : null;
        });
    }
}
