package tarn.query.planner.analyze.typing;

import java.util.Optional;
import java.util.function.Predicate;
import tarn.api.query.Expr;
import tarn.api.query.Op;
import tarn.columns.expression.Expressions;
import tarn.columns.expression.VectorComparisons;

/** Recognises the comparisons among conditions. */
public final class ComparisonMatcher {
    private ComparisonMatcher() {}

    /** A condition as {@code a = b}, {@code a < b} or the like, turned so that its sides pass the two tests. */
    public static Optional<Expr.Call> asComparison(Expr condition, Predicate<Expr> left, Predicate<Expr> right) {
        if (!(condition instanceof Expr.Call call)
                || (call.op() != Op.EQUAL && !VectorComparisons.isOrdering(call.op()))) {
            return Optional.empty();
        }
        Expr first = call.arguments().get(0);
        Expr second = call.arguments().get(1);
        if (left.test(first) && right.test(second)) {
            return Optional.of(call);
        }
        return left.test(second) && right.test(first) ? Optional.of(Expressions.mirror(call)) : Optional.empty();
    }
}
