package tarn.query.planner.subquery;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import tarn.api.plan.JoinNode.JoinKey;
import tarn.api.query.Expr;
import tarn.columns.expression.Expressions;
import tarn.query.planner.rewrite.Equalities;
import tarn.query.planner.rewrite.Plans;

/**
 * The conditions of a {@link PulledSubquery}, by what they compare.
 *
 * @param keys equalities of an outer value, on the left, with an inner one
 * @param equalities the conditions that the keys come from
 * @param outerOnly conditions that all inner rows meet or fail together
 */
record Correlation(List<JoinKey> keys, List<Expr> equalities, List<Expr> outerOnly, List<Expr> others) {
    static Correlation of(PulledSubquery subquery, Set<Expr.Ref> outer) {
        Set<Expr.Ref> inner = Plans.columnSet(subquery.node());
        Correlation parts = new Correlation(new ArrayList<>(), new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
        for (Expr condition : subquery.conditions()) {
            JoinKey key = Equalities.asKey(condition, outer, inner).orElse(null);
            if (key != null && matchesOneInnerValue(key)) {
                parts.keys.add(key);
                parts.equalities.add(condition);
            } else {
                (Expressions.reads(condition, inner) ? parts.others : parts.outerOnly).add(condition);
            }
        }
        return parts;
    }

    /** The texts 7 and 07 are two groups, but both equal the number. */
    private static boolean matchesOneInnerValue(JoinKey key) {
        return key.left().type().text() || !key.right().type().text();
    }

    List<Expr> innerKeys() {
        return Equalities.rightsOf(keys);
    }

    /** The conditions, for a plan that has the inner keys in these columns. There must be no others. */
    List<Expr> over(List<Expr.Ref> keyColumns) {
        List<Expr> conditions = new ArrayList<>(outerOnly);
        for (int i = 0; i < keys.size(); i++) {
            conditions.add(Expressions.replace(equalities.get(i), keys.get(i).right(), keyColumns.get(i)));
        }
        return conditions;
    }
}
