package tarn.query.engine.window.frame;

import tarn.columns.memory.MemoryBudget;

/** Grows the arrays that hold a value for each partition. */
public final class PartitionArrays {
    private PartitionArrays() {}

    public static long[] fit(long[] array, int partitions, MemoryBudget.Reservation memory) {
        return array.length >= partitions ? array : memory.resize(array, Math.max(partitions, array.length * 3 / 2));
    }
}
