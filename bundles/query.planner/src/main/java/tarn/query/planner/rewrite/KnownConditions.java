package tarn.query.planner.rewrite;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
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
import tarn.api.query.Expr;
import tarn.api.query.Op;
import tarn.columns.expression.Expressions;

/** Finds conditions that all rows of a node meet, and what follows from them for the other side of a join. */
public final class KnownConditions {
    private KnownConditions() {}

    /** They may also speak of columns that the node does not return. */
    public static List<Expr> of(PlanNode node) {
        List<Expr> known = new ArrayList<>();
        collect(node, known);
        return known;
    }

    private static void collect(PlanNode node, List<Expr> known) {
        if (node instanceof FilterNode filter) {
            known.addAll(Expressions.conjuncts(filter.condition()));
            collect(filter.input(), known);
        } else if (node instanceof JoinNode join) {
            if (!join.kind().keepsUnmatchedRight()) {
                collect(join.left(), known);
            }
            if (join.kind() == JoinNode.JoinKind.INNER || join.kind() == JoinNode.JoinKind.RIGHT) {
                collect(join.right(), known);
            }
        } else if (node instanceof ProjectNode project) {
            int first = known.size();
            collect(project.input(), known);
            known.addAll(carry(known.subList(first, known.size()), project.values(), project.columns()));
        } else if (node instanceof AggregateNode aggregate) {
            known.addAll(carry(of(aggregate.input()), aggregate.keys(), aggregate.columns()));
        } else if (node instanceof SortNode
                || node instanceof LimitNode
                || node instanceof WindowNode
                || node instanceof TopPerGroupNode
                || node instanceof AsOfJoinNode) {
            collect(node.inputs().get(0), known);
        }
    }

    /** What right rows must meet to match left rows that meet the known conditions. */
    public static List<Expr> carryToRight(List<Expr> known, List<JoinNode.JoinKey> keys) {
        return carry(known, Equalities.leftsOf(keys), Equalities.rightsOf(keys));
    }

    public static List<Expr> carryToLeft(List<Expr> known, List<JoinNode.JoinKey> keys) {
        return carry(known, Equalities.rightsOf(keys), Equalities.leftsOf(keys));
    }

    /** Restates the comparisons of some values with constants for the columns that equal those values. */
    private static List<Expr> carry(List<Expr> known, List<Expr> values, List<? extends Expr> equals) {
        Set<Expr> carried = new LinkedHashSet<>();
        for (int i = 0; i < values.size(); i++) {
            Expr value = values.get(i);
            Expr equal = equals.get(i);
            if (!(equal instanceof Expr.Ref) || equal.equals(value) || !Equalities.haveKeyTypes(value, equal)) {
                continue;
            }
            for (Expr condition : known) {
                if (comparesWithConstants(condition, value)) {
                    List<Expr> operands = new ArrayList<>(condition.operands());
                    operands.set(0, equal);
                    carried.add(condition.withOperands(operands));
                }
            }
        }
        return List.copyOf(carried);
    }

    private static boolean comparesWithConstants(Expr condition, Expr value) {
        return (Expressions.isComparison(condition) || Expressions.isCall(condition, Op.IN))
                && condition.operands().get(0).equals(value)
                && condition.operands().stream().skip(1).allMatch(Expr.Literal.class::isInstance);
    }
}
