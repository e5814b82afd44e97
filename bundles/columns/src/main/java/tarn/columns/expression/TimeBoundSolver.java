package tarn.columns.expression;

import java.time.LocalDate;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.LongFunction;
import java.util.function.LongPredicate;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import tarn.api.data.ColumnType;
import tarn.api.query.Expr;
import tarn.api.query.Op;
import tarn.columns.time.Timestamps;

/**
 * Solves a condition such as {@code date(t) = '2026-03-01'} or {@code now() - t < interval '1 hour'} for its time. Held values are clipped by bounds and gaps are filled between them, so their answers must not depend on how one is spelled.
 */
public final class TimeBoundSolver {
    /** Functions that never fall as their one varying argument rises, unless a clock is set back. */
    private static final List<String> RISING_FUNCTIONS =
            List.of("epoch", "to_timestamp", "floor", "ceil", "cast_int", "to_wall_clock", "from_wall_clock");

    /** The years that are searched leave room for offsets. */
    private static final long EARLIEST = LocalDate.of(1000, 1, 1).toEpochDay() * Timestamps.DAY;

    private static final long LATEST = LocalDate.of(9000, 1, 1).toEpochDay() * Timestamps.DAY;

    private static final long QUARTER_HOUR = 15 * Timestamps.MINUTE;

    private final Expr time;

    private TimeBoundSolver(Expr time) {
        this.time = time;
    }

    /** Comparisons of the time itself that together mean the same; otherwise conditions that do. */
    public static List<Expr> solve(Expr condition, Expr time) {
        if (Expressions.isCall(condition, Op.NOT)) {
            return solveNegated(condition.operands().get(0), time).orElse(List.of(condition));
        }
        if (!Expressions.isComparison(condition)
                || Expressions.isCall(condition, Op.NOT_EQUAL)
                || condition.operands().contains(time)) {
            return List.of(condition);
        }
        return new TimeBoundSolver(time).solveComparison((Expr.Call) condition).orElse(List.of(condition));
    }

    /** Whether a comparison may be solved once the side that is the same for all rows has a value. */
    public static boolean isSolvableLater(Expr condition, Expr time, Predicate<Expr> constant) {
        if (!Expressions.isComparison(condition) || Expressions.isCall(condition, Op.NOT_EQUAL)) {
            return false;
        }
        List<Expr> varying =
                condition.operands().stream().filter(constant.negate()).toList();
        return varying.size() == 1 && new TimeBoundSolver(time).slope(varying.get(0)) != 0;
    }

    private static Optional<List<Expr>> solveNegated(Expr condition, Expr time) {
        if (Expressions.isCall(condition, Op.OR)) {
            return Optional.of(condition.operands().stream()
                    .flatMap(part -> solve(Expr.test(Op.NOT, part), time).stream())
                    .toList());
        }
        return condition instanceof Expr.Call call && VectorComparisons.isOrdering(call.op())
                ? Optional.of(
                        solve(new Expr.Call(Expressions.opposite(call.op()), call.type(), call.arguments()), time))
                : Optional.empty();
    }

    private Optional<List<Expr>> solveComparison(Expr.Call written) {
        List<Expr> sides = Expressions.map(
                written.arguments(),
                side -> Expressions.contains(side, time::equals) ? side : ConstantFolder.fold(side));
        int slope = slopeOfDifference(sides.get(0), sides.get(1));
        if (slope == 0 || sides.stream().anyMatch(side -> side.type().text())) {
            return Optional.empty();
        }
        Expr comparison = written.withOperands(sides);
        Expr.Call rising = slope > 0 ? (Expr.Call) comparison : Expressions.mirror(comparison);
        OptionalLong reached = firstTime(new Expr.Call(Op.GREATER_OR_EQUAL, rising.type(), rising.arguments()));
        OptionalLong passed = firstTime(new Expr.Call(Op.GREATER, rising.type(), rising.arguments()));
        return reached.isPresent() && passed.isPresent()
                ? Optional.of(bounds(rising.op(), reached.getAsLong(), passed.getAsLong()))
                : Optional.empty();
    }

    /** The two sides are equal from one time until just before the other. */
    private List<Expr> bounds(Op op, long reached, long passed) {
        if (passed == reached + 1) {
            return List.of(bound(op, reached));
        }
        return switch (op) {
            case GREATER_OR_EQUAL, LESS -> List.of(bound(op, reached));
            case GREATER -> List.of(bound(Op.GREATER_OR_EQUAL, passed));
            case LESS_OR_EQUAL -> List.of(bound(Op.LESS, passed));
            default -> List.of(bound(Op.GREATER_OR_EQUAL, reached), bound(Op.LESS, passed));
        };
    }

    private Expr bound(Op op, long micros) {
        return Expr.test(op, time, new Expr.Literal(ColumnType.TIMESTAMP, micros));
    }

    /** 1 if a value never falls as the time goes on, -1 if it never rises, and 0 if neither is known. */
    private int slope(Expr value) {
        if (value.equals(time)) {
            return 1;
        }
        List<Expr> operands = value.operands();
        List<Expr> varying = operands.stream()
                .filter(operand -> !(operand instanceof Expr.Literal))
                .toList();
        if (varying.size() != 1
                || varying.get(0).type().text()
                || value.type() == ColumnType.BOOL
                || value.type().text()) {
            return 0;
        }
        if (value instanceof Expr.Call call) {
            return switch (call.op()) {
                case ADD, CONVERT -> slope(varying.get(0));
                case SUBTRACT -> slopeOfDifference(operands.get(0), operands.get(1));
                case MULTIPLY ->
                    slope(operands.get(0)) * sign(operands.get(1)) + sign(operands.get(0)) * slope(operands.get(1));
                case DIVIDE -> slope(operands.get(0)) * sign(operands.get(1));
                default -> 0;
            };
        }
        boolean year = Expressions.isCall(value, "date_part")
                && operands.get(0) instanceof Expr.Literal field
                && "year".equals(field.value());
        return year
                        || value instanceof Expr.Bucket
                        || RISING_FUNCTIONS.stream().anyMatch(name -> Expressions.isCall(value, name))
                ? slope(varying.get(0))
                : 0;
    }

    private int slopeOfDifference(Expr left, Expr right) {
        return right instanceof Expr.Literal ? slope(left) : left instanceof Expr.Literal ? -slope(right) : 0;
    }

    private static int sign(Expr value) {
        return value instanceof Expr.Literal literal && literal.value() instanceof Number number
                ? (int) Math.signum(number.doubleValue())
                : 0;
    }

    /** The time from which a condition is true. Empty if there is none, or a clock that is set back crosses it twice. */
    private OptionalLong firstTime(Expr condition) {
        LongFunction<Expr> valueAt = micros -> ConstantFolder.fold(
                Expressions.replace(condition, time, new Expr.Literal(ColumnType.TIMESTAMP, micros)));
        if (!valueAt.apply(EARLIEST).equals(Expressions.FALSE)
                || !valueAt.apply(LATEST).equals(Expressions.TRUE)) {
            return OptionalLong.empty();
        }
        LongPredicate holds = micros -> valueAt.apply(micros).equals(Expressions.TRUE);
        long first = bisect(holds);
        // Clocks change at quarter hours, and by two hours at most.
        boolean crossedOnce = LongStream.rangeClosed(-8, 9)
                .map(quarters -> (Math.floorDiv(first, QUARTER_HOUR) + quarters) * QUARTER_HOUR)
                .flatMap(change -> LongStream.of(change - 1, change))
                .allMatch(micros -> holds.test(micros) == (micros >= first));
        return crossedOnce ? OptionalLong.of(first) : OptionalLong.empty();
    }

    private static long bisect(LongPredicate holds) {
        long before = EARLIEST;
        long first = LATEST;
        while (first - before > 1) {
            long middle = before + (first - before) / 2;
            if (holds.test(middle)) {
                first = middle;
            } else {
                before = middle;
            }
        }
        return first;
    }
}
