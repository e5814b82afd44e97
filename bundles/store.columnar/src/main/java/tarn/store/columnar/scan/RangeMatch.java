package tarn.store.columnar.scan;

import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tarn.api.query.Expr;
import tarn.api.query.Op;
import tarn.columns.expression.VectorComparisons;
import tarn.columns.vector.ScalarValues;
import tarn.columns.vector.TextOrder;
import tarn.store.columnar.metadata.ColumnRange;

/** Whether a condition is true for none, some or all of a chunk's rows, judged only by the ranges of its columns. */
enum RangeMatch {
    NONE,
    SOME,
    ALL;

    /** From this magnitude on, converting a long to a double can lose precision. */
    private static final long EXACT_AS_DOUBLE = 1L << 53;

    static RangeMatch of(Expr condition, Function<Expr.Ref, ColumnRange> ranges) {
        return of(condition, true, ranges);
    }

    /**
     * Tests whether the condition has the expected value. Null is neither true nor false, so NOT flips {@code expected}
     * and not the result.
     */
    private static RangeMatch of(Expr condition, boolean expected, Function<Expr.Ref, ColumnRange> ranges) {
        if (condition instanceof Expr.Literal literal) {
            return literal.value() instanceof Boolean truth && truth == expected ? ALL : NONE;
        }
        if (condition instanceof Expr.Ref ref) {
            return compare(ranges.apply(ref), Op.EQUAL, expected, true);
        }
        if (!(condition instanceof Expr.Call call)) {
            return SOME;
        }
        List<Expr> arguments = call.arguments();
        Expr first = arguments.get(0);
        return switch (call.op()) {
            case NOT -> of(first, !expected, ranges);
            case AND, OR ->
                combine(arguments, (call.op() == Op.AND) == expected, argument -> of(argument, expected, ranges));
            case IS_NULL -> first instanceof Expr.Ref ref ? matchIsNull(ranges.apply(ref), expected) : SOME;
            case IN -> {
                ColumnRange range = first instanceof Expr.Ref ref ? ranges.apply(ref) : ColumnRange.UNKNOWN;
                yield range.equals(ColumnRange.UNKNOWN)
                        ? SOME
                        : combine(
                                arguments.subList(1, arguments.size()),
                                !expected,
                                other -> other instanceof Expr.Literal literal
                                        ? compare(range, Op.EQUAL, expected, literal.value())
                                        : SOME);
            }
            case EQUAL, NOT_EQUAL, LESS, LESS_OR_EQUAL, GREATER, GREATER_OR_EQUAL ->
                first instanceof Expr.Ref ref && arguments.get(1) instanceof Expr.Literal literal
                        ? compare(ranges.apply(ref), call.op(), expected, literal.value())
                        : SOME;
            default -> SOME;
        };
    }

    private static RangeMatch combine(List<Expr> parts, boolean requireAll, Function<Expr, RangeMatch> matcher) {
        RangeMatch decisive = requireAll ? NONE : ALL;
        RangeMatch result = requireAll ? ALL : NONE;
        for (Expr part : parts) {
            RangeMatch match = matcher.apply(part);
            if (match == decisive) {
                return decisive;
            }
            result = match == SOME ? SOME : result;
        }
        return result;
    }

    private static RangeMatch matchIsNull(ColumnRange range, boolean expected) {
        if (range.mayBeNull() && range.mayHaveValue()) {
            return SOME;
        }
        return range.mayBeNull() == expected ? ALL : NONE;
    }

    private static RangeMatch compare(ColumnRange range, Op op, boolean expected, @Nullable Object constant) {
        if (constant == null || !range.mayHaveValue()) {
            return NONE;
        }
        boolean ordering = VectorComparisons.isOrdering(op);
        if (ordering
                && constant instanceof String text
                && !TextOrder.followsAllNumbers(text)
                && !range.isInSqlOrder()) {
            return SOME;
        }
        Integer lowest = compareBound(range.min(), constant, ordering);
        Integer highest = compareBound(range.max(), constant, ordering);
        if (lowest == null || highest == null) {
            return SOME;
        }
        boolean any = false;
        boolean every = !range.mayBeNull();
        for (int sign = lowest; sign <= highest; sign++) {
            boolean holds = satisfies(op, sign) == expected;
            any |= holds;
            every &= holds;
        }
        if (every) {
            return ALL;
        }
        return any ? SOME : NONE;
    }

    private static boolean satisfies(Op op, int sign) {
        return switch (op) {
            case EQUAL -> sign == 0;
            case LESS -> sign < 0;
            case LESS_OR_EQUAL -> sign <= 0;
            case GREATER -> sign > 0;
            case GREATER_OR_EQUAL -> sign >= 0;
            default -> sign != 0;
        };
    }

    /** Returns -1, 0 or 1 if the bound is below, equal to or above the constant; null if they cannot be compared. */
    private static @Nullable Integer compareBound(@Nullable Object bound, Object constant, boolean ordering) {
        if (bound instanceof Long a && constant instanceof Long b) {
            return Long.compare(a, b);
        }
        if (bound instanceof Number a && constant instanceof Number b && isExactAsDouble(a) && isExactAsDouble(b)) {
            // Adding 0.0 turns -0.0 into 0.0.
            return Integer.signum(Double.compare(a.doubleValue() + 0.0, b.doubleValue() + 0.0));
        }
        if (bound instanceof String a && constant instanceof String b) {
            // The bounds go by code point, so that is the order in which to look for an equal text.
            return Integer.signum(
                    ordering
                            ? TextOrder.compareValues(a, ScalarValues.parseDouble(a), b, ScalarValues.parseDouble(b))
                            : TextOrder.compareCodePoints(a, b));
        }
        return bound instanceof Boolean a && constant instanceof Boolean b ? Boolean.compare(a, b) : null;
    }

    private static boolean isExactAsDouble(Number number) {
        return number instanceof Double || Math.abs(number.doubleValue()) < EXACT_AS_DOUBLE;
    }
}
