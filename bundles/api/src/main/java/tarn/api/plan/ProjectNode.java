package tarn.api.plan;

import java.util.List;
import java.util.function.UnaryOperator;
import tarn.api.query.Expr;

/**
 * Computes a value for each of its columns, and keeps the order of rows. A column that it only passes on keeps its id.
 */
public record ProjectNode(PlanNode input, List<Expr> values, List<Expr.Ref> columns) implements PlanNode {
    @Override
    public List<PlanNode> inputs() {
        return List.of(input);
    }

    @Override
    public ProjectNode withInputs(List<PlanNode> replaced) {
        return new ProjectNode(replaced.get(0), values, columns);
    }

    @Override
    public ProjectNode mapExpressions(UnaryOperator<Expr> change) {
        return new ProjectNode(input, PlanLists.map(values, change), columns);
    }
}
