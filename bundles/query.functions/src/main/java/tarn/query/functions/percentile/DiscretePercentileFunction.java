package tarn.query.functions.percentile;

import static tarn.api.function.Signature.ParameterType.FLOAT;
import static tarn.api.function.Signature.ParameterType.WITHIN_GROUP;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tarn.api.data.ColumnType;
import tarn.api.function.Accumulator;
import tarn.api.function.AggregateFunction;
import tarn.api.function.FunctionHelp;
import tarn.api.function.Signature;
import tarn.api.function.StateMemory;
import tarn.columns.function.DeclaredFunction;

/** {@code percentile_disc}. */
public final class DiscretePercentileFunction extends DeclaredFunction implements AggregateFunction {
    public DiscretePercentileFunction() {
        super(
                new FunctionHelp(
                        "Aggregates",
                        "The first of the values, in their order, at which that fraction of them has been reached.",
                        "percentile_disc(0.95) within group (order by value)",
                        ""),
                Signature.of("percentile_disc", null, WITHIN_GROUP.named("value"), FLOAT.constant("fraction")));
    }

    @Override
    public List<ColumnType> stateTypes(List<ColumnType> argumentTypes) {
        return argumentTypes.get(0).text()
                ? List.of(argumentTypes.get(0), ColumnType.INT)
                : PercentileAccumulator.STATE;
    }

    @Override
    public Accumulator newAccumulator(
            Signature signature, List<ColumnType> argumentTypes, List<@Nullable Object> constants, StateMemory memory) {
        Percentile percentile = Percentile.of(constants.get(2), Boolean.TRUE.equals(constants.get(1)), false);
        ColumnType type = argumentTypes.get(0);
        return type.text()
                ? new TextPercentileAccumulator(percentile, type, memory, new ArrayList<>())
                : new PercentileAccumulator(percentile, type, memory);
    }
}
