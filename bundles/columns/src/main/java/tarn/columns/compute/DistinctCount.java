package tarn.columns.compute;

import java.util.Arrays;
import java.util.List;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;

/** COUNT(DISTINCT), exactly: it keeps every pair of group and value. */
final class DistinctCount extends Accumulator {
    private final ColumnType type;
    private final ValueIndex values;
    private final LongIndex pairs;
    private long[] counts = {};
    private int[] valueIds = {};

    /** For each value, the group that it was last seen in, plus one. */
    private int[] recent = {};

    DistinctCount(ColumnType type, MemoryBudget.Reservation memory) {
        super(memory);
        this.type = type;
        values = ValueIndex.of(type, memory);
        pairs = new LongIndex(memory);
    }

    @Override
    void resize(int groups) {
        counts = memory.resize(counts, groups);
    }

    @Override
    void add(int[] groups, List<Vector> inputs, int from, int to) {
        Vector vector = inputs.get(0);
        if (valueIds.length < to) {
            valueIds = memory.resize(valueIds, groups.length);
        }
        values.identify(vector, from, to, valueIds);
        if (recent.length < values.size()) {
            recent = memory.resize(recent, Math.max(values.size(), recent.length * 3 / 2));
        }
        for (int row = from; row < to; row++) {
            int group = groups[row];
            if (recent[valueIds[row]] != group + 1 && !vector.isNull(row)) {
                recent[valueIds[row]] = group + 1;
                int known = pairs.size();
                pairs.id(LongIndex.pair(group, valueIds[row]));
                counts[group] += pairs.size() - known;
            }
        }
    }

    @Override
    List<Vector> state(int from, int to) {
        return List.of(Vector.ofNulls(type, to - from));
    }

    @Override
    void furtherStates(States sink) {
        for (int from = 0; from < pairs.size(); from += Blocks.ROWS) {
            int rows = Math.min(Blocks.ROWS, pairs.size() - from);
            int[] groups = new int[rows];
            int[] ids = new int[rows];
            for (int i = 0; i < rows; i++) {
                groups[i] = pairs.left(from + i);
                ids[i] = pairs.right(from + i);
            }
            sink.accept(groups, List.of(values.values(ids, rows)), rows);
        }
    }

    @Override
    Vector result(int from, int to) {
        return new Vector.Longs(ColumnType.INT, Arrays.copyOfRange(counts, from, to), null);
    }
}
