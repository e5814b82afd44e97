package tarn.api.plan;

import java.util.List;
import java.util.function.UnaryOperator;
import tarn.api.query.Expr;

/** Rows that the statement spells out. A SELECT without FROM reads one row of no columns. */
public record ValuesNode(List<List<Expr>> rows, List<Expr.Ref> columns) implements PlanNode {
    public static ValuesNode oneRow() {
        return new ValuesNode(List.of(List.of()), List.of());
    }

    @Override
    public List<PlanNode> inputs() {
        return List.of();
    }

    @Override
    public ValuesNode withInputs(List<PlanNode> replaced) {
        return this;
    }

    @Override
    public ValuesNode mapExpressions(UnaryOperator<Expr> change) {
        return new ValuesNode(PlanLists.map(rows, row -> PlanLists.map(row, change)), columns);
    }
}
