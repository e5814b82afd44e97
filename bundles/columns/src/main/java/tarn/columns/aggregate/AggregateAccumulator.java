package tarn.columns.aggregate;

import org.jspecify.annotations.Nullable;
import tarn.api.function.Accumulator;
import tarn.columns.memory.MemoryBudget;
import tarn.columns.vector.ScalarValues;

/**
 * The base of the built-in aggregates' accumulators.
 */
abstract class AggregateAccumulator implements Accumulator {
    final MemoryBudget.Reservation memory;

    AggregateAccumulator(MemoryBudget.Reservation memory) {
        this.memory = memory;
    }

    /** Replaces a group's text, which is null at first, and accounts for its memory. */
    final void storeText(@Nullable String[] texts, int group, String text) {
        String old = texts[group];
        memory.grow(ScalarValues.heapBytes(text));
        memory.shrink(old == null ? 0 : ScalarValues.heapBytes(old));
        texts[group] = text;
    }
}
