package tarn.query.functions.time;

import static tarn.api.function.Signature.ParameterType.TIMESTAMP;

import java.util.List;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.function.FunctionHelp;
import tarn.api.function.ScalarFunction;
import tarn.api.function.Signature;
import tarn.columns.function.DeclaredFunction;
import tarn.columns.function.NumberKernels;
import tarn.columns.time.Timestamps;
import tarn.columns.vector.VectorOps;

/** {@code epoch}. */
public final class EpochFunction extends DeclaredFunction implements ScalarFunction {

    public EpochFunction() {
        super(
                new FunctionHelp(
                        "Time", "The seconds since 1970-01-01 00:00 UTC.", "epoch('1970-01-01 00:01:30.5')", "90.5"),
                Signature.of("epoch", ColumnType.FLOAT, TIMESTAMP.named("time")));
    }

    @Override
    public Vector evaluate(Signature signature, List<Vector> arguments, int rows) {
        return NumberKernels.mapDoubles(
                VectorOps.convert(arguments.get(0), rows, ColumnType.FLOAT),
                rows,
                micros -> micros / Timestamps.SECOND);
    }
}
