package tarn.api.plan;

import java.util.List;
import java.util.function.UnaryOperator;
import tarn.api.query.Aggregate;
import tarn.api.query.Expr;

/**
 * A GROUP BY in which readings hold until the next one. It returns the keys, the ordinary aggregates and the held
 * values. Its input is filtered by all of WHERE but the time bounds, since the readings just outside them are used.
 *
 * @param keys a series is the rows of those keys that are not a bucket of the time
 * @param bounds the conditions of WHERE that compare the time with a constant
 * @param aggregates they count only the rows within the bounds
 */
public record HeldValuesNode(
        PlanNode input,
        List<Expr> keys,
        Expr time,
        List<Expr> bounds,
        List<Aggregate> aggregates,
        List<HeldValue> values,
        List<Expr.Ref> columns)
        implements PlanNode {
    /** A call of a held-value function. Without a limit, the longest hold is {@link Long#MAX_VALUE}. */
    public record HeldValue(HeldFunction function, Expr argument, long maxHoldMicros) {}

    /** The functions of held values. */
    public enum HeldFunction {
        TIME_AVG,
        INTEGRAL,
        DURATION,
        INCREASE
    }

    @Override
    public List<PlanNode> inputs() {
        return List.of(input);
    }

    @Override
    public HeldValuesNode withInputs(List<PlanNode> replaced) {
        return new HeldValuesNode(replaced.get(0), keys, time, bounds, aggregates, values, columns);
    }

    @Override
    public HeldValuesNode mapExpressions(UnaryOperator<Expr> change) {
        return new HeldValuesNode(
                input,
                PlanLists.map(keys, change),
                change.apply(time),
                PlanLists.map(bounds, change),
                PlanLists.map(aggregates, aggregate -> aggregate.mapInputs(change)),
                PlanLists.map(
                        values,
                        value -> new HeldValue(value.function, change.apply(value.argument), value.maxHoldMicros)),
                columns);
    }
}
