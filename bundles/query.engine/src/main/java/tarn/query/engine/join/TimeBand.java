package tarn.query.engine.join;

import java.util.Optional;
import tarn.api.data.Block;
import tarn.api.data.ColumnType;
import tarn.api.plan.JoinNode;
import tarn.api.plan.PlanNode;
import tarn.api.plan.ScanNode;
import tarn.api.query.Expr;
import tarn.api.query.Op;
import tarn.columns.expression.VectorComparisons;
import tarn.query.engine.join.filter.RuntimeFilter;
import tarn.query.engine.join.filter.RuntimeFilters;
import tarn.query.engine.operator.TimeOrderedRows;

/**
 * Says that the matches of a join's rows lie near them in time, and gives its sides in time order. Each value in the
 * two bounds rises with that order.
 *
 * @param low says that a right value is at most a left one
 * @param high says that a right value is at least a left one
 */
record TimeBand(ScanNode left, ScanNode right, JoinComparison low, JoinComparison high) {
    /** Empty unless both sides are scans, with equal times as a key or with a range of time as the condition. */
    static Optional<TimeBand> of(JoinNode node) {
        JoinCriteria criteria = JoinCriteria.of(node);
        for (JoinNode.JoinKey key : criteria.keys()) {
            Optional<TimeBand> band = of(
                    node,
                    new JoinComparison(key.left(), Op.GREATER_OR_EQUAL, key.right(), true),
                    new JoinComparison(key.left(), Op.LESS_OR_EQUAL, key.right(), true));
            if (band.isPresent() && !key.nullsMatch()) {
                return band;
            }
        }
        // A right row in a range may be carried from one window to the next, which forgets whether it has matched.
        return criteria.low() == null || criteria.high() == null || node.kind().keepsUnmatchedRight()
                ? Optional.empty()
                : of(node, criteria.low(), criteria.high());
    }

    private static Optional<TimeBand> of(JoinNode node, JoinComparison low, JoinComparison high) {
        return inTimeOrder(node.left(), low.left(), high.left())
                .flatMap(left -> inTimeOrder(node.right(), low.right(), high.right())
                        .map(right -> new TimeBand(left, right, low, high)));
    }

    /** The side in the order of the stored time with which both values rise. */
    private static Optional<ScanNode> inTimeOrder(PlanNode side, Expr one, Expr other) {
        Expr time = sourceOf(one);
        int column = side.columns().indexOf(time);
        return column >= 0 && time.equals(sourceOf(other)) ? TimeOrderedRows.orderBy(side, column) : Optional.empty();
    }

    /** A time without the steps that keep its order: adding a constant, and buckets on a clock that is never set back. */
    private static Expr sourceOf(Expr time) {
        boolean keepsOrder = time instanceof Expr.Bucket bucket
                ? bucket.zone().getRules().isFixedOffset()
                : time instanceof Expr.Call call
                        && call.op() == Op.ADD
                        && call.type() == ColumnType.TIMESTAMP
                        && call.arguments().get(1) instanceof Expr.Literal;
        return keepsOrder ? sourceOf(time.operands().get(0)) : time;
    }

    /** The left side from where it can match these first right rows, or later ones. */
    PlanNode leftFrom(Block rows) {
        return RuntimeFilter.applyAll(RuntimeFilters.forBound(low.left(), low.op(), low.right(), rows), left);
    }

    /** The right side from where it can match these first left rows, or later ones. */
    PlanNode rightFrom(Block rows) {
        Op op = VectorComparisons.mirror(high.op());
        return RuntimeFilter.applyAll(RuntimeFilters.forBound(high.right(), op, high.left(), rows), right);
    }

    /** How many of these left rows can match no row that follows those of a window. */
    int countDecided(Block rows, Block window) {
        return window.rows() == 0
                ? 0
                : TimeOrderedRows.countBefore(
                        low.left(), rows, TimeOrderedRows.timeAt(low.right(), window, window.rows() - 1));
    }

    /** How many rows of a window can match neither these left rows nor later ones. */
    int countPassed(Block window, Block rows) {
        return TimeOrderedRows.countBefore(high.right(), window, TimeOrderedRows.timeAt(high.left(), rows, 0));
    }
}
