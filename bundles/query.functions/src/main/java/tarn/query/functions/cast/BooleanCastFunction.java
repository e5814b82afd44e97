package tarn.query.functions.cast;

import static tarn.api.function.Signature.ParameterType.ANY;

import java.util.List;
import java.util.Locale;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.columns.function.RowKernels;
import tarn.columns.vector.VectorOps;

/** A number is true unless it is zero. Text is read as PostgreSQL reads it. */
public final class BooleanCastFunction extends CastFunction {
    public BooleanCastFunction() {
        super("bool", ColumnType.BOOL, "a boolean", ANY.named("value"));
    }

    @Override
    boolean convertsPlainly(ColumnType source) {
        return source == ColumnType.INT || source == ColumnType.FLOAT;
    }

    @Override
    Vector convert(List<Vector> arguments, int rows) {
        if (arguments.get(0).type() == ColumnType.NUMERIC_TEXT) {
            return VectorOps.convert(
                    VectorOps.convert(arguments.get(0), rows, ColumnType.FLOAT), rows, ColumnType.BOOL);
        }
        return RowKernels.map(ColumnType.BOOL, arguments, rows, row -> switch (row.text(0)
                .strip()
                .toLowerCase(Locale.ROOT)) {
            case "t", "true", "y", "yes", "on", "1" -> true;
            case "f", "false", "n", "no", "off", "0" -> false;
            default -> null;
        });
    }
}
