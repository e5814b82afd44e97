package tarn.query.functions.time;

import static tarn.api.function.Signature.ParameterType.FLOAT;
import static tarn.api.function.Signature.ParameterType.INT;
import static tarn.api.function.Signature.ParameterType.QUERY_ZONE;

import java.time.LocalDate;
import java.time.ZoneId;
import java.util.List;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.function.FunctionHelp;
import tarn.api.function.ScalarFunction;
import tarn.api.function.Signature;
import tarn.columns.function.ArgumentRow;
import tarn.columns.function.DeclaredFunction;
import tarn.columns.function.RowKernels;
import tarn.columns.time.Timestamps;
import tarn.columns.time.ZoneClock;
import tarn.columns.vector.VectorOps;

/** {@code make_timestamp} and {@code make_date}. */
public final class MakeTimestampFunction extends DeclaredFunction implements ScalarFunction {

    public MakeTimestampFunction() {
        super(
                new FunctionHelp(
                        "Time",
                        "The time with these parts in the query's zone, or null if there is no such date or time of day.",
                        "make_timestamp(2026, 3, 1, 10, 20, 30.5)",
                        "2026-03-01T10:20:30.500000Z"),
                Signature.of(
                        "make_timestamp",
                        ColumnType.TIMESTAMP,
                        INT.named("year"),
                        INT.named("month"),
                        INT.named("day"),
                        INT.named("hour"),
                        INT.named("minute"),
                        FLOAT.named("second"),
                        QUERY_ZONE.named("zone")),
                Signature.of(
                        "make_date",
                        ColumnType.TIMESTAMP,
                        INT.named("year"),
                        INT.named("month"),
                        INT.named("day"),
                        QUERY_ZONE.named("zone")));
    }

    @Override
    public Vector evaluate(Signature signature, List<Vector> arguments, int rows) {
        ZoneClock clock = new ZoneClock(ZoneId.of(VectorOps.text(arguments.get(arguments.size() - 1), 0)));
        boolean hasTime = signature.name().equals("make_timestamp");
        return RowKernels.map(ColumnType.TIMESTAMP, arguments, rows, row -> {
            long wall = hasTime ? wallTime(row, row.integer(3), row.integer(4), row.number(5)) : wallTime(row, 0, 0, 0);
            return wall == Timestamps.INVALID ? null : (Object) clock.toUtc(wall);
        });
    }

    private static long wallTime(ArgumentRow date, long hour, long minute, double second) {
        if (!within(date.integer(0), 1, 9_999)
                || !within(date.integer(1), 1, 12)
                || !within(hour, 0, 23)
                || !within(minute, 0, 59)
                || second < 0
                || second > 60) {
            return Timestamps.INVALID;
        }
        LocalDate month = LocalDate.of((int) date.integer(0), (int) date.integer(1), 1);
        return within(date.integer(2), 1, month.lengthOfMonth())
                ? (month.toEpochDay() + date.integer(2) - 1) * Timestamps.DAY
                        + hour * Timestamps.HOUR
                        + minute * Timestamps.MINUTE
                        + Math.round(second * Timestamps.SECOND)
                : Timestamps.INVALID;
    }

    private static boolean within(long value, long least, long greatest) {
        return value >= least && value <= greatest;
    }
}
