package tarn.query.planner.optimize;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import tarn.api.plan.AggregateNode;
import tarn.api.plan.AsOfJoinNode;
import tarn.api.plan.FilterNode;
import tarn.api.plan.JoinNode;
import tarn.api.plan.PlanNode;
import tarn.api.plan.ProjectNode;
import tarn.api.query.Expr;
import tarn.columns.expression.Expressions;
import tarn.query.planner.rewrite.Plans;

/** Tells joins which columns only they themselves read, such as their keys, so that they do not copy those. */
final class JoinOutputPruner {
    private JoinOutputPruner() {}

    static PlanNode prune(PlanNode plan) {
        return Plans.rewriteUp(
                plan,
                node -> node instanceof ProjectNode || node instanceof AggregateNode
                        ? pruneInput(node, Set.of())
                        : node);
    }

    private static PlanNode pruneInput(PlanNode node, Set<Expr.Ref> readAbove) {
        PlanNode input = node.inputs().get(0);
        if (!(input instanceof FilterNode || input instanceof JoinNode || input instanceof AsOfJoinNode)) {
            return node;
        }
        Set<Expr.Ref> read = Expressions.columnsOf(node.expressions());
        read.addAll(readAbove);
        Set<Expr.Ref> unread = new HashSet<>();
        input.inputs().forEach(side -> unread.addAll(side.columns()));
        unread.removeAll(read);
        return node.withInputs(List.of(
                input instanceof JoinNode join
                        ? join.omitting(unread)
                        : input instanceof AsOfJoinNode asOf ? asOf.omitting(unread) : pruneInput(input, read)));
    }
}
