package tarn.query.planner.analyze.bind;

import java.util.List;
import org.jspecify.annotations.Nullable;
import tarn.api.query.Expr;
import tarn.columns.expression.Expressions;
import tarn.query.planner.syntax.SyntaxNode;

/**
 * The FILTER of an aggregate. Aggregates skip nulls, so it is applied to their first argument.
 *
 * @param condition null if the call has none
 */
record FilterClause(@Nullable Expr condition) {
    static FilterClause bind(SyntaxNode.Call call, ExpressionBinder binder, Clause clause) {
        Clause filter = new Clause("FILTER", clause.stage(), clause.aliases());
        return new FilterClause(call.filter() == null ? null : binder.bindCondition(call.filter(), filter));
    }

    /** A value that is null in the rows that are left out. */
    Expr apply(Expr value) {
        return condition == null ? value : Expressions.nullUnless(List.of(condition), value);
    }
}
