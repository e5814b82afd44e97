package tarn.store.columnar.scan;

import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tarn.api.query.Expr;
import tarn.api.query.Op;
import tarn.columns.compute.Values;
import tarn.store.columnar.chunk.Range;

/** For how many of a chunk's rows a condition is true, as far as the ranges of its columns show. */
enum Verdict {
    NONE,
    SOME,
    ALL;

    /** Past this, a long and a double cannot be compared by converting one of them. */
    private static final long EXACT_AS_DOUBLE = 1L << 53;

    static Verdict of(Expr condition, Function<Expr.Ref, Range> ranges) {
        return of(condition, true, ranges);
    }

    /** Judges whether the condition has the wanted value. A null has neither, so NOT is only the other question. */
    private static Verdict of(Expr condition, boolean wanted, Function<Expr.Ref, Range> ranges) {
        if (condition instanceof Expr.Literal literal) {
            return literal.value() instanceof Boolean truth && truth == wanted ? ALL : NONE;
        }
        if (condition instanceof Expr.Ref ref) {
            return compare(ranges.apply(ref), Op.EQUAL, wanted, true);
        }
        if (!(condition instanceof Expr.Call call)) {
            return SOME;
        }
        List<Expr> arguments = call.arguments();
        Expr first = arguments.get(0);
        return switch (call.op()) {
            case NOT -> of(first, !wanted, ranges);
            case AND, OR ->
                connect(arguments, (call.op() == Op.AND) == wanted, argument -> of(argument, wanted, ranges));
            case IS_NULL -> first instanceof Expr.Ref ref ? isNull(ranges.apply(ref), wanted) : SOME;
            case IN -> {
                Range range = first instanceof Expr.Ref ref ? ranges.apply(ref) : Range.UNKNOWN;
                yield range.equals(Range.UNKNOWN)
                        ? SOME
                        : connect(
                                arguments.subList(1, arguments.size()),
                                !wanted,
                                other -> other instanceof Expr.Literal literal
                                        ? compare(range, Op.EQUAL, wanted, literal.value())
                                        : SOME);
            }
            case EQUAL, NOT_EQUAL, LESS, LESS_OR_EQUAL, GREATER, GREATER_OR_EQUAL ->
                first instanceof Expr.Ref ref && arguments.get(1) instanceof Expr.Literal literal
                        ? compare(ranges.apply(ref), call.op(), wanted, literal.value())
                        : SOME;
            default -> SOME;
        };
    }

    private static Verdict connect(List<Expr> parts, boolean everyPart, Function<Expr, Verdict> judge) {
        Verdict decisive = everyPart ? NONE : ALL;
        Verdict result = everyPart ? ALL : NONE;
        for (Expr part : parts) {
            Verdict verdict = judge.apply(part);
            if (verdict == decisive) {
                return decisive;
            }
            result = verdict == SOME ? SOME : result;
        }
        return result;
    }

    private static Verdict isNull(Range range, boolean wanted) {
        if (range.mayBeNull() && range.mayHaveValue()) {
            return SOME;
        }
        return range.mayBeNull() == wanted ? ALL : NONE;
    }

    private static Verdict compare(Range range, Op op, boolean wanted, @Nullable Object constant) {
        if (constant == null || !range.mayHaveValue()) {
            return NONE;
        }
        Integer lowest = order(range.least(), constant);
        Integer highest = order(range.greatest(), constant);
        if (lowest == null || highest == null) {
            return SOME;
        }
        boolean any = false;
        boolean every = !range.mayBeNull();
        for (int sign = lowest; sign <= highest; sign++) {
            boolean holds = holds(op, sign) == wanted;
            any |= holds;
            every &= holds;
        }
        if (every) {
            return ALL;
        }
        return any ? SOME : NONE;
    }

    private static boolean holds(Op op, int sign) {
        return switch (op) {
            case EQUAL -> sign == 0;
            case LESS -> sign < 0;
            case LESS_OR_EQUAL -> sign <= 0;
            case GREATER -> sign > 0;
            case GREATER_OR_EQUAL -> sign >= 0;
            default -> sign != 0;
        };
    }

    /** -1, 0 or 1 as a bound is below, at or above a constant; null if that cannot be said. */
    private static @Nullable Integer order(@Nullable Object bound, Object constant) {
        if (bound instanceof Long a && constant instanceof Long b) {
            return Long.compare(a, b);
        }
        if (bound instanceof Number a && constant instanceof Number b && exact(a) && exact(b)) {
            // Adding zero makes the two zeros one.
            return Integer.signum(Double.compare(a.doubleValue() + 0.0, b.doubleValue() + 0.0));
        }
        if (bound instanceof String a && constant instanceof String b) {
            return Integer.signum(Values.compareText(a, b));
        }
        return bound instanceof Boolean a && constant instanceof Boolean b ? Boolean.compare(a, b) : null;
    }

    private static boolean exact(Number number) {
        return number instanceof Double || Math.abs(number.doubleValue()) < EXACT_AS_DOUBLE;
    }
}
