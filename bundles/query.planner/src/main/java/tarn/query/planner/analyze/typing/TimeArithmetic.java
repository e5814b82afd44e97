package tarn.query.planner.analyze.typing;

import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import tarn.api.data.ColumnType;
import tarn.api.error.TarnException;
import tarn.api.query.Expr;
import tarn.api.query.Interval;
import tarn.api.query.Op;
import tarn.columns.expression.ConstantFolder;
import tarn.columns.expression.Expressions;
import tarn.columns.time.TimeBuckets;
import tarn.columns.time.Timestamps;
import tarn.query.planner.syntax.SqlErrors;
import tarn.query.planner.syntax.SqlLiterals;
import tarn.query.planner.syntax.TimeIntervals;

/** Computes with timestamps, dates and lengths of time. A literal gives a literal, by which the stores can prune. */
public final class TimeArithmetic {
    private static final long SECONDS_PER_DAY = 86_400;

    private final ZoneId zone;
    private final TypeCoercion coercion;
    private final OperatorResolver operators;
    private final FunctionResolver functions;
    private final ValueMeanings meanings;

    public TimeArithmetic(
            ZoneId zone,
            TypeCoercion coercion,
            OperatorResolver operators,
            FunctionResolver functions,
            ValueMeanings meanings) {
        this.meanings = meanings;
        this.zone = zone;
        this.coercion = coercion;
        this.operators = operators;
        this.functions = functions;
    }

    public Expr shift(Expr from, Interval length) {
        if (followsClock(from) && length.micros() != 0) {
            return addOnClock(shift(from, new Interval(length.months(), 0)), SqlLiterals.integer(length.micros()));
        }
        Expr time = coercion.asTime(from, "A length of time");
        if (time instanceof Expr.Literal literal) {
            if (!(literal.value() instanceof Long micros)) {
                return time;
            }
            long moved = length.months() == 0
                    ? micros
                    : TimeIntervals.shift(micros, length.months(), ChronoUnit.MONTHS, zone);
            return SqlLiterals.time(TimeIntervals.shift(moved, length.micros(), ChronoUnit.MICROS, zone));
        }
        return length.months() == 0
                ? add(time, SqlLiterals.integer(length.micros()))
                : functions.call(
                        "add_interval",
                        List.of(CallArgument.of(time), new CallArgument(IntervalValues.seconds(length), length)));
    }

    /** Adds or subtracts a number of seconds that may differ from row to row. */
    public Expr shift(Expr from, Op direction, Expr seconds) {
        Expr micros = operators.resolve(
                Op.ROUND, operators.resolve(Op.MULTIPLY, seconds, SqlLiterals.integer(Timestamps.SECOND)));
        Expr offset = TypeCoercion.convert(
                direction == Op.ADD ? micros : operators.resolve(Op.NEGATE, micros), ColumnType.INT);
        return followsClock(from) ? addOnClock(from, offset) : add(coercion.asTime(from, "A length of time"), offset);
    }

    /** A date has no zone, so six hours after it is 06:00 even on the day that the clocks change. */
    private boolean followsClock(Expr time) {
        return meanings.of(time) == ValueMeaning.DATE && !zone.getRules().isFixedOffset();
    }

    private Expr addOnClock(Expr time, Expr micros) {
        Expr clock = SqlLiterals.text(zone.getId());
        // Where the clocks skip midnight, a day begins at 01:00.
        Expr wall = new Expr.Bucket(sameClockInUtc(time), ChronoUnit.DAYS, 1, ZoneOffset.UTC);
        return ConstantFolder.fold(
                functions.callInZone(ZoneOffset.UTC, ValueMeanings.FROM_WALL_CLOCK, add(wall, micros), clock));
    }

    /** The instant at which a clock in UTC shows what the query's clock shows at this time. */
    private Expr sameClockInUtc(Expr time) {
        return functions.callInZone(ZoneOffset.UTC, ValueMeanings.TO_WALL_CLOCK, time, SqlLiterals.text(zone.getId()));
    }

    /** As in PostgreSQL, it counts from 1970 on the clock that shows the time. */
    public Expr epochOfWallTime(Expr time) {
        // extract() undoes a move that has just been made, which is right even for an hour that the query's clock
        // skips.
        boolean justMoved = Expressions.isCall(time, ValueMeanings.TO_WALL_CLOCK);
        return functions.call("extract", SqlLiterals.text("epoch"), justMoved ? time : sameClockInUtc(time));
    }

    private static Expr add(Expr time, Expr micros) {
        return new Expr.Call(Op.ADD, ColumnType.TIMESTAMP, List.of(time, micros));
    }

    public Expr dateOf(Expr time) {
        return meanings.with(ValueMeaning.DATE, startOf(time, ChronoUnit.DAYS));
    }

    /** {@code date + n} or {@code date - n}. */
    public Expr addDays(Expr date, Op direction, Expr days) {
        Expr length = operators.resolve(Op.MULTIPLY, days, SqlLiterals.integer(Timestamps.DAY));
        // Noon stays within its day, whatever the clocks do.
        Expr noon = operators.resolve(direction, SqlLiterals.integer(Timestamps.DAY / 2), length);
        return dateOf(ConstantFolder.fold(add(date, noon)));
    }

    /** {@code date - date}. It is rounded, because a day may have 23 or 25 hours. */
    public Expr daysBetween(Expr later, Expr earlier) {
        Expr seconds = operators.resolve(Op.SUBTRACT, later, earlier);
        Expr days = operators.resolve(Op.ROUND, inUnits(seconds, SECONDS_PER_DAY));
        return TypeCoercion.convert(days, ColumnType.INT);
    }

    /** The seconds that the clock of the query's zone shows since midnight. */
    Expr timeOfDay(Expr time) {
        Expr seconds = SqlLiterals.integer(0);
        for (String field : List.of("hour", "minute", "second")) {
            seconds = operators.resolve(
                    Op.ADD,
                    operators.resolve(Op.MULTIPLY, seconds, SqlLiterals.integer(60)),
                    functions.call("extract", SqlLiterals.text(field), time));
        }
        return meanings.with(ValueMeaning.DURATION, seconds);
    }

    /**
     * {@code time AT TIME ZONE clock}.
     *
     * @param zoneless whether the time is written as one without a zone, and so is on that clock
     */
    public Expr atTimeZone(Expr time, Expr clock, boolean zoneless) {
        // The function itself undoes a move that has just been made.
        boolean onClock = time.type() == ColumnType.TIMESTAMP
                && !Expressions.isCall(time, ValueMeanings.TO_WALL_CLOCK)
                && (zoneless || meanings.isWallTime(time));
        return onClock
                ? functions.call(ValueMeanings.FROM_WALL_CLOCK, time, clock)
                : functions.call("timezone", clock, time);
    }

    public Expr startOf(Expr time, ChronoUnit unit) {
        Expr.Bucket bucket = new Expr.Bucket(time, unit, 1, zone);
        return time instanceof Expr.Literal literal && literal.value() instanceof Long micros
                ? SqlLiterals.time(TimeBuckets.of(bucket).start(micros))
                : bucket;
    }

    /** {@code extract} from a length of time. Only a constant one has months. */
    public Expr extract(String field, CallArgument length) {
        Interval constant = length.interval();
        Expr seconds = constant == null ? length.value() : IntervalValues.seconds(new Interval(0, constant.micros()));
        return switch (field.toLowerCase(Locale.ROOT).replaceFirst("s$", "")) {
            case "epoch" ->
                meanings.with(
                        ValueMeaning.PLAIN,
                        constant == null
                                ? TypeCoercion.convert(seconds, ColumnType.FLOAT)
                                : IntervalValues.epoch(constant));
            case "year" -> SqlLiterals.integer(requireConstant(constant, field).months() / 12);
            case "month" -> SqlLiterals.integer(requireConstant(constant, field).months() % 12);
            case "day" -> whole(seconds, SECONDS_PER_DAY);
            case "hour" -> whole(remainder(seconds, SECONDS_PER_DAY), 3_600);
            case "minute" -> whole(remainder(seconds, 3_600), 60);
            case "second" -> remainder(seconds, 60);
            default -> throw noSuchField(field);
        };
    }

    private static Interval requireConstant(@Nullable Interval length, String field) {
        if (length == null) {
            throw noSuchField(field);
        }
        return length;
    }

    private static TarnException noSuchField(String field) {
        return SqlErrors.semanticError("A length of time has no field " + SqlErrors.quote(field)
                + ". Extract epoch, day, hour, minute or second.");
    }

    private static Expr remainder(Expr seconds, double unit) {
        return new Expr.Call(
                Op.REMAINDER, ColumnType.FLOAT, List.of(seconds, new Expr.Literal(ColumnType.FLOAT, unit)));
    }

    private static Expr inUnits(Expr seconds, double unit) {
        return new Expr.Call(Op.DIVIDE, ColumnType.FLOAT, List.of(seconds, new Expr.Literal(ColumnType.FLOAT, unit)));
    }

    private Expr whole(Expr seconds, double unit) {
        return TypeCoercion.convert(functions.call("trunc", inUnits(seconds, unit)), ColumnType.INT);
    }
}
