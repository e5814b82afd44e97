package tarn.query.functions.percentile;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import tarn.api.data.ColumnType;
import tarn.api.data.Rows;
import tarn.api.data.Vector;
import tarn.api.function.HolisticAccumulator;
import tarn.api.function.StateMemory;
import tarn.columns.function.PartialStateWriter;
import tarn.columns.vector.ScalarValues;
import tarn.columns.vector.TextOrder;
import tarn.columns.vector.VectorBuilder;
import tarn.columns.vector.VectorOps;

/** Counts each group's texts, in their order, for {@code percentile_disc}. A partial row is a text and its count. */
record TextPercentileAccumulator(
        Percentile percentile, ColumnType type, StateMemory memory, List<Map<String, Long>> counts)
        implements HolisticAccumulator {
    private static final int BYTES_PER_ENTRY = 64;

    @Override
    public void resize(int groups) {
        while (counts.size() < groups) {
            memory.grow(BYTES_PER_ENTRY);
            counts.add(new TreeMap<>(TextOrder::compare));
        }
    }

    @Override
    public void add(int[] groups, List<Vector> inputs, int from, int to) {
        for (int row = from; row < to; row++) {
            count(groups[row], inputs.get(0).get(row), 1);
        }
    }

    @Override
    public void merge(int[] groups, List<Vector> state, int rows) {
        for (int row = 0; row < rows; row++) {
            count(groups[row], state.get(0).get(row), VectorOps.longs(state.get(1))[row]);
        }
    }

    private void count(int group, @Nullable Object value, long times) {
        if (value instanceof String text && counts.get(group).merge(text, times, Long::sum) == times) {
            memory.grow(BYTES_PER_ENTRY + ScalarValues.heapBytes(text));
        }
    }

    @Override
    public List<Vector> state(int from, int to) {
        return List.of(Vector.ofNulls(type, to - from), Vector.ofNulls(ColumnType.INT, to - from));
    }

    @Override
    public void pushExtraStates(PartialStateSink sink) {
        PartialStateWriter writer = new PartialStateWriter(List.of(type, ColumnType.INT), sink);
        for (int group = 0; group < counts.size(); group++) {
            for (Map.Entry<String, Long> entry : counts.get(group).entrySet()) {
                writer.column(0).addText(entry.getKey());
                writer.column(1).addLong(entry.getValue());
                writer.endRow(group);
            }
        }
        writer.flush();
    }

    @Override
    public Vector result(int from, int to) {
        VectorBuilder result = new VectorBuilder(type, to - from);
        counts.subList(from, to).forEach(group -> result.add(valueOf(group)));
        return result.build();
    }

    private @Nullable String valueOf(Map<String, Long> group) {
        long remaining = (long) percentile.position(
                group.values().stream().mapToLong(Long::longValue).sum());
        for (Map.Entry<String, Long> entry : group.entrySet()) {
            remaining -= entry.getValue();
            if (remaining < 0) {
                return entry.getKey();
            }
        }
        return null;
    }

    @Override
    public Vector resultOfSorted(Rows states) {
        SortedStates sorted = new SortedStates(states);
        long count = sorted.count();
        return VectorOps.constant(type, count == 0 ? null : sorted.valueAt((long) percentile.position(count)), 1);
    }
}
