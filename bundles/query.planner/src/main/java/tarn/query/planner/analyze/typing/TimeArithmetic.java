package tarn.query.planner.analyze.typing;

import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import tarn.api.data.ColumnType;
import tarn.api.query.Expr;
import tarn.api.query.Interval;
import tarn.api.query.Op;
import tarn.columns.time.TimeBuckets;
import tarn.columns.time.Timestamps;
import tarn.query.planner.syntax.SqlErrors;
import tarn.query.planner.syntax.SqlLiterals;
import tarn.query.planner.syntax.TimeIntervals;

/** Moves timestamps by lengths of time. A literal gives a literal, by which the stores can prune. */
public final class TimeArithmetic {
    private final ZoneId zone;
    private final TypeCoercion coercion;
    private final OperatorResolver operators;
    private final FunctionResolver functions;

    public TimeArithmetic(ZoneId zone, TypeCoercion coercion, OperatorResolver operators, FunctionResolver functions) {
        this.zone = zone;
        this.coercion = coercion;
        this.operators = operators;
        this.functions = functions;
    }

    public Expr shift(Expr from, Interval length) {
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
                ? new Expr.Call(Op.ADD, ColumnType.TIMESTAMP, List.of(time, SqlLiterals.integer(length.micros())))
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
        return new Expr.Call(Op.ADD, ColumnType.TIMESTAMP, List.of(coercion.asTime(from, "A length of time"), offset));
    }

    public Expr startOf(Expr time, ChronoUnit unit) {
        Expr.Bucket bucket = new Expr.Bucket(time, unit, 1, zone);
        return time instanceof Expr.Literal literal && literal.value() instanceof Long micros
                ? SqlLiterals.time(TimeBuckets.of(bucket).start(micros))
                : bucket;
    }

    /** {@code extract} from a length of time, which is days, hours, minutes and seconds. */
    public Expr extract(String field, Expr seconds) {
        return switch (field.toLowerCase(Locale.ROOT).replaceFirst("s$", "")) {
            // A copy, because the result is a plain number and no longer a length of time.
            case "epoch" ->
                new Expr.Call(Op.ADD, ColumnType.FLOAT, List.of(seconds, new Expr.Literal(ColumnType.FLOAT, 0.0)));
            case "day" -> whole(seconds, 86_400);
            case "hour" -> whole(remainder(seconds, 86_400), 3_600);
            case "minute" -> whole(remainder(seconds, 3_600), 60);
            case "second" -> remainder(seconds, 60);
            default ->
                throw SqlErrors.semanticError("A length of time has no field " + SqlErrors.quote(field)
                        + ". Extract epoch, day, hour, minute or second.");
        };
    }

    private static Expr remainder(Expr seconds, double unit) {
        return new Expr.Call(
                Op.REMAINDER, ColumnType.FLOAT, List.of(seconds, new Expr.Literal(ColumnType.FLOAT, unit)));
    }

    private Expr whole(Expr seconds, double unit) {
        Expr units =
                new Expr.Call(Op.DIVIDE, ColumnType.FLOAT, List.of(seconds, new Expr.Literal(ColumnType.FLOAT, unit)));
        return TypeCoercion.convert(functions.call("trunc", units), ColumnType.INT);
    }
}
