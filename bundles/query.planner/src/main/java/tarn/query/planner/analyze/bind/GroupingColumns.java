package tarn.query.planner.analyze.bind;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tarn.api.data.ColumnType;
import tarn.api.plan.GapFillNode;
import tarn.api.plan.HeldValuesNode;
import tarn.api.query.Aggregate;
import tarn.api.query.Expr;
import tarn.query.planner.analyze.scope.Scope;
import tarn.query.planner.analyze.typing.ColumnRegistry;
import tarn.query.planner.syntax.SqlErrors;

/** The group keys of one SELECT, and the columns that it computes for each group. Each is computed once. */
public final class GroupingColumns implements Scope.AggregateSink {
    private final ColumnRegistry registry;
    private final List<Expr> keys = new ArrayList<>();
    private final Map<AggregateCall, Expr.Ref> aggregates = new LinkedHashMap<>();
    private final Map<HeldValuesNode.HeldValue, Expr.Ref> heldValues = new LinkedHashMap<>();
    private final List<GapFillNode.Fill> fills = new ArrayList<>();
    private @Nullable Expr heldTime;
    private @Nullable GapFillCall gapFill;

    /** An aggregate, which with DISTINCT sees each set of inputs once. */
    public record AggregateCall(Aggregate aggregate, boolean distinct) {}

    /** A call of {@code time_bucket_gapfill}. An end that it does not give is null. */
    public record GapFillCall(
            Expr.Bucket buckets,
            @Nullable Expr start,
            @Nullable Expr finish) {}

    GroupingColumns(ColumnRegistry registry) {
        this.registry = registry;
    }

    public void addKey(Expr key) {
        if (!keys.contains(key)) {
            keys.add(key);
        }
    }

    @Override
    public Expr add(Aggregate aggregate, boolean distinct) {
        return aggregates.computeIfAbsent(
                new AggregateCall(aggregate, distinct), call -> registry.next(aggregate.resultType()));
    }

    /** All held values of a SELECT go by one time, which is that of the first. */
    Expr addHeldValue(HeldValuesNode.HeldValue value, Supplier<Expr> time) {
        heldTime = heldTime == null ? time.get() : heldTime;
        return heldValues.computeIfAbsent(
                value,
                added -> registry.next(
                        value.function() == HeldValuesNode.HeldFunction.INCREASE
                                        && value.argument().type() == ColumnType.INT
                                ? ColumnType.INT
                                : ColumnType.FLOAT));
    }

    Expr addFill(GapFillNode.FillMethod method, Expr value) {
        for (GapFillNode.Fill fill : fills) {
            if (fill.method() == method && fill.value().equals(value)) {
                return fill.column();
            }
        }
        Expr.Ref column = registry.next(value.type());
        fills.add(new GapFillNode.Fill(method, value, column));
        return column;
    }

    void declareGapFill(GapFillCall call) {
        if (gapFill != null && !gapFill.equals(call)) {
            throw SqlErrors.semanticError(
                    "A SELECT may have one time_bucket_gapfill(). Write it the same way each time, or use its alias.");
        }
        gapFill = call;
    }

    /** The columns that keys cut into buckets. */
    List<Expr> bucketedTimes() {
        return keys.stream()
                .flatMap(key -> key instanceof Expr.Bucket bucket ? Stream.of(bucket.time()) : Stream.empty())
                .filter(Expr.Ref.class::isInstance)
                .toList();
    }

    public boolean hasAggregates() {
        return !aggregates.isEmpty() || !heldValues.isEmpty();
    }

    public List<Expr> keys() {
        return keys;
    }

    public Map<AggregateCall, Expr.Ref> aggregates() {
        return aggregates;
    }

    public Map<HeldValuesNode.HeldValue, Expr.Ref> heldValues() {
        return heldValues;
    }

    /** Null unless there are held values. */
    public @Nullable Expr heldTime() {
        return heldTime;
    }

    public List<GapFillNode.Fill> fills() {
        return fills;
    }

    public @Nullable GapFillCall gapFill() {
        return gapFill;
    }
}
