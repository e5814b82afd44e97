package tarn.api.plan;

import java.util.List;
import java.util.function.UnaryOperator;
import tarn.api.query.Expr;

/** Keeps the rows for which a condition is true, in their order. */
public record FilterNode(PlanNode input, Expr condition) implements PlanNode {
    @Override
    public List<Expr.Ref> columns() {
        return input.columns();
    }

    @Override
    public List<PlanNode> inputs() {
        return List.of(input);
    }

    @Override
    public FilterNode withInputs(List<PlanNode> replaced) {
        return new FilterNode(replaced.get(0), condition);
    }

    @Override
    public FilterNode mapExpressions(UnaryOperator<Expr> change) {
        return new FilterNode(input, change.apply(condition));
    }
}
