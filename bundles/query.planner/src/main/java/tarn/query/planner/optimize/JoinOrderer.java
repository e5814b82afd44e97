package tarn.query.planner.optimize;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import tarn.api.plan.JoinNode;
import tarn.api.plan.JoinNode.JoinKind;
import tarn.api.plan.PlanNode;
import tarn.api.plan.ProjectNode;
import tarn.api.query.Expr;
import tarn.columns.expression.Expressions;
import tarn.query.planner.rewrite.Equalities;
import tarn.query.planner.rewrite.FailureAnalysis;
import tarn.query.planner.rewrite.Plans;
import tarn.query.planner.rewrite.RowEstimator;
import tarn.query.planner.rewrite.RowEstimator.RowEstimate;

/**
 * Orders inner joins greedily: of the inputs that a condition connects, the pair with the smallest result is joined
 * next. The smaller side of each join goes on the right, which is the side that is held in memory.
 */
final class JoinOrderer {
    /** A join that keeps its unmatched left rows changes sides if the right is this many times larger. */
    private static final double OUTER_SWAP_RATIO = 4;

    private final RowEstimator estimator;

    /** An input of the joins, or some that are joined already. */
    private record JoinedInputs(PlanNode node, Set<Expr.Ref> columns, RowEstimate estimate) {}

    private record InputPair(JoinedInputs first, JoinedInputs second, RowEstimate result) {}

    JoinOrderer(RowEstimator estimator) {
        this.estimator = estimator;
    }

    PlanNode order(PlanNode node) {
        if (!isReorderable(node)) {
            PlanNode ordered = Plans.mapInputs(node, this::order);
            return ordered instanceof JoinNode join && !join.lateral() ? withSmallerSideRight(join) : ordered;
        }
        List<JoinedInputs> inputs = new ArrayList<>();
        List<Expr> conditions = new ArrayList<>();
        collect(node, inputs, conditions);
        Map<Expr.Ref, JoinedInputs> owners = new HashMap<>();
        inputs.forEach(input -> input.columns.forEach(column -> owners.put(column, input)));
        Map<Expr, List<Expr.Ref>> pending = new LinkedHashMap<>();
        conditions.forEach(condition -> pending.put(
                condition,
                Expressions.columnsOf(List.of(condition)).stream()
                        .filter(owners::containsKey)
                        .toList()));
        while (inputs.size() > 1) {
            InputPair pair = choosePair(inputs, pending, owners);
            JoinedInputs joined = join(pair, pending);
            inputs.remove(pair.first);
            inputs.remove(pair.second);
            inputs.add(joined);
            joined.columns.forEach(column -> owners.put(column, joined));
        }
        return Plans.select(inputs.get(0).node, node.columns());
    }

    /** A condition that can fail must see only the rows that the statement joins before it. */
    private static boolean isReorderable(PlanNode node) {
        return node instanceof JoinNode join
                && join.kind() == JoinKind.INNER
                && !join.lateral()
                && join.keys().isEmpty()
                && !FailureAnalysis.anyCanFail(join.expressions());
    }

    private void collect(PlanNode node, List<JoinedInputs> inputs, List<Expr> conditions) {
        PlanNode bare = node;
        while (bare instanceof ProjectNode project && project.values().equals(project.columns())) {
            bare = project.input();
        }
        if (isReorderable(bare)) {
            for (PlanNode input : bare.inputs()) {
                collect(input, inputs, conditions);
            }
            conditions.addAll(Expressions.conjuncts(((JoinNode) bare).condition()));
        } else {
            PlanNode ordered = order(node);
            inputs.add(new JoinedInputs(ordered, Plans.columnSet(ordered), estimator.estimate(ordered)));
        }
    }

    private static InputPair choosePair(
            List<JoinedInputs> inputs, Map<Expr, List<Expr.Ref>> pending, Map<Expr.Ref, JoinedInputs> owners) {
        InputPair best = null;
        for (Map.Entry<Expr, List<Expr.Ref>> condition : pending.entrySet()) {
            List<JoinedInputs> sides = new ArrayList<>();
            for (Expr.Ref column : condition.getValue()) {
                if (sides.stream().noneMatch(side -> side.columns.contains(column))) {
                    sides.add(owners.get(column));
                }
            }
            if (sides.size() == 2) {
                boolean equality = Equalities.asKey(condition.getKey(), sides.get(0).columns, sides.get(1).columns)
                        .isPresent();
                InputPair pair = pair(sides.get(0), sides.get(1), equality);
                best = best == null || pair.result.rows() < best.result.rows() ? pair : best;
            }
        }
        if (best != null) {
            return best;
        }
        List<JoinedInputs> bySize = new ArrayList<>(inputs);
        bySize.sort(Comparator.comparingDouble(input -> input.estimate.rows()));
        return pair(bySize.get(0), bySize.get(1), false);
    }

    private static InputPair pair(JoinedInputs one, JoinedInputs other, boolean byEquality) {
        RowEstimate result = one.estimate.join(other.estimate, byEquality);
        return one.estimate.rows() >= other.estimate.rows()
                ? new InputPair(one, other, result)
                : new InputPair(other, one, result);
    }

    /** Takes the conditions that the pair can test out of those that are pending. */
    private static JoinedInputs join(InputPair pair, Map<Expr, List<Expr.Ref>> pending) {
        Set<Expr.Ref> columns = new HashSet<>(pair.first.columns);
        columns.addAll(pair.second.columns);
        List<Expr> ready = pending.entrySet().stream()
                .filter(condition -> columns.containsAll(condition.getValue()))
                .map(Map.Entry::getKey)
                .toList();
        ready.forEach(pending::remove);
        return new JoinedInputs(
                Plans.join(JoinKind.INNER, pair.first.node, pair.second.node, ready), columns, pair.result);
    }

    private PlanNode withSmallerSideRight(JoinNode join) {
        JoinKind swapped = switch (join.kind()) {
            case INNER, FULL -> join.kind();
            case LEFT -> JoinKind.RIGHT;
            case RIGHT -> JoinKind.LEFT;
            case SEMI, ANTI, SINGLE, MARK -> null;
        };
        double ratio = join.kind() == JoinKind.LEFT ? OUTER_SWAP_RATIO : 1;
        if (swapped == null
                || !join.keys().isEmpty()
                || estimator.rows(join.right()) <= ratio * estimator.rows(join.left())) {
            return join;
        }
        return Plans.select(
                Plans.join(
                        swapped,
                        /* left= */ join.right(),
                        /* right= */ join.left(),
                        Expressions.conjuncts(join.condition())),
                join.columns());
    }
}
