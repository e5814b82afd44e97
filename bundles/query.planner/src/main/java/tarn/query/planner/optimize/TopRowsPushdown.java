package tarn.query.planner.optimize;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import tarn.api.plan.JoinNode;
import tarn.api.plan.PlanNode;
import tarn.api.plan.ProjectNode;
import tarn.api.plan.ScanNode;
import tarn.api.plan.SetOperationNode;
import tarn.api.plan.SortNode;
import tarn.api.plan.TopPerGroupNode;
import tarn.api.query.Expr;
import tarn.columns.expression.Expressions;
import tarn.query.planner.rewrite.FailureAnalysis;
import tarn.query.planner.rewrite.Inliner;
import tarn.query.planner.rewrite.Plans;
import tarn.query.planner.rewrite.RowEstimator;

/**
 * Has scans below joins and unions keep only the first rows of each group. Rows that a join treats alike have the same
 * matches, so if one is not among the first of its kind, no row that it is joined into is among the first either.
 */
final class TopRowsPushdown {
    /** With more rows in each group, few would be left out. */
    private static final long MAX_ROWS = 1_000;

    private TopRowsPushdown() {}

    static PlanNode push(PlanNode plan) {
        return Plans.rewriteUp(plan, node -> {
            if (node instanceof SortNode sort && sort.limit() <= MAX_ROWS) {
                return pushIntoInput(
                        node, new TopPerGroupNode(sort.input(), List.of(), sort.keys(), sort.limit(), false));
            }
            return node instanceof TopPerGroupNode top && top.limit() <= MAX_ROWS ? pushIntoInput(node, top) : node;
        });
    }

    private static PlanNode pushIntoInput(PlanNode node, TopPerGroupNode top) {
        return top.order().isEmpty() || FailureAnalysis.anyCanFail(top.expressions())
                ? node
                : node.withInputs(List.of(reduceInput(top, false)));
    }

    /** The input of a node without rows that the node would drop. Only if it has moved is the node itself of use. */
    private static PlanNode reduceInput(TopPerGroupNode top, boolean moved) {
        PlanNode node = top.input();
        if (Plans.plainSelect(node) != null) {
            boolean worthwhile = moved && !top.keys().isEmpty() && !hasUniqueKey(top, (ScanNode) node);
            return worthwhile ? top : node;
        }
        if (node instanceof ProjectNode || Plans.isUnionAll(node)) {
            return Plans.mapInputs(node, input -> {
                Inliner inliner = Inliner.of(node, input);
                return inliner.fits(top.expressions())
                        ? reduceInput(
                                top.mapExpressions(inliner::inline).withInputs(List.of(input)),
                                moved || node instanceof SetOperationNode)
                        : input;
            });
        }
        return node instanceof JoinNode join && !join.lateral() ? reduceSide(top, join) : node;
    }

    private static PlanNode reduceSide(TopPerGroupNode top, JoinNode join) {
        Set<Expr.Ref> own = Plans.columnSet(join.left());
        Set<Expr.Ref> others = Plans.columnSet(join);
        others.addAll(join.right().columns());
        others.removeAll(own);
        if (join.kind().keepsUnmatchedRight()
                || Expressions.anyReads(Plans.valuesOf(top.order()), others)
                || FailureAnalysis.anyCanFail(top.expressions())) {
            return join;
        }
        Set<Expr> keys = new LinkedHashSet<>();
        for (Expr value : Expressions.concat(top.keys(), join.expressions())) {
            if (Expressions.reads(value, others) || FailureAnalysis.canFail(value)) {
                Expressions.columnsOf(List.of(value)).stream()
                        .filter(own::contains)
                        .forEach(keys::add);
            } else if (Expressions.reads(value, own)) {
                keys.add(value);
            }
        }
        TopPerGroupNode below =
                new TopPerGroupNode(join.left(), List.copyOf(keys), top.order(), top.limit(), top.withTies());
        return join.withInputs(List.of(reduceInput(below, true), join.right()));
    }

    private static boolean hasUniqueKey(TopPerGroupNode top, ScanNode scan) {
        Inliner inliner = Inliner.of(scan);
        return !inliner.fits(top.keys()) || inliner.inline(top.keys()).stream().anyMatch(RowEstimator::isNearlyUnique);
    }
}
