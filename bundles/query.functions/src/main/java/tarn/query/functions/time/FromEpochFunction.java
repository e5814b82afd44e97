package tarn.query.functions.time;

import static tarn.api.function.Signature.ParameterType.FLOAT;

import java.util.List;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.function.FunctionHelp;
import tarn.api.function.ScalarFunction;
import tarn.api.function.Signature;
import tarn.columns.function.DeclaredFunction;
import tarn.columns.time.Timestamps;
import tarn.columns.vector.VectorBuilder;
import tarn.columns.vector.VectorOps;

/** {@code to_timestamp} of a number. */
public final class FromEpochFunction extends DeclaredFunction implements ScalarFunction {

    public FromEpochFunction() {
        super(
                new FunctionHelp(
                        "Time",
                        "The time so many seconds after 1970-01-01 00:00 UTC, or null if it is outside the years 1 to 9999.",
                        "to_timestamp(90.5)",
                        "1970-01-01T00:01:30.500000Z"),
                Signature.of("to_timestamp", ColumnType.TIMESTAMP, FLOAT.named("seconds")));
    }

    @Override
    public Vector evaluate(Signature signature, List<Vector> arguments, int rows) {
        double[] seconds = VectorOps.doubles(arguments.get(0));
        VectorBuilder times = new VectorBuilder(ColumnType.TIMESTAMP, rows);
        for (int row = 0; row < rows; row++) {
            // The whole seconds are scaled apart, because a float cannot hold every microsecond of a distant time.
            double whole = Math.floor(seconds[row]);
            long micros = ((long) whole) * Timestamps.SECOND + Math.round((seconds[row] - whole) * Timestamps.SECOND);
            if (arguments.get(0).isNull(row) || Math.abs(whole) > 1e12 || !Timestamps.isValid(micros)) {
                times.addNull();
            } else {
                times.addLong(micros);
            }
        }
        return times.build();
    }
}
