package tarn.query.planner.optimize;

import java.util.List;
import java.util.Set;
import tarn.api.plan.AggregateNode;
import tarn.api.plan.JoinNode;
import tarn.api.plan.PlanNode;
import tarn.api.plan.SetOperationNode;
import tarn.api.query.Expr;
import tarn.columns.expression.Expressions;
import tarn.query.planner.rewrite.ColumnIds;
import tarn.query.planner.rewrite.Plans;
import tarn.query.planner.rewrite.RowEstimator;

/** Has the sites send partial groups in place of rows: for aggregates, and wherever duplicates do not matter. */
final class PartialAggregation {
    private final ColumnIds ids;
    private final RowEstimator estimator;

    PartialAggregation(ColumnIds ids, RowEstimator estimator) {
        this.estimator = estimator;
        this.ids = ids;
    }

    PlanNode push(PlanNode plan) {
        return Plans.rewriteUp(plan, this::pushBelow);
    }

    private PlanNode pushBelow(PlanNode node) {
        if (node instanceof AggregateNode aggregate && aggregate.states().isEmpty()) {
            PartialGrouper.PartialGroups partial = new PartialGrouper(
                            ids, estimator, !aggregate.keys().isEmpty(), false)
                    .group(aggregate.input(), aggregate.keys(), aggregate.aggregates());
            return partial == null
                    ? node
                    : new AggregateNode(
                            partial.node(), partial.keys(), aggregate.aggregates(), partial.states(), node.columns());
        }
        if (node instanceof SetOperationNode set && !set.all()) {
            return Plans.mapInputs(set, input -> withFewerDuplicates(input, input.columns()));
        }
        if (node instanceof JoinNode join && join.kind().testsExistence()) {
            Set<Expr.Ref> read = Expressions.columnsOf(join.expressions());
            read.retainAll(Plans.columnSet(join.right()));
            return read.isEmpty()
                    ? join
                    : join.withInputs(List.of(join.left(), withFewerDuplicates(join.right(), List.copyOf(read))));
        }
        return node;
    }

    private PlanNode withFewerDuplicates(PlanNode node, List<Expr.Ref> columns) {
        PartialGrouper.PartialGroups partial =
                new PartialGrouper(ids, estimator, true, true).group(node, List.copyOf(columns), List.of());
        if (partial == null) {
            return node;
        }
        return Plans.project(partial.node(), partial.keys(), columns);
    }
}
