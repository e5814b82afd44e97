package tarn.query.planner.analyze.scope;

import java.util.Collections;
import java.util.HashSet;
import java.util.Set;
import java.util.function.UnaryOperator;
import tarn.api.plan.JoinNode;
import tarn.api.plan.PlanNode;
import tarn.api.plan.ScanNode;
import tarn.api.query.Expr;
import tarn.columns.expression.ExpressionEvaluator;

/** Finds the columns that plans and expressions read. */
public final class ColumnReferences {
    private ColumnReferences() {}

    /** The columns that a plan reads but does not define: those of the queries around it. */
    public static Set<Expr.Ref> outerColumns(PlanNode plan) {
        Set<Expr.Ref> read = new HashSet<>();
        Set<Expr.Ref> defined = new HashSet<>();
        collect(plan, read, defined);
        read.removeAll(defined);
        return read;
    }

    private static void collect(PlanNode node, Set<Expr.Ref> read, Set<Expr.Ref> defined) {
        // Until the optimizer has run, a scan reads only its table.
        if (!(node instanceof ScanNode)) {
            node.expressions().forEach(value -> read.addAll(ExpressionEvaluator.referencedColumns(value)));
        }
        if (!(node instanceof JoinNode join)) {
            defined.addAll(node.columns());
        } else if (join.mark() != null) {
            defined.add(join.mark().column());
        }
        node.inputs().forEach(input -> collect(input, read, defined));
    }

    /** Whether the right side of a join reads the left side's columns. */
    public static boolean isLateral(PlanNode left, PlanNode right) {
        Set<Expr.Ref> outer = outerColumns(right);
        return !outer.isEmpty() && left.columns().stream().anyMatch(outer::contains);
    }

    public static boolean readsAny(Expr value, Set<Expr.Ref> columns) {
        return !Collections.disjoint(columns, ExpressionEvaluator.referencedColumns(value));
    }

    /** A plan with the expressions of all its nodes put through a function. */
    public static PlanNode mapAll(PlanNode plan, UnaryOperator<Expr> change) {
        return plan.withInputs(plan.inputs().stream()
                        .map(input -> mapAll(input, change))
                        .toList())
                .mapExpressions(change);
    }
}
