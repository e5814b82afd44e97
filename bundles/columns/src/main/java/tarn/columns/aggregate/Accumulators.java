package tarn.columns.aggregate;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import tarn.api.data.ColumnType;
import tarn.api.function.Accumulator;
import tarn.api.query.Aggregate;
import tarn.api.query.Expr;
import tarn.api.query.Op;
import tarn.columns.memory.MemoryBudget;

/** Makes the accumulator of an aggregate. Its input vectors are those of {@link #inputsOf}. */
public final class Accumulators {
    private Accumulators() {}

    public static Accumulator of(Aggregate aggregate, MemoryBudget.Reservation memory) {
        ColumnType type = aggregate.argument().type();
        Aggregate.Kind kind = aggregate.kind();
        return switch (kind) {
            case COUNT -> new CountAccumulator(memory);
            case COUNT_DISTINCT -> new DistinctCountAccumulator(type, memory);
            case MIN, MAX, LOWER_BOUND, UPPER_BOUND -> {
                boolean isMax = kind == Aggregate.Kind.MAX || kind == Aggregate.Kind.UPPER_BOUND;
                boolean byCodePoint = kind == Aggregate.Kind.LOWER_BOUND || kind == Aggregate.Kind.UPPER_BOUND;
                yield type.text()
                        ? new TextMinMaxAccumulator(type, isMax, byCodePoint, memory)
                        : new MinMaxAccumulator(type, isMax, memory);
            }
            case FIRST, LAST -> new FirstLastAccumulator(aggregate, memory);
            case SUM, AVG -> new SumAccumulator(aggregate.resultType(), kind == Aggregate.Kind.AVG, memory);
            case STDDEV -> new StddevAccumulator(memory);
            case FUNCTION -> ofFunction(aggregate, memory);
        };
    }

    /** The expressions whose vectors an aggregate's accumulator takes. */
    public static List<Expr> inputsOf(Aggregate aggregate) {
        return aggregate.kind() == Aggregate.Kind.STDDEV
                ? List.of(new Expr.Call(Op.CONVERT, ColumnType.FLOAT, List.of(aggregate.argument())))
                : aggregate.inputs();
    }

    private static Accumulator ofFunction(Aggregate aggregate, MemoryBudget.Reservation memory) {
        List<@Nullable Object> constants = new ArrayList<>();
        aggregate
                .inputs()
                .forEach(input -> constants.add(input instanceof Expr.Literal literal ? literal.value() : null));
        return aggregate
                .function()
                .newAccumulator(
                        Objects.requireNonNull(aggregate.overload()).signature(),
                        aggregate.inputs().stream().map(Expr::type).toList(),
                        constants,
                        memory);
    }
}
