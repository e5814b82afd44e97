package tarn.api.plan;

import java.util.List;
import java.util.function.UnaryOperator;
import tarn.api.query.Aggregate;
import tarn.api.query.Expr;

/**
 * One row for each group, in no order: the keys, then the aggregates. Without keys there is always one row.
 *
 * @param states empty if the input is plain rows. Otherwise it is partial groups, these are the state columns of each
 *     aggregate in turn, and the aggregates' own inputs give only their types and constants.
 */
public record AggregateNode(
        PlanNode input, List<Expr> keys, List<Aggregate> aggregates, List<Expr> states, List<Expr.Ref> columns)
        implements PlanNode {
    @Override
    public List<PlanNode> inputs() {
        return List.of(input);
    }

    @Override
    public AggregateNode withInputs(List<PlanNode> replaced) {
        return new AggregateNode(replaced.get(0), keys, aggregates, states, columns);
    }

    @Override
    public AggregateNode mapExpressions(UnaryOperator<Expr> change) {
        return new AggregateNode(
                input,
                PlanLists.map(keys, change),
                states.isEmpty() ? PlanLists.map(aggregates, aggregate -> aggregate.mapInputs(change)) : aggregates,
                PlanLists.map(states, change),
                columns);
    }
}
