package tarn.query.planner.optimize;

import tarn.api.plan.AggregateNode;
import tarn.api.plan.AsOfJoinNode;
import tarn.api.plan.FilterNode;
import tarn.api.plan.JoinNode;
import tarn.api.plan.LimitNode;
import tarn.api.plan.PlanNode;
import tarn.api.plan.ProjectNode;
import tarn.api.plan.SortNode;
import tarn.api.plan.TopPerGroupNode;
import tarn.api.plan.WindowNode;
import tarn.api.query.Aggregate;
import tarn.query.planner.rewrite.Plans;

/** Removes the sorts whose order nothing sees. */
final class SortEliminator {
    private SortEliminator() {}

    static PlanNode eliminate(PlanNode plan) {
        return eliminate(plan, true);
    }

    private static PlanNode eliminate(PlanNode node, boolean orderSeen) {
        if (node instanceof SortNode sort && !orderSeen && sort.limit() == Plans.ALL) {
            return eliminate(sort.input(), false);
        }
        boolean inputOrderSeen = passesOnOrder(node) ? orderSeen : usesOrder(node);
        return Plans.mapInputs(node, input -> eliminate(input, inputOrderSeen));
    }

    private static boolean passesOnOrder(PlanNode node) {
        return node instanceof FilterNode
                || node instanceof ProjectNode
                || (node instanceof JoinNode join && join.lateral())
                || Plans.isUnionAll(node);
    }

    /** Without an order of their own, windows and aggregates such as {@code string_agg} go by that of a subquery. */
    private static boolean usesOrder(PlanNode node) {
        if (node instanceof AggregateNode aggregate) {
            return aggregate.aggregates().stream().anyMatch(call -> call.kind() == Aggregate.Kind.FUNCTION);
        }
        if (node instanceof WindowNode window) {
            return window.order().isEmpty() || window.inputOrdered();
        }
        return node instanceof LimitNode
                || node instanceof AsOfJoinNode
                || (node instanceof TopPerGroupNode top && top.order().isEmpty());
    }
}
