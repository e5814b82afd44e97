package tarn.api.plan;

import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import tarn.api.query.Aggregate;
import tarn.api.query.Expr;

/**
 * A GROUP BY in which readings hold until the next one. It returns the keys, the ordinary aggregates and the held
 * values. Its input is filtered by all of WHERE but the time bounds, since the readings just outside them are used.
 *
 * @param keys a series is the rows of those keys that do not read the time. The others may read it only through
 *     buckets.
 * @param arrival the {@link Aggregate#ARRIVAL} columns of the time's table, which order equal times; empty if it has
 *     none
 * @param bounds the conditions of WHERE that compare the time, or a value that rises or falls with it, with a constant, by any operator but "not equal"
 * @param aggregates they count only the rows within the bounds
 */
public record HeldValuesNode(
        PlanNode input,
        List<Expr> keys,
        Expr time,
        List<Expr> arrival,
        List<Expr> bounds,
        List<Aggregate> aggregates,
        List<HeldValue> values,
        List<Expr.Ref> columns)
        implements PlanNode {
    /**
     * A call of a held-value function. Its result is a float, except that the increase of an integer is an integer.
     *
     * @param maxHoldMicros {@link Long#MAX_VALUE} if there is no limit
     * @param failedPoll true in the rows in which a null argument ends the hold; null if nulls are always skipped
     */
    public record HeldValue(
            HeldFunction function,
            Expr argument,
            long maxHoldMicros,
            @Nullable Expr failedPoll) {
        public HeldValue(HeldFunction function, Expr argument, long maxHoldMicros) {
            this(function, argument, maxHoldMicros, null);
        }

        private HeldValue mapExpressions(UnaryOperator<Expr> change) {
            return new HeldValue(
                    function,
                    change.apply(argument),
                    maxHoldMicros,
                    failedPoll == null ? null : change.apply(failedPoll));
        }
    }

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
        return new HeldValuesNode(replaced.get(0), keys, time, arrival, bounds, aggregates, values, columns);
    }

    @Override
    public HeldValuesNode mapExpressions(UnaryOperator<Expr> change) {
        return new HeldValuesNode(
                input,
                PlanLists.map(keys, change),
                change.apply(time),
                PlanLists.map(arrival, change),
                PlanLists.map(bounds, change),
                PlanLists.map(aggregates, aggregate -> aggregate.mapInputs(change)),
                PlanLists.map(values, value -> value.mapExpressions(change)),
                columns);
    }
}
