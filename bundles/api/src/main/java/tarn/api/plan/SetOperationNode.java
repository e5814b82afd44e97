package tarn.api.plan;

import java.util.List;
import java.util.function.UnaryOperator;
import tarn.api.query.Expr;

/**
 * Combines inputs whose columns have its columns' types, position by position. Nulls are equal. {@code INTERSECT} and
 * {@code EXCEPT} have two inputs. {@code UNION ALL} returns one input after the other, and the rest have no order.
 *
 * @param all whether duplicates are kept
 */
public record SetOperationNode(SetOperator operator, boolean all, List<PlanNode> inputs, List<Expr.Ref> columns)
        implements PlanNode {
    /** The set operators. */
    public enum SetOperator {
        UNION,
        INTERSECT,
        EXCEPT
    }

    @Override
    public SetOperationNode withInputs(List<PlanNode> replaced) {
        return new SetOperationNode(operator, all, replaced, columns);
    }

    @Override
    public SetOperationNode mapExpressions(UnaryOperator<Expr> change) {
        return this;
    }
}
