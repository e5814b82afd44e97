package tarn.api.plan;

import java.util.List;
import java.util.function.UnaryOperator;
import tarn.api.query.Expr;

/** Skips some rows, and then passes on rows up to a limit. */
public record LimitNode(PlanNode input, long offset, long limit) implements PlanNode {
    @Override
    public List<Expr.Ref> columns() {
        return input.columns();
    }

    @Override
    public List<PlanNode> inputs() {
        return List.of(input);
    }

    @Override
    public LimitNode withInputs(List<PlanNode> replaced) {
        return new LimitNode(replaced.get(0), offset, limit);
    }

    @Override
    public LimitNode mapExpressions(UnaryOperator<Expr> change) {
        return this;
    }
}
