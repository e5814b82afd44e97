package tarn.api.function;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.osgi.annotation.versioning.ConsumerType;
import tarn.api.data.ColumnType;

/** An aggregate whose state can be merged, so that each site and each thread computes a part of it. */
@ConsumerType
public interface AggregateFunction extends SqlFunction {
    /** The types of the columns that carry a partial state. A state whose first column is null adds nothing. */
    List<ColumnType> stateTypes(List<ColumnType> argumentTypes);

    /**
     * Makes the state of no groups yet.
     *
     * @param constants the value of each constant argument, and null for the others
     */
    Accumulator newAccumulator(
            Signature signature, List<ColumnType> argumentTypes, List<@Nullable Object> constants, StateMemory memory);
}
