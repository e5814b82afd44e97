package tarn.query.functions.percentile;

import static tarn.api.function.Signature.ParameterType.FLOAT;
import static tarn.api.function.Signature.ParameterType.WITHIN_GROUP;

import java.util.List;
import org.jspecify.annotations.Nullable;
import tarn.api.data.ColumnType;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.function.Accumulator;
import tarn.api.function.AggregateFunction;
import tarn.api.function.FunctionHelp;
import tarn.api.function.Signature;
import tarn.api.function.StateMemory;
import tarn.columns.function.DeclaredFunction;

/** {@code percentile_cont} and {@code median}. */
public final class ContinuousPercentileFunction extends DeclaredFunction implements AggregateFunction {
    public ContinuousPercentileFunction() {
        super(
                new FunctionHelp(
                        "Aggregates",
                        "The exact percentile, which may lie between two of the values. The median is the one at 0.5.",
                        "percentile_cont(0.95) within group (order by value)",
                        ""),
                Signature.of("percentile_cont", ColumnType.FLOAT, WITHIN_GROUP.named("x"), FLOAT.constant("fraction")),
                Signature.of("median", ColumnType.FLOAT, FLOAT.named("x")));
    }

    @Override
    public List<ColumnType> stateTypes(List<ColumnType> argumentTypes) {
        return PercentileAccumulator.STATE;
    }

    @Override
    public Accumulator newAccumulator(
            Signature signature, List<ColumnType> argumentTypes, List<@Nullable Object> constants, StateMemory memory) {
        if (argumentTypes.get(0) == ColumnType.TIMESTAMP) {
            throw new TarnException(
                    ErrorCode.SQL_FAILURE, "percentile_cont() needs numbers. For times, use percentile_disc().");
        }
        Percentile percentile = constants.size() == 1
                ? Percentile.of(0.5, false, true)
                : Percentile.of(constants.get(2), Boolean.TRUE.equals(constants.get(1)), true);
        return new PercentileAccumulator(percentile, ColumnType.FLOAT, memory);
    }
}
