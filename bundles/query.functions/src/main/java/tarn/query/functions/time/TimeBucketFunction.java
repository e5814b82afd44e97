package tarn.query.functions.time;

import static tarn.api.function.Signature.ParameterType.ANY;
import static tarn.api.function.Signature.ParameterType.INTERVAL;
import static tarn.api.function.Signature.ParameterType.QUERY_ZONE;
import static tarn.api.function.Signature.ParameterType.TIMESTAMP;

import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import tarn.api.data.ColumnType;
import tarn.api.function.FunctionHelp;
import tarn.api.function.Signature;
import tarn.api.query.Expr;
import tarn.api.query.FunctionMacro;
import tarn.api.query.Interval;
import tarn.columns.function.DeclaredFunction;
import tarn.columns.time.IntervalParser;
import tarn.columns.time.TimeBuckets;
import tarn.columns.time.Timestamps;
import tarn.columns.time.ZoneClock;
import tarn.query.functions.support.FunctionErrors;
import tarn.query.functions.support.MacroArguments;
import tarn.query.functions.support.ZoneArguments;

/** TimescaleDB's {@code time_bucket}. */
public final class TimeBucketFunction extends DeclaredFunction implements FunctionMacro {
    private static final Interval FIRST_MONDAY_OF_2000 =
            new Interval(0, LocalDate.of(2000, 1, 3).toEpochDay() * Timestamps.DAY);
    private static final Interval JANUARY_2000 = new Interval(30 * 12, 0);
    private static final Pattern ZONE = Pattern.compile("(?![pP][tT]?\\d)[A-Za-z].*|[+-]\\d\\d:\\d\\d");

    public TimeBucketFunction() {
        super(
                new FunctionHelp(
                        "Time",
                        "The start of the bucket that holds a time, on the clock of the zone given or else the query's. Buckets count from Monday 2000-01-03, and months from 2000-01-01. After the zone, an interval moves their edges later on that clock, and a time says where one starts.",
                        "time_bucket('1 day', '2026-03-29 12:00', 'Europe/Berlin', interval '6 hours')",
                        "2026-03-29T04:00:00.000000Z"),
                Signature.of(
                        "time_bucket",
                        ColumnType.TIMESTAMP,
                        INTERVAL.named("width"),
                        TIMESTAMP.named("time"),
                        QUERY_ZONE.named("zone")),
                Signature.of(
                        "time_bucket",
                        ColumnType.TIMESTAMP,
                        INTERVAL.named("width"),
                        TIMESTAMP.named("time"),
                        ANY.constant("zone_or_offset"),
                        QUERY_ZONE.named("zone")),
                Signature.of(
                        "time_bucket",
                        ColumnType.TIMESTAMP,
                        INTERVAL.named("width"),
                        TIMESTAMP.named("time"),
                        ANY.constant("zone"),
                        ANY.constant("offset"),
                        QUERY_ZONE.named("zone")),
                Signature.of(
                        "time_bucket",
                        ColumnType.TIMESTAMP,
                        INTERVAL.named("width"),
                        TIMESTAMP.named("time"),
                        ANY.constant("zone"),
                        ANY.constant("origin"),
                        ANY.constant("offset"),
                        QUERY_ZONE.named("zone")));
    }

    @Override
    public Expr expand(Signature signature, List<Expr> arguments, MacroContext context) {
        Interval width = IntervalParser.parse(String.valueOf(MacroArguments.constant(arguments.get(0))));
        ZoneId zone = MacroArguments.queryZone(arguments);
        Interval origin = null;
        Interval offset = null;
        for (int i = 2; i < arguments.size() - 1; i++) {
            Object value = MacroArguments.constant(arguments.get(i));
            if (i == 2 && value instanceof String name && ZONE.matcher(name).matches()) {
                zone = ZoneArguments.resolve(name);
            } else if (value != null) {
                long time = value instanceof String text
                        ? new Timestamps(zone).parse(text)
                        : arguments.get(i).type() == ColumnType.TIMESTAMP ? (Long) value : Timestamps.INVALID;
                if (time != Timestamps.INVALID && origin == null) {
                    origin = edgeAt(time, width, zone);
                } else if (time == Timestamps.INVALID && offset == null) {
                    offset = IntervalParser.parse(
                            value instanceof Double seconds
                                    ? BigDecimal.valueOf(seconds).toPlainString()
                                    : value.toString());
                } else {
                    throw FunctionErrors.invalid("time_bucket() takes a zone, then at most one origin and one offset.");
                }
            }
        }
        origin = Objects.requireNonNullElse(origin, width.months() == 0 ? FIRST_MONDAY_OF_2000 : JANUARY_2000);
        offset = Objects.requireNonNullElse(offset, Interval.ZERO);
        return TimeBuckets.canonical(
                arguments.get(1),
                width,
                zone,
                new Interval(origin.months() + offset.months(), origin.micros() + offset.micros()));
    }

    /** A time as its distance from 1970 on a zone's clock. For buckets of months, that is whole months and the rest. */
    private static Interval edgeAt(long time, Interval width, ZoneId zone) {
        long wall = time + new ZoneClock(zone).offsetAt(time);
        if (width.months() == 0) {
            return new Interval(0, wall);
        }
        LocalDate month =
                LocalDate.ofEpochDay(Math.floorDiv(wall, Timestamps.DAY)).withDayOfMonth(1);
        return new Interval(
                ChronoUnit.MONTHS.between(LocalDate.EPOCH, month), wall - month.toEpochDay() * Timestamps.DAY);
    }
}
