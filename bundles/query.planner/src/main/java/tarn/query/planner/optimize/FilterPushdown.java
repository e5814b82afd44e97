package tarn.query.planner.optimize;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import tarn.api.plan.AggregateNode;
import tarn.api.plan.AsOfJoinNode;
import tarn.api.plan.FilterNode;
import tarn.api.plan.GapFillNode;
import tarn.api.plan.HeldValuesNode;
import tarn.api.plan.JoinNode;
import tarn.api.plan.PlanNode;
import tarn.api.plan.ProjectNode;
import tarn.api.plan.SetOperationNode;
import tarn.api.plan.SortNode;
import tarn.api.plan.TopPerGroupNode;
import tarn.api.plan.WindowNode;
import tarn.api.query.Expr;
import tarn.columns.expression.Expressions;
import tarn.query.planner.rewrite.ConditionSplit;
import tarn.query.planner.rewrite.FailureAnalysis;
import tarn.query.planner.rewrite.Inliner;
import tarn.query.planner.rewrite.Plans;

/** Moves each condition as near to the scans as it can go without changing the result. */
final class FilterPushdown {
    private FilterPushdown() {}

    static PlanNode push(PlanNode plan) {
        return push(plan, List.of());
    }

    /** The rows of a node that meet some conditions, which are tested in their order. */
    static PlanNode push(PlanNode node, List<Expr> conditions) {
        if (node instanceof FilterNode filter) {
            return push(filter.input(), Expressions.concat(Expressions.conjuncts(filter.condition()), conditions));
        }
        if (node instanceof JoinNode join) {
            return JoinFilterPushdown.push(join, conditions);
        }
        if (node instanceof AsOfJoinNode join) {
            return JoinFilterPushdown.push(join, conditions);
        }
        if (conditions.isEmpty()) {
            return Plans.mapInputs(node, FilterPushdown::push);
        }
        ConditionSplit split = ConditionSplit.of(conditions, movableBelow(node, conditions));
        List<PlanNode> inputs = new ArrayList<>();
        for (PlanNode input : node.inputs()) {
            List<Expr> moved = new ArrayList<>();
            Inliner.of(node, input).inline(split.moved()).forEach(part -> moved.addAll(Expressions.conjuncts(part)));
            inputs.add(push(input, moved));
        }
        return Plans.filter(node.withInputs(inputs), split.kept());
    }

    private static Predicate<Expr> movableBelow(PlanNode node, List<Expr> conditions) {
        if (node instanceof SetOperationNode set) {
            return condition ->
                    set.operator() == SetOperationNode.SetOperator.UNION || !FailureAnalysis.canFail(condition);
        }
        if (node instanceof SortNode sort) {
            return condition -> sort.limit() == Plans.ALL;
        }
        List<? extends Expr> keys = independentKeys(node);
        if (keys.isEmpty()) {
            return condition -> false;
        }
        Set<Expr.Ref> columns = Plans.columnSet(node);
        Inliner inliner = Inliner.of(node, node.inputs().get(0));
        boolean allFit = inliner.fits(conditions);
        return condition -> (node instanceof ProjectNode || Expressions.isFunctionOf(condition, keys, columns))
                && (allFit || inliner.onlyRenames(condition));
    }

    /** Values such that the node treats the rows of each apart from all others. */
    private static List<? extends Expr> independentKeys(PlanNode node) {
        if (node instanceof ProjectNode) {
            return node.columns();
        }
        if (node instanceof AggregateNode aggregate) {
            return aggregate.columns().subList(0, aggregate.keys().size());
        }
        if (node instanceof HeldValuesNode held) {
            Set<Expr.Ref> time = Expressions.columnsOf(List.of(held.time()));
            return IntStream.range(0, held.keys().size())
                    .filter(key -> !Expressions.reads(held.keys().get(key), time))
                    .mapToObj(held.columns()::get)
                    .toList();
        }
        if (node instanceof WindowNode window) {
            return window.partition();
        }
        if (node instanceof TopPerGroupNode top) {
            return top.keys();
        }
        return node instanceof GapFillNode gaps ? gaps.series() : List.of();
    }
}
