package tarn.query.functions.time;

import static tarn.api.function.Signature.ParameterType.INTERVAL;
import static tarn.api.function.Signature.ParameterType.QUERY_ZONE;
import static tarn.api.function.Signature.ParameterType.TIMESTAMP;

import java.time.LocalDate;
import java.time.ZoneId;
import java.util.List;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.function.FunctionHelp;
import tarn.api.function.ScalarFunction;
import tarn.api.function.Signature;
import tarn.api.query.Expr;
import tarn.api.query.FunctionMacro;
import tarn.api.query.Interval;
import tarn.api.query.Op;
import tarn.columns.function.DeclaredFunction;
import tarn.columns.function.NumberKernels;
import tarn.columns.time.IntervalParser;
import tarn.columns.time.Timestamps;
import tarn.columns.time.ZoneClock;
import tarn.columns.vector.VectorOps;
import tarn.query.functions.support.FunctionErrors;
import tarn.query.functions.support.MacroArguments;

/** {@code time + interval}. */
public final class AddIntervalFunction extends DeclaredFunction implements FunctionMacro, ScalarFunction {

    public AddIntervalFunction() {
        super(
                new FunctionHelp(
                        "Time",
                        "Also written `time + interval '…'`. Months follow the calendar in the query's zone, and a day is 24 hours.",
                        "add_interval('2026-01-31', '1 month')",
                        "2026-02-28T00:00:00.000000Z"),
                Signature.of(
                        "add_interval",
                        ColumnType.TIMESTAMP,
                        TIMESTAMP.named("time"),
                        INTERVAL.named("length"),
                        QUERY_ZONE.named("zone")));
    }

    @Override
    public Expr expand(Signature signature, List<Expr> arguments, MacroContext context) {
        Interval length = IntervalParser.parse(String.valueOf(MacroArguments.constant(arguments.get(1))));
        return length.months() != 0
                ? callWith(signature, arguments)
                : new Expr.Call(
                        Op.ADD,
                        ColumnType.TIMESTAMP,
                        List.of(arguments.get(0), new Expr.Literal(ColumnType.INT, length.micros())));
    }

    @Override
    public Vector evaluate(Signature signature, List<Vector> arguments, int rows) {
        ZoneClock clock = new ZoneClock(ZoneId.of(VectorOps.text(arguments.get(2), 0)));
        return NumberKernels.mapLongs(ColumnType.TIMESTAMP, arguments.get(0), arguments.get(1), rows, text -> {
            Interval length = IntervalParser.parse(text);
            return time -> add(time, length, clock);
        });
    }

    private static long add(long time, Interval length, ZoneClock clock) {
        long wall = time + clock.offsetAt(time);
        long day = Math.floorDiv(wall, Timestamps.DAY);
        long days = LocalDate.ofEpochDay(day).plusMonths(length.months()).toEpochDay() - day;
        long result = (days == 0 ? time : clock.toUtc(wall + days * Timestamps.DAY)) + length.micros();
        if (!Timestamps.isValid(result)) {
            throw FunctionErrors.invalid(
                    "Adding the interval gives a time outside the years 1 to 9999. Use a shorter one.");
        }
        return result;
    }
}
