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

    /** For each value, the group that it was first seen in, plus one. Only its other groups make {@link #pairs}. */
    private int[] first = {};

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
            first = memory.resize(first, recent.length);
        }
        for (int row = from; row < to; row++) {
            int group = groups[row];
            if (recent[valueIds[row]] != group + 1 && !vector.isNull(row)) {
                recent[valueIds[row]] = group + 1;
                counts[group] += isNew(group, valueIds[row]) ? 1 : 0;
            }
        }
    }

    private boolean isNew(int group, int value) {
        if (first[value] == 0) {
            first[value] = group + 1;
            return true;
        }
        int known = pairs.size();
        return first[value] != group + 1 && pairs.id(LongIndex.pair(group, value)) == known;
    }

    @Override
    List<Vector> state(int from, int to) {
        return List.of(Vector.ofNulls(type, to - from));
    }

    @Override
    void furtherStates(States sink) {
        int total = values.size() + pairs.size();
        for (int from = 0; from < total; from += Blocks.ROWS) {
            int[] groups = new int[Math.min(Blocks.ROWS, total - from)];
            int[] ids = new int[groups.length];
            for (int i = 0; i < groups.length; i++) {
                int pair = from + i - values.size();
                // Null has an id and no group. It adds nothing to the one that it is given to.
                groups[i] = pair < 0 ? Math.max(0, first[from + i] - 1) : pairs.left(pair);
                ids[i] = pair < 0 ? from + i : pairs.right(pair);
            }
            sink.accept(groups, List.of(values.values(ids, ids.length)), ids.length);
        }
    }

    @Override
    Vector result(int from, int to) {
        return new Vector.Longs(ColumnType.INT, Arrays.copyOfRange(counts, from, to), null);
    }
}
