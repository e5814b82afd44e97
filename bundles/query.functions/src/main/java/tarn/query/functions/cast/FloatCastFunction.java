package tarn.query.functions.cast;

import static tarn.api.function.Signature.ParameterType.ANY;

import java.util.List;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.columns.vector.VectorOps;

/** Text must spell a finite number. */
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
        return VectorOps.convert(arguments.get(0), rows, ColumnType.FLOAT);
    }
}
