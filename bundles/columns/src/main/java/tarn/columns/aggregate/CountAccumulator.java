package tarn.columns.aggregate;

import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.columns.memory.MemoryBudget;
import tarn.columns.vector.VectorOps;

/** Computes COUNT. With no input vector it counts every row, as {@code count(*)} does. */
final class CountAccumulator extends AggregateAccumulator {
    private long[] counts = {};

    CountAccumulator(MemoryBudget.Reservation memory) {
        super(memory);
    }

    static int countNonNull(boolean @Nullable [] nulls, int from, int to) {
        int present = to - from;
        if (nulls != null) {
            for (int row = from; row < to; row++) {
                present -= nulls[row] ? 1 : 0;
            }
        }
        return present;
    }

    static void countNonNullByGroup(long[] counts, int[] groups, boolean @Nullable [] nulls, int from, int to) {
        if (nulls == null) {
            for (int row = from; row < to; row++) {
                counts[groups[row]]++;
            }
        } else {
            for (int row = from; row < to; row++) {
                counts[groups[row]] += nulls[row] ? 0 : 1;
            }
        }
    }

    @Override
    public void resize(int groups) {
        counts = memory.resize(counts, groups);
    }

    @Override
    public void add(int[] groups, List<Vector> inputs, int from, int to) {
        countNonNullByGroup(
                counts, groups, inputs.isEmpty() ? null : inputs.get(0).nulls(), from, to);
    }

    @Override
    public void addRun(int group, List<Vector> inputs, int from, int to, int[] scratch) {
        counts[group] += countNonNull(inputs.isEmpty() ? null : inputs.get(0).nulls(), from, to);
    }

    @Override
    public void merge(int[] groups, List<Vector> state, int rows) {
        long[] partial = VectorOps.longs(state.get(0));
        for (int row = 0; row < rows; row++) {
            counts[groups[row]] += partial[row];
        }
    }

    @Override
    public List<Vector> state(int from, int to) {
        return List.of(result(from, to));
    }

    @Override
    public Vector result(int from, int to) {
        return new Vector.Longs(ColumnType.INT, Arrays.copyOfRange(counts, from, to), null);
    }
}
