package tarn.api.plan;

import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import tarn.api.query.Expr;
import tarn.api.query.Op;

/**
 * Gives each left row the right row with equal keys whose time is nearest, among those for which
 * {@code leftTime comparison rightTime} holds. Both inputs are sorted by their time: rising for {@code >} and
 * {@code >=}, and otherwise falling. Of right rows with one time, the last is taken. The result is in the left order.
 *
 * @param outer whether left rows without a match are kept
 * @param omitted as in {@link JoinNode}
 */
public record AsOfJoinNode(
        boolean outer,
        PlanNode left,
        PlanNode right,
        List<JoinNode.JoinKey> keys,
        Expr leftTime,
        Op comparison,
        Expr rightTime,
        Set<Expr.Ref> omitted)
        implements PlanNode {

    /** A join that omits no column. */
    public AsOfJoinNode(
            boolean outer,
            PlanNode left,
            PlanNode right,
            List<JoinNode.JoinKey> keys,
            Expr leftTime,
            Op comparison,
            Expr rightTime) {
        this(outer, left, right, keys, leftTime, comparison, rightTime, Set.of());
    }

    public AsOfJoinNode omitting(Set<Expr.Ref> unread) {
        return new AsOfJoinNode(outer, left, right, keys, leftTime, comparison, rightTime, unread);
    }

    @Override
    public List<Expr.Ref> columns() {
        return PlanLists.without(PlanLists.concat(left.columns(), right.columns()), omitted);
    }

    @Override
    public List<PlanNode> inputs() {
        return List.of(left, right);
    }

    @Override
    public AsOfJoinNode withInputs(List<PlanNode> replaced) {
        return new AsOfJoinNode(
                outer, replaced.get(0), replaced.get(1), keys, leftTime, comparison, rightTime, omitted);
    }

    @Override
    public AsOfJoinNode mapExpressions(UnaryOperator<Expr> change) {
        return new AsOfJoinNode(
                outer,
                left,
                right,
                JoinNode.JoinKey.map(keys, change),
                change.apply(leftTime),
                comparison,
                change.apply(rightTime),
                omitted);
    }
}
