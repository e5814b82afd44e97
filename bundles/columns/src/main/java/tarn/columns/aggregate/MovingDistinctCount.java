package tarn.columns.aggregate;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.function.MovingAccumulator;
import tarn.api.function.StateMemory;
import tarn.columns.vector.ScalarValues;
import tarn.columns.vector.VectorBuilder;
import tarn.columns.vector.VectorOps;

/** COUNT(DISTINCT) of a moving frame. A table of ids would not do, since it never forgets a value. */
final class MovingDistinctCount implements MovingAccumulator {
    private static final int BYTES_PER_ENTRY = 80;

    private final StateMemory memory;
    private final Map<Object, Long> counts = new HashMap<>();
    private VectorBuilder results = new VectorBuilder(ColumnType.INT);

    MovingDistinctCount(StateMemory memory) {
        this.memory = memory;
    }

    @Override
    public void add(List<Vector> inputs, int from, int to) {
        Vector values = inputs.get(0);
        for (int row = from; row < to; row++) {
            if (!values.isNull(row) && counts.merge(keyOf(values, row), 1L, Long::sum) == 1) {
                memory.grow(entryBytes(values, row));
            }
        }
    }

    @Override
    public void remove(List<Vector> inputs, int from, int to) {
        Vector values = inputs.get(0);
        for (int row = from; row < to; row++) {
            if (!values.isNull(row)
                    && counts.computeIfPresent(keyOf(values, row), (key, count) -> count == 1 ? null : count - 1)
                            == null) {
                memory.shrink(entryBytes(values, row));
            }
        }
    }

    @Override
    public void record() {
        results.addLong(counts.size());
    }

    @Override
    public Vector results() {
        Vector recorded = results.build();
        results = new VectorBuilder(ColumnType.INT);
        return recorded;
    }

    private static Object keyOf(Vector values, int row) {
        return values.type().text() ? VectorOps.text(values, row) : (Object) VectorOps.sortKey(values, row);
    }

    private static long entryBytes(Vector values, int row) {
        return BYTES_PER_ENTRY + (values.type().text() ? ScalarValues.heapBytes(VectorOps.text(values, row)) : 0);
    }
}
