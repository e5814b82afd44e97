package tarn.columns.aggregate;

import java.util.Arrays;
import java.util.List;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.columns.expression.VectorArithmetic;
import tarn.columns.memory.MemoryBudget;
import tarn.columns.vector.VectorBuilder;
import tarn.columns.vector.VectorOps;

/** STDDEV of a sample. It keeps a running mean, since sums of squares lose the spread of large, close values. */
final class StddevAccumulator extends AggregateAccumulator {
    private long[] counts = {};
    private double[] means = {};
    private double[] squaredDeviations = {};

    StddevAccumulator(MemoryBudget.Reservation memory) {
        super(memory);
    }

    @Override
    public void resize(int groups) {
        counts = memory.resize(counts, groups);
        means = memory.resize(means, groups);
        squaredDeviations = memory.resize(squaredDeviations, groups);
    }

    @Override
    public void add(int[] groups, List<Vector> inputs, int from, int to) {
        Vector vector = inputs.get(0);
        double[] values = VectorOps.doubles(vector);
        for (int row = from; row < to; row++) {
            if (!vector.isNull(row)) {
                combine(groups[row], 1, values[row], 0);
            }
        }
    }

    @Override
    public void addRun(int group, List<Vector> inputs, int from, int to, int[] scratch) {
        Vector vector = inputs.get(0);
        if (vector.nulls() != null) {
            super.addRun(group, inputs, from, to, scratch);
            return;
        }
        double[] values = VectorOps.doubles(vector);
        double offsets = 0;
        for (int row = from; row < to; row++) {
            offsets += values[row] - values[from];
        }
        double mean = values[from] + offsets / (to - from);
        double sumOfSquares = 0;
        for (int row = from; row < to; row++) {
            sumOfSquares += (values[row] - mean) * (values[row] - mean);
        }
        combine(group, to - from, mean, sumOfSquares);
    }

    @Override
    public void merge(int[] groups, List<Vector> state, int rows) {
        long[] partialCounts = VectorOps.longs(state.get(0));
        double[] partialMeans = VectorOps.doubles(state.get(1));
        double[] partialSquares = VectorOps.doubles(state.get(2));
        for (int row = 0; row < rows; row++) {
            if (partialCounts[row] > 0) {
                combine(groups[row], partialCounts[row], partialMeans[row], partialSquares[row]);
            }
        }
    }

    private void combine(int group, long count, double mean, double sumOfSquares) {
        double share = (double) count / (double) (counts[group] + count);
        double distance = mean - means[group];
        means[group] += distance * share;
        squaredDeviations[group] += sumOfSquares + (double) counts[group] * share * distance * distance;
        counts[group] += count;
    }

    @Override
    public List<Vector> state(int from, int to) {
        for (int group = from; group < to; group++) {
            VectorArithmetic.requireFinite(squaredDeviations[group]);
        }
        return List.of(
                new Vector.Longs(ColumnType.INT, Arrays.copyOfRange(counts, from, to), null),
                new Vector.Doubles(Arrays.copyOfRange(means, from, to), null),
                new Vector.Doubles(Arrays.copyOfRange(squaredDeviations, from, to), null));
    }

    @Override
    public Vector result(int from, int to) {
        VectorBuilder values = new VectorBuilder(ColumnType.FLOAT, to - from);
        for (int group = from; group < to; group++) {
            if (counts[group] < 2) {
                values.addNull();
            } else {
                values.addDouble(VectorArithmetic.requireFinite(
                        Math.sqrt(squaredDeviations[group] / (double) (counts[group] - 1))));
            }
        }
        return values.build();
    }
}
