package tarn.query.functions.cast;

import static tarn.api.function.Signature.ParameterType.ANY;
import static tarn.api.function.Signature.ParameterType.QUERY_ZONE;

import java.math.BigDecimal;
import java.time.ZoneId;
import java.util.List;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.columns.function.RowKernels;
import tarn.columns.time.Timestamps;
import tarn.columns.vector.VectorOps;

/** Reads a value as a time literal is read: text in the query's zone, and a number as an epoch. */
public final class TimestampCastFunction extends CastFunction {
    public TimestampCastFunction() {
        super(
                "timestamp",
                ColumnType.TIMESTAMP,
                "a time such as 2026-03-01 10:00:00",
                ANY.named("value"),
                QUERY_ZONE.named("zone"));
    }

    @Override
    boolean convertsPlainly(ColumnType source) {
        return false;
    }

    @Override
    Vector convert(List<Vector> arguments, int rows) {
        Timestamps times = new Timestamps(ZoneId.of(VectorOps.text(arguments.get(1), 0)));
        return RowKernels.map(ColumnType.TIMESTAMP, arguments, rows, row -> {
            Object value = row.value(0);
            long micros = value instanceof Long epoch
                    ? Timestamps.fromEpoch(epoch)
                    : value instanceof Double epoch
                            ? Timestamps.fromEpoch(BigDecimal.valueOf(epoch).toPlainString())
                            : times.parseOrEpoch(String.valueOf(value));
            return micros == Timestamps.INVALID ? null : (Object) micros;
        });
    }
}
