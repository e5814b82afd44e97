package tarn.query.planner.subquery;

import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import tarn.api.plan.AggregateNode;
import tarn.api.plan.JoinNode;
import tarn.api.plan.JoinNode.JoinKind;
import tarn.api.plan.PlanNode;
import tarn.api.plan.ProjectNode;
import tarn.api.plan.ValuesNode;
import tarn.api.query.Expr;
import tarn.columns.expression.Expressions;
import tarn.query.planner.rewrite.ColumnIds;
import tarn.query.planner.rewrite.Plans;

/**
 * Takes the subqueries that have one value for the whole statement out of a plan. They run first, and the rest runs as
 * the right side of a lateral join. Their values are then constants, which reach the sites' filters.
 */
public final class ScalarSubqueries {
    private final ColumnIds ids;
    private final List<PlanNode> subqueries = new ArrayList<>();

    private ScalarSubqueries(ColumnIds ids) {
        this.ids = ids;
    }

    /**
     * Optimizes a plan, with such subqueries run before the rest.
     *
     * @param optimizer is applied to each subquery, and to what is left of the plan
     */
    public static PlanNode runFirst(PlanNode plan, ColumnIds ids, UnaryOperator<PlanNode> optimizer) {
        ScalarSubqueries found = new ScalarSubqueries(ids);
        PlanNode rest = optimizer.apply(found.extract(plan));
        PlanNode values = null;
        for (PlanNode subquery : found.subqueries) {
            PlanNode optimized = runFirst(subquery, ids, optimizer);
            values = values == null && hasOneRow(subquery)
                    ? optimized
                    : Plans.join(JoinKind.SINGLE, values == null ? ValuesNode.oneRow() : values, optimized, List.of());
        }
        return values == null
                ? rest
                : Plans.select(new JoinNode(JoinKind.INNER, values, rest, List.of(), null, null, true), plan.columns());
    }

    private PlanNode extract(PlanNode node) {
        if (node instanceof JoinNode join && join.keys().isEmpty()) {
            boolean inner = join.kind() == JoinKind.INNER;
            boolean single = join.kind() == JoinKind.SINGLE && join.condition() == null;
            if ((single || (inner && hasOneRow(join.right())))
                    && Plans.outerColumns(join.right()).isEmpty()) {
                return withConstants(join, join.left(), join.right());
            }
            if (inner
                    && !join.lateral()
                    && hasOneRow(join.left())
                    && Plans.outerColumns(join.left()).isEmpty()) {
                return withConstants(join, join.right(), join.left());
            }
        }
        return Plans.mapInputs(node, this::extract);
    }

    private PlanNode withConstants(JoinNode join, PlanNode rows, PlanNode subquery) {
        List<Expr.Ref> constants = ids.nextFor(subquery.columns());
        PlanNode joined = Plans.append(extract(rows), constants, subquery.columns());
        subqueries.add(new ProjectNode(subquery, List.copyOf(subquery.columns()), constants));
        return Plans.select(Plans.filter(joined, Expressions.conjuncts(join.condition())), join.columns());
    }

    private static boolean hasOneRow(PlanNode node) {
        if (node instanceof ProjectNode project) {
            return hasOneRow(project.input());
        }
        return (node instanceof AggregateNode aggregate && aggregate.keys().isEmpty())
                || (node instanceof ValuesNode values && values.rows().size() == 1);
    }
}
