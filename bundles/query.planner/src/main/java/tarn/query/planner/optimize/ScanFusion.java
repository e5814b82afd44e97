package tarn.query.planner.optimize;

import java.util.List;
import tarn.api.plan.FilterNode;
import tarn.api.plan.PlanNode;
import tarn.api.plan.ProjectNode;
import tarn.api.plan.ScanNode;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.columns.expression.Expressions;
import tarn.query.planner.rewrite.BucketSpellings;
import tarn.query.planner.rewrite.Inliner;
import tarn.query.planner.rewrite.Plans;

/** Merges each projection with the one below it, and makes filters and projections part of the scan below them. */
final class ScanFusion {
    private ScanFusion() {}

    static PlanNode fuse(PlanNode plan) {
        return Plans.rewriteUp(plan, ScanFusion::fuseWithInput);
    }

    private static PlanNode fuseWithInput(PlanNode node) {
        if (node instanceof ProjectNode outer && outer.input() instanceof ProjectNode inner) {
            Inliner inliner = Inliner.of(inner);
            return inliner.fits(outer.values())
                    ? Plans.project(inner.input(), inliner.inline(outer.values()), outer.columns())
                    : node;
        }
        if (node instanceof ProjectNode project
                && project.input() instanceof ScanNode scan
                && project.values().equals(scan.columns())) {
            return new ScanNode(scan.source(), scan.fragment(), project.columns());
        }
        boolean fusible = node instanceof FilterNode
                || (node instanceof ProjectNode && !node.columns().isEmpty());
        Fragment.Select select = fusible ? Plans.plainSelect(node.inputs().get(0)) : null;
        if (select == null) {
            return node;
        }
        ScanNode scan = (ScanNode) node.inputs().get(0);
        Inliner inliner = Inliner.of(scan);
        if (!inliner.fits(node.expressions())) {
            return node;
        }
        List<Expr> inlined = inliner.inline(node.expressions());
        return node instanceof FilterNode
                ? withCondition(scan, inlined.get(0))
                : Plans.reshape(scan, new Fragment.Select(inlined, List.of(), Plans.ALL), node.columns());
    }

    private static ScanNode withCondition(ScanNode scan, Expr condition) {
        Fragment fragment = scan.fragment();
        List<Expr> conditions = Expressions.conjuncts(fragment.filter());
        Expressions.conjuncts(condition)
                .forEach(part -> conditions.addAll(BucketSpellings.asTimeBounds(withTableColumnFirst(part))));
        return new ScanNode(
                scan.source(),
                new Fragment(fragment.table(), Expressions.and(conditions), fragment.shape()),
                scan.columns());
    }

    /** An outer column becomes a constant, which stores look for on the right. */
    private static Expr withTableColumnFirst(Expr condition) {
        return Expressions.isComparison(condition)
                        && !readsTable(condition.operands().get(0))
                        && readsTable(condition.operands().get(1))
                ? Expressions.mirror(condition)
                : condition;
    }

    private static boolean readsTable(Expr expr) {
        return Expressions.contains(expr, part -> part instanceof Expr.Ref column && !Plans.isId(column));
    }
}
