package tarn.query.planner.rewrite;

import java.util.List;
import java.util.Set;
import tarn.api.plan.HeldValuesNode;
import tarn.api.plan.PlanNode;
import tarn.api.plan.ProjectNode;
import tarn.api.query.Expr;
import tarn.columns.expression.ExpressionEvaluator;
import tarn.columns.expression.Expressions;

/**
 * Spells out the buckets in the keys of held values, whose stretches are split at their edges. So {@code extract(hour from t)} works as a key.
 */
public final class HeldValueBuckets {
    /** Each projection that is followed can multiply the size of an expression. */
    private static final int MAX_COMPUTED_LEVELS = 4;

    private HeldValueBuckets() {}

    public static PlanNode spellOut(PlanNode plan) {
        return Plans.rewriteUp(plan, node -> node instanceof HeldValuesNode held ? spellOut(held) : node);
    }

    private static HeldValuesNode spellOut(HeldValuesNode held) {
        Set<Expr.Ref> timeColumns = ExpressionEvaluator.referencedColumns(held.time());
        List<Expr> keys = Expressions.map(held.keys(), key -> {
            Expr direct = key.replaceColumns(column -> overTime(column, held));
            return Expressions.reads(direct, timeColumns) ? BucketSpellings.recognise(direct) : key;
        });
        return new HeldValuesNode(
                held.input(),
                keys,
                held.time(),
                held.arrival(),
                held.bounds(),
                held.aggregates(),
                held.values(),
                held.columns());
    }

    /**
     * The formula of a column that a subquery or a view has computed from the time alone; any other column as it is.
     */
    private static Expr overTime(Expr.Ref column, HeldValuesNode held) {
        Expr formula =
                Expressions.replace(origin(column, held.input(), 0), origin(held.time(), held.input(), 0), held.time());
        Set<Expr.Ref> read = ExpressionEvaluator.referencedColumns(formula);
        return !read.isEmpty() && read.equals(ExpressionEvaluator.referencedColumns(held.time())) ? formula : column;
    }

    /** An expression in terms of the columns that its own are computed from. */
    private static Expr origin(Expr expr, PlanNode node, int level) {
        int deeper = expr instanceof Expr.Ref ? level : level + 1;
        return deeper > MAX_COMPUTED_LEVELS
                ? expr
                : expr.replaceColumns(column -> originOfColumn(column, node, deeper));
    }

    private static Expr originOfColumn(Expr.Ref column, PlanNode node, int level) {
        if (node instanceof ProjectNode project && project.columns().contains(column)) {
            return origin(project.values().get(project.columns().indexOf(column)), project.input(), level);
        }
        return node.inputs().stream()
                .filter(input -> input.columns().contains(column))
                .findFirst()
                .map(input -> originOfColumn(column, input, level))
                .orElse(column);
    }
}
