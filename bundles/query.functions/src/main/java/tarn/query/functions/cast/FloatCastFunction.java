package tarn.query.functions.cast;

import static tarn.api.function.Signature.ParameterType.ANY;

import java.util.List;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.columns.function.RowKernels;
import tarn.columns.vector.NumberSpelling;
import tarn.columns.vector.ScalarValues;

/** Text must spell a finite number. Here {@code 1e3} is one, although elsewhere it may be a serial number. */
public final class FloatCastFunction extends CastFunction {
    public FloatCastFunction() {
        super("float", ColumnType.FLOAT, "a number", ANY.named("value"));
    }

    @Override
    boolean convertsPlainly(ColumnType source) {
        return source == ColumnType.INT || source == ColumnType.BOOL;
    }

    @Override
    Vector convert(List<Vector> arguments, int rows) {
        return RowKernels.map(ColumnType.FLOAT, arguments, rows, row -> {
            double number = ScalarValues.parseDouble(
                    NumberSpelling.withSignedExponent(row.text(0).strip()));
            return Double.isNaN(number) ? null : (Object) number;
        });
    }
}
