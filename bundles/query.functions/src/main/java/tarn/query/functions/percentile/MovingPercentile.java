package tarn.query.functions.percentile;

import java.util.List;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.function.MovingAccumulator;
import tarn.api.function.StateMemory;
import tarn.columns.vector.VectorBuilder;
import tarn.columns.vector.VectorOps;

/** The exact percentile of a moving frame of numbers or times. */
final class MovingPercentile implements MovingAccumulator {
    private final Percentile percentile;
    private final ColumnType type;
    private final SortedKeyCounts keys;
    private VectorBuilder results;

    MovingPercentile(Percentile percentile, ColumnType type, StateMemory memory) {
        this.percentile = percentile;
        this.type = type;
        keys = new SortedKeyCounts(memory);
        results = new VectorBuilder(type);
    }

    @Override
    public void add(List<Vector> inputs, int from, int to) {
        forEachKey(inputs.get(0), from, to, true);
    }

    @Override
    public void remove(List<Vector> inputs, int from, int to) {
        forEachKey(inputs.get(0), from, to, false);
    }

    private void forEachKey(Vector vector, int from, int to, boolean adding) {
        if (vector.type() != type) {
            forEachKey(VectorOps.convert(VectorOps.slice(vector, from, to), to - from, type), 0, to - from, adding);
            return;
        }
        for (int row = from; row < to; row++) {
            if (!vector.isNull(row) && adding) {
                keys.add(VectorOps.sortKey(vector, row));
            } else if (!vector.isNull(row)) {
                keys.remove(VectorOps.sortKey(vector, row));
            }
        }
    }

    @Override
    public void record() {
        percentile.addValue(keys.count(), (low, high) -> new long[] {keys.keyAt(low), keys.keyAt(high)}, results);
    }

    @Override
    public Vector results() {
        Vector recorded = results.build();
        results = new VectorBuilder(type);
        return recorded;
    }
}
