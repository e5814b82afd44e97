package tarn.api.plan;

import java.time.ZoneId;
import java.util.List;
import java.util.function.UnaryOperator;
import tarn.api.query.Expr;

/**
 * {@code generate_series}: from the start to the stop, both included, as the column's type.
 *
 * @param step a number; for timestamps, the text of an {@link tarn.api.query.Interval}
 * @param zone the calendar of a step in months or whole days
 */
public record SeriesNode(Expr start, Expr stop, Expr step, ZoneId zone, Expr.Ref column) implements PlanNode {
    @Override
    public List<Expr.Ref> columns() {
        return List.of(column);
    }

    @Override
    public List<PlanNode> inputs() {
        return List.of();
    }

    @Override
    public SeriesNode withInputs(List<PlanNode> replaced) {
        return this;
    }

    @Override
    public SeriesNode mapExpressions(UnaryOperator<Expr> change) {
        return new SeriesNode(change.apply(start), change.apply(stop), change.apply(step), zone, column);
    }
}
