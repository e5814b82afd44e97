package tarn.columns.compute;

import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;

/** MIN or MAX of any type but text. It keeps the least {@linkplain Values#key key}, with every bit flipped for MAX. */
final class Extreme extends Accumulator {
    private final ColumnType type;
    private final long flip;
    private long[] least = {};
    private boolean[] seen = {};

    Extreme(ColumnType type, boolean greatest, MemoryBudget.Reservation memory) {
        super(memory);
        this.type = type;
        flip = greatest ? -1 : 0;
    }

    @Override
    void resize(int groups) {
        int before = least.length;
        least = memory.resize(least, groups);
        seen = memory.resize(seen, groups);
        Arrays.fill(least, before, groups, Long.MAX_VALUE);
    }

    @Override
    void add(int[] groups, List<Vector> inputs, int from, int to) {
        Vector vector = inputs.get(0);
        if (vector instanceof Vector.Doubles doubles) {
            add(groups, doubles.values(), vector.nulls(), from, to);
        } else {
            add(groups, Vectors.longs(vector), vector.nulls(), from, to);
        }
    }

    private void add(int[] groups, double[] values, boolean @Nullable [] nulls, int from, int to) {
        for (int row = from; row < to; row++) {
            long key = Values.key(values[row]) ^ flip;
            if (nulls != null) {
                key += (Long.MAX_VALUE - key) * (nulls[row] ? 1 : 0);
            }
            if (key < least[groups[row]]) {
                offer(groups[row], key);
            }
        }
    }

    private void add(int[] groups, long[] values, boolean @Nullable [] nulls, int from, int to) {
        for (int row = from; row < to; row++) {
            long key = values[row] ^ flip;
            if ((key < least[groups[row]] || key == Long.MAX_VALUE) && (nulls == null || !nulls[row])) {
                offer(groups[row], key);
            }
        }
    }

    @Override
    void addRun(int group, List<Vector> inputs, int from, int to, int[] scratch) {
        Vector vector = inputs.get(0);
        if (vector.nulls() != null) {
            super.addRun(group, inputs, from, to, scratch);
        } else if (vector instanceof Vector.Doubles doubles) {
            double[] values = doubles.values();
            offer(group, Values.key(flip == 0 ? minimum(values, from, to) : maximum(values, from, to)) ^ flip);
        } else {
            offer(group, least(Vectors.longs(vector), from, to));
        }
    }

    private void offer(int group, long key) {
        least[group] = Math.min(least[group], key);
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

    private long least(long[] values, int from, int to) {
        long best = Long.MAX_VALUE;
        for (int row = from; row < to; row++) {
            best = Math.min(best, values[row] ^ flip);
        }
        return best;
    }

    @Override
    List<Vector> state(int from, int to) {
        return List.of(result(from, to));
    }

    @Override
    Vector result(int from, int to) {
        VectorBuilder values = new VectorBuilder(type, to - from);
        for (int group = from; group < to; group++) {
            if (seen[group]) {
                values.addKey(least[group] ^ flip);
            } else {
                values.addNull();
            }
        }
        return values.build();
    }
}
