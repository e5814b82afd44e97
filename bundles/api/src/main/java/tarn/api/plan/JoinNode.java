package tarn.api.plan;

import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import tarn.api.query.Expr;

/**
 * A join, or a subquery as a join. Two rows match if all their keys do and the condition is true. The result has no
 * order.
 *
 * @param condition reads both sides; null is true
 * @param mark only for {@link JoinKind#MARK}
 * @param lateral whether the right side reads the left side's columns, and so runs once for each of their values. If
 *     the left side has one row, the result is in the right side's order.
 * @param omitted columns of the inputs that it does not return. The optimizer sets them last.
 */
public record JoinNode(
        JoinKind kind,
        PlanNode left,
        PlanNode right,
        List<JoinKey> keys,
        @Nullable Expr condition,
        @Nullable Mark mark,
        boolean lateral,
        Set<Expr.Ref> omitted)
        implements PlanNode {

    /** A join that omits no column. */
    public JoinNode(
            JoinKind kind,
            PlanNode left,
            PlanNode right,
            List<JoinKey> keys,
            @Nullable Expr condition,
            @Nullable Mark mark,
            boolean lateral) {
        this(kind, left, right, keys, condition, mark, lateral, Set.of());
    }

    public JoinNode omitting(Set<Expr.Ref> unread) {
        return new JoinNode(kind, left, right, keys, condition, mark, lateral, unread);
    }
    /** Which rows a join returns. */
    public enum JoinKind {
        INNER,
        LEFT,
        RIGHT,
        FULL,
        /** The left rows that have a match. */
        SEMI,
        /** The left rows that have none. */
        ANTI,
        /** As {@link #LEFT}, but a second match is an error: a subquery used as a value. */
        SINGLE,
        /** Every left row, with a {@link Mark}: EXISTS, IN, ANY and ALL. */
        MARK;

        /** Whether it only asks if a left row has a match, and returns no right columns. */
        public boolean testsExistence() {
            return this == SEMI || this == ANTI || this == MARK;
        }

        public boolean keepsUnmatchedLeft() {
            return this != INNER && this != RIGHT && this != SEMI;
        }

        public boolean keepsUnmatchedRight() {
            return this == RIGHT || this == FULL;
        }

        /** How many right rows decide the result if every pair of rows matches. */
        public long decidingRows() {
            return testsExistence() ? 1 : this == SINGLE ? 2 : Long.MAX_VALUE;
        }
    }

    /** Values of the left and the right side that must be equal. They have the same type, or are both text. */
    public record JoinKey(Expr left, Expr right, boolean nullsMatch) {
        static List<JoinKey> map(List<JoinKey> keys, UnaryOperator<Expr> change) {
            return PlanLists.map(
                    keys, key -> new JoinKey(change.apply(key.left), change.apply(key.right), key.nullsMatch));
        }
    }

    /** A column that is true if the test is true for any match, else null if it is null for any, and else false. */
    public record Mark(Expr test, Expr.Ref column) {}

    @Override
    public List<Expr.Ref> columns() {
        List<Expr.Ref> all = switch (kind) {
            case SEMI, ANTI -> left.columns();
            case MARK -> PlanLists.concat(left.columns(), List.of(Objects.requireNonNull(mark).column));
            case INNER, LEFT, RIGHT, FULL, SINGLE -> PlanLists.concat(left.columns(), right.columns());
        };
        return PlanLists.without(all, omitted);
    }

    @Override
    public List<PlanNode> inputs() {
        return List.of(left, right);
    }

    @Override
    public JoinNode withInputs(List<PlanNode> replaced) {
        return new JoinNode(kind, replaced.get(0), replaced.get(1), keys, condition, mark, lateral, omitted);
    }

    @Override
    public JoinNode mapExpressions(UnaryOperator<Expr> change) {
        return new JoinNode(
                kind,
                left,
                right,
                JoinKey.map(keys, change),
                condition == null ? null : change.apply(condition),
                mark == null ? null : new Mark(change.apply(mark.test), mark.column),
                lateral,
                omitted);
    }
}
