package tarn.query.planner.analyze.bind;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import tarn.api.query.Expr;
import tarn.api.query.Op;
import tarn.columns.expression.ConstantFolder;
import tarn.columns.expression.TimeBoundSolver;
import tarn.query.planner.analyze.typing.ComparisonMatcher;

/**
 * The conditions of WHERE that compare a time with a value that is the same for all rows, and the rest of them.
 *
 * @param bounds each has the time on its left, but for those that {@link #withUnsolved} adds
 */
public record TimeBounds(List<Expr.Call> bounds, List<Expr> rest) {
    public static TimeBounds split(List<Expr> conditions, Expr time, Predicate<Expr> constant) {
        List<Expr.Call> bounds = new ArrayList<>();
        List<Expr> rest = new ArrayList<>();
        for (Expr condition : conditions.stream()
                .flatMap(written -> TimeBoundSolver.solve(written, time).stream())
                .toList()) {
            ComparisonMatcher.asComparison(condition, time::equals, constant)
                    .ifPresentOrElse(bounds::add, () -> rest.add(condition));
        }
        return new TimeBounds(bounds, rest);
    }

    /** Adds the comparisons that bound the time indirectly, by a subquery's or an outer query's value. */
    public TimeBounds withUnsolved(Expr time, Predicate<Expr> constant) {
        List<Expr.Call> all = new ArrayList<>(bounds);
        List<Expr> others = new ArrayList<>();
        for (Expr condition : rest) {
            if (condition instanceof Expr.Call call && TimeBoundSolver.isSolvableLater(call, time, constant)) {
                all.add(call);
            } else {
                others.add(condition);
            }
        }
        return new TimeBounds(all, others);
    }

    /** The values that the time is compared with by any of some operators. */
    public List<Expr> limits(Op... comparisons) {
        return bounds.stream()
                .filter(bound -> List.of(comparisons).contains(bound.op()))
                .map(bound -> ConstantFolder.fold(bound.arguments().get(1)))
                .toList();
    }
}
