package tarn.query.planner.optimize;

import java.util.List;
import java.util.function.UnaryOperator;
import tarn.api.plan.JoinNode;
import tarn.api.plan.PlanNode;
import tarn.api.sql.PlanningContext;
import tarn.columns.expression.ExpressionSimplifier;
import tarn.query.planner.rewrite.ColumnIds;
import tarn.query.planner.rewrite.Equalities;
import tarn.query.planner.rewrite.HeldValueBuckets;
import tarn.query.planner.rewrite.Plans;
import tarn.query.planner.rewrite.RowEstimator;
import tarn.query.planner.subquery.Decorrelator;
import tarn.query.planner.subquery.ScalarSubqueries;

/** Runs the passes over one plan. The root keeps its columns and its order. */
public final class PlanOptimizer {
    private final ColumnIds ids;
    private final List<UnaryOperator<PlanNode>> passes;

    public PlanOptimizer(PlanningContext context, ColumnIds ids) {
        this.ids = ids;
        RowEstimator estimator = new RowEstimator(context);
        SortLimitPushdown sorts = new SortLimitPushdown(ids);
        passes = List.of(
                plan -> Plans.rewriteUp(plan, node -> node.mapExpressions(ExpressionSimplifier::simplify)),
                HeldValueBuckets::spellOut,
                new Decorrelator(ids, estimator)::decorrelate,
                SortEliminator::eliminate,
                FilterPushdown::push,
                // Each condition is now a FilterNode just above the node that stopped it. Scans are still bare.
                ColumnPruner::prune,
                new JoinOrderer(estimator)::order,
                RankLimitPass::apply,
                PlanOptimizer::findJoinKeys,
                ColumnPruner::prune,
                ScanFusion::fuse,
                // Scans now hold their filters and projections. The next passes give them groups, orders and limits.
                new PartialAggregation(ids, estimator)::push,
                sorts::push,
                TopRowsPushdown::push,
                new TimeOrderPass(context, sorts)::apply,
                ColumnPruner::prune,
                ScanFusion::fuse,
                new GroupLimitPushdown(ids)::push,
                // Last, since the other passes take a join to return all the columns of its inputs.
                JoinOutputPruner::prune);
    }

    public PlanNode optimize(PlanNode plan) {
        return ScalarSubqueries.runFirst(ColumnPruner.prune(plan), ids, this::runPasses);
    }

    private PlanNode runPasses(PlanNode plan) {
        PlanNode result = plan;
        for (UnaryOperator<PlanNode> pass : passes) {
            result = pass.apply(result);
        }
        return result;
    }

    private static PlanNode findJoinKeys(PlanNode plan) {
        return Plans.rewriteUp(
                plan, node -> node instanceof JoinNode join && !join.lateral() ? Equalities.withKeys(join) : node);
    }
}
