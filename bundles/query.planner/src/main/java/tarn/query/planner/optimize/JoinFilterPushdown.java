package tarn.query.planner.optimize;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tarn.api.plan.AsOfJoinNode;
import tarn.api.plan.JoinNode;
import tarn.api.plan.JoinNode.JoinKind;
import tarn.api.plan.PlanNode;
import tarn.api.query.Expr;
import tarn.api.query.Op;
import tarn.columns.expression.Expressions;
import tarn.query.planner.rewrite.ConditionSplit;
import tarn.query.planner.rewrite.Equalities;
import tarn.query.planner.rewrite.FailureAnalysis;
import tarn.query.planner.rewrite.KnownConditions;
import tarn.query.planner.rewrite.NullAnalysis;
import tarn.query.planner.rewrite.Plans;

/**
 * The part of {@link FilterPushdown} that deals with joins. It also makes outer joins inner, turns marks into semi and
 * anti joins, and carries comparisons with constants from one side of an equality to the other.
 */
final class JoinFilterPushdown {
    private final JoinNode join;
    private final Set<Expr.Ref> leftColumns;
    private final Set<Expr.Ref> rightColumns;
    private final JoinKind kind;
    private final List<Expr> toLeft = new ArrayList<>();
    private final List<Expr> toRight = new ArrayList<>();
    private final List<Expr> atJoin = new ArrayList<>();
    private final List<Expr> aboveJoin = new ArrayList<>();

    private JoinFilterPushdown(JoinNode join, List<Expr> conditions) {
        this.join = join;
        leftColumns = Plans.columnSet(join.left());
        rightColumns = Plans.columnSet(join.right());
        kind = withoutRejectedPadding(conditions);
        Expressions.conjuncts(join.condition()).forEach(this::placeOwn);
        boolean cross = kind == JoinKind.INNER
                && join.condition() == null
                && join.keys().isEmpty();
        conditions.forEach(cross ? this::placeOwn : this::placeFromAbove);
    }

    static PlanNode push(JoinNode join, List<Expr> conditions) {
        PlanNode unmarked = withoutMark(join, conditions);
        return unmarked != null
                ? FilterPushdown.push(unmarked, conditions)
                : new JoinFilterPushdown(join, conditions).build();
    }

    static PlanNode push(AsOfJoinNode join, List<Expr> conditions) {
        Set<Expr.Ref> rightColumns = Plans.columnSet(join.right());
        boolean outer = join.outer() && !NullAnalysis.anyRejects(conditions, rightColumns);
        ConditionSplit split = ConditionSplit.of(
                conditions,
                condition ->
                        !Expressions.reads(condition, rightColumns) && (outer || !FailureAnalysis.canFail(condition)));
        List<Expr> toLeft = new ArrayList<>(split.moved());
        if (!outer) {
            toLeft.addAll(KnownConditions.carryToLeft(split.kept(), join.keys()));
        }
        PlanNode left = FilterPushdown.push(join.left(), toLeft);
        PlanNode right =
                FilterPushdown.push(join.right(), KnownConditions.carryToRight(KnownConditions.of(left), join.keys()));
        return Plans.filter(
                new AsOfJoinNode(outer, left, right, join.keys(), join.leftTime(), join.comparison(), join.rightTime()),
                split.kept());
    }

    /** A semi or anti join with a constant for the mark, if the conditions keep only one of its values. */
    private static @Nullable PlanNode withoutMark(JoinNode join, List<Expr> conditions) {
        JoinNode.Mark mark = join.mark();
        if (mark == null) {
            return null;
        }
        boolean semi = conditions.contains(mark.column());
        boolean anti =
                conditions.contains(Expr.test(Op.NOT, mark.column())) && isNeverNull(mark.test(), join, conditions);
        if (!semi && !anti) {
            return null;
        }
        Expr condition = Expressions.and(
                Expressions.concat(Expressions.conjuncts(join.condition()), Expressions.conjuncts(mark.test())));
        JoinNode plain = new JoinNode(
                semi ? JoinKind.SEMI : JoinKind.ANTI,
                join.left(),
                join.right(),
                join.keys(),
                condition,
                null,
                join.lateral());
        return Plans.append(plain, List.of(semi ? Expressions.TRUE : Expressions.FALSE), List.of(mark.column()));
    }

    private static boolean isNeverNull(Expr test, JoinNode join, List<Expr> conditions) {
        if (!Expressions.isComparison(test)) {
            return test.equals(Expressions.TRUE);
        }
        List<Expr> known = Expressions.concat(conditions, Expressions.conjuncts(join.condition()));
        join.inputs().forEach(input -> known.addAll(KnownConditions.of(input)));
        List<Expr> sides = test.operands();
        // A word that is compared with a number gives null too.
        return sides.get(0).type().text() == sides.get(1).type().text()
                && sides.stream()
                        .allMatch(side ->
                                side instanceof Expr.Ref column && NullAnalysis.anyRejects(known, Set.of(column)));
    }

    private JoinKind withoutRejectedPadding(List<Expr> conditions) {
        JoinKind written = join.kind();
        if (written != JoinKind.LEFT && !written.keepsUnmatchedRight()) {
            return written;
        }
        boolean padsLeft = written.keepsUnmatchedRight() && !NullAnalysis.anyRejects(conditions, leftColumns);
        if (written.keepsUnmatchedLeft() && !NullAnalysis.anyRejects(conditions, rightColumns)) {
            return padsLeft ? JoinKind.FULL : JoinKind.LEFT;
        }
        return padsLeft ? JoinKind.RIGHT : JoinKind.INNER;
    }

    /** A side's rows that fail the join's own condition can go, unless they are returned without a match. */
    private void placeOwn(Expr condition) {
        boolean movable = atJoin.isEmpty() || !FailureAnalysis.canFail(condition);
        if (movable && !kind.keepsUnmatchedLeft() && !Expressions.reads(condition, rightColumns)) {
            toLeft.add(condition);
        } else if (movable && !kind.keepsUnmatchedRight() && !Expressions.reads(condition, leftColumns)) {
            toRight.add(condition);
        } else {
            atJoin.add(condition);
        }
    }

    private void placeFromAbove(Expr condition) {
        boolean safe = !FailureAnalysis.canFail(condition);
        boolean first = aboveJoin.isEmpty();
        boolean readsRight = Expressions.reads(condition, rightColumns)
                || (join.mark() != null
                        && Expressions.reads(condition, Set.of(join.mark().column())));
        boolean keepsAllLeft = kind.keepsUnmatchedLeft() && kind != JoinKind.ANTI;
        if (!readsRight && !kind.keepsUnmatchedRight() && (safe || (first && keepsAllLeft))) {
            toLeft.add(condition);
        } else if (!Expressions.reads(condition, leftColumns)
                && ((kind == JoinKind.INNER && safe) || (kind == JoinKind.RIGHT && (safe || first)))) {
            toRight.add(condition);
        } else {
            (kind == JoinKind.INNER && safe ? atJoin : aboveJoin).add(condition);
        }
    }

    private PlanNode build() {
        List<JoinNode.JoinKey> keys = new ArrayList<>(join.keys());
        atJoin.forEach(condition ->
                Equalities.asKey(condition, leftColumns, rightColumns).ifPresent(keys::add));
        if (!kind.keepsUnmatchedLeft() && !join.lateral()) {
            toLeft.addAll(
                    KnownConditions.carryToLeft(Expressions.concat(toRight, KnownConditions.of(join.right())), keys));
        }
        PlanNode left = FilterPushdown.push(join.left(), toLeft);
        if (!kind.keepsUnmatchedRight()) {
            toRight.addAll(KnownConditions.carryToRight(KnownConditions.of(left), keys));
        }
        PlanNode right = FilterPushdown.push(join.right(), toRight);
        return Plans.filter(
                new JoinNode(kind, left, right, join.keys(), Expressions.and(atJoin), join.mark(), join.lateral()),
                aboveJoin);
    }
}
