package tarn.columns.aggregate;

import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.columns.memory.MemoryBudget;
import tarn.columns.vector.ScalarValues;
import tarn.columns.vector.VectorBuilder;
import tarn.columns.vector.VectorOps;

/**
 * Computes MIN or MAX of any type but text. It keeps the least {@linkplain ScalarValues#sortKey sort key}; for MAX, it
 * inverts the keys' bits first.
 */
final class MinMaxAccumulator extends AggregateAccumulator {
    private final ColumnType type;
    private final long flipMask;
    private long[] minKeys = {};
    private boolean[] seen = {};

    MinMaxAccumulator(ColumnType type, boolean isMax, MemoryBudget.Reservation memory) {
        super(memory);
        this.type = type;
        flipMask = isMax ? -1 : 0;
    }

    @Override
    public void resize(int groups) {
        int before = minKeys.length;
        minKeys = memory.resize(minKeys, groups);
        seen = memory.resize(seen, groups);
        Arrays.fill(minKeys, before, groups, Long.MAX_VALUE);
    }

    @Override
    public void add(int[] groups, List<Vector> inputs, int from, int to) {
        Vector vector = inputs.get(0);
        if (vector instanceof Vector.Doubles doubles) {
            add(groups, doubles.values(), vector.nulls(), from, to);
        } else {
            add(groups, VectorOps.longs(vector), vector.nulls(), from, to);
        }
    }

    private void add(int[] groups, double[] values, boolean @Nullable [] nulls, int from, int to) {
        for (int row = from; row < to; row++) {
            long key = ScalarValues.sortKey(values[row]) ^ flipMask;
            if (nulls != null) {
                key += (Long.MAX_VALUE - key) * (nulls[row] ? 1 : 0);
            }
            if (key < minKeys[groups[row]]) {
                offer(groups[row], key);
            }
        }
    }

    private void add(int[] groups, long[] values, boolean @Nullable [] nulls, int from, int to) {
        for (int row = from; row < to; row++) {
            long key = values[row] ^ flipMask;
            if ((key < minKeys[groups[row]] || key == Long.MAX_VALUE) && (nulls == null || !nulls[row])) {
                offer(groups[row], key);
            }
        }
    }

    @Override
    public void addRun(int group, List<Vector> inputs, int from, int to, int[] scratch) {
        Vector vector = inputs.get(0);
        if (vector.nulls() != null) {
            super.addRun(group, inputs, from, to, scratch);
        } else if (vector instanceof Vector.Doubles doubles) {
            double[] values = doubles.values();
            offer(
                    group,
                    ScalarValues.sortKey(flipMask == 0 ? minimum(values, from, to) : maximum(values, from, to))
                            ^ flipMask);
        } else {
            offer(group, minKey(VectorOps.longs(vector), from, to));
        }
    }

    private void offer(int group, long key) {
        minKeys[group] = Math.min(minKeys[group], key);
        seen[group] = true;
    }

    private static double minimum(double[] values, int from, int to) {
        double minimum = values[from];
        for (int row = from; row < to; row++) {
            minimum = Math.min(minimum, values[row]);
        }
        return minimum;
    }

    private static double maximum(double[] values, int from, int to) {
        double maximum = values[from];
        for (int row = from; row < to; row++) {
            maximum = Math.max(maximum, values[row]);
        }
        return maximum;
    }

    private long minKey(long[] values, int from, int to) {
        long best = Long.MAX_VALUE;
        for (int row = from; row < to; row++) {
            best = Math.min(best, values[row] ^ flipMask);
        }
        return best;
    }

    @Override
    public List<Vector> state(int from, int to) {
        return List.of(result(from, to));
    }

    @Override
    public Vector result(int from, int to) {
        VectorBuilder values = new VectorBuilder(type, to - from);
        for (int group = from; group < to; group++) {
            if (seen[group]) {
                values.addSortKey(minKeys[group] ^ flipMask);
            } else {
                values.addNull();
            }
        }
        return values.build();
    }
}
