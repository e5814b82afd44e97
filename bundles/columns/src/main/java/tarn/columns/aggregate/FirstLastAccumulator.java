package tarn.columns.aggregate;

import java.util.Arrays;
import java.util.List;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.columns.memory.MemoryBudget;
import tarn.columns.vector.ScalarValues;
import tarn.columns.vector.VectorBuilder;
import tarn.columns.vector.VectorOps;

/**
 * Computes FIRST and LAST by keeping the least or greatest pair of time and value. Without a time, it computes MIN and
 * MAX of text.
 */
final class FirstLastAccumulator extends AggregateAccumulator {
    private final ColumnType type;
    private final boolean orderedByTime;
    private final int direction;
    private boolean[] seen = {};
    private long[] times = {};
    private long[] keys = {};
    private String[] texts = {};

    FirstLastAccumulator(ColumnType type, boolean orderedByTime, boolean greatest, MemoryBudget.Reservation memory) {
        super(memory);
        this.type = type;
        this.orderedByTime = orderedByTime;
        direction = greatest ? 1 : -1;
    }

    @Override
    void resize(int groups) {
        seen = memory.resize(seen, groups);
        times = memory.resize(times, groups);
        if (type.text()) {
            texts = memory.resize(texts, groups);
        } else {
            keys = memory.resize(keys, groups);
        }
    }

    @Override
    void add(int[] groups, List<Vector> inputs, int from, int to) {
        Vector order = inputs.get(0);
        Vector values = inputs.get(inputs.size() - 1);
        long[] rowTimes = orderedByTime ? VectorOps.longs(order) : null;
        // Rows mostly arrive in time order. Starting at the wanted end means that later rows rarely replace the result.
        for (int i = from; i < to; i++) {
            int row = direction > 0 ? to - 1 - (i - from) : i;
            int group = groups[row];
            long time = rowTimes == null ? 0 : rowTimes[row];
            int byTime = seen[group] ? direction * Long.compare(time, times[group]) : 1;
            if (byTime < 0 || order.isNull(row) || values.isNull(row)) {
                continue;
            }
            if (byTime > 0 || direction * compare(values, row, group) > 0) {
                store(group, time, values, row);
            }
        }
    }

    /** For a long run with few distinct texts, compares each text only once. */
    @Override
    void addRun(int group, List<Vector> inputs, int from, int to, int[] scratch) {
        if (orderedByTime
                || !(inputs.get(0) instanceof Vector.Texts column)
                || column.dictionary().length > to - from) {
            super.addRun(group, inputs, from, to, scratch);
            return;
        }
        int[] codes = column.codes();
        boolean[] seenCodes = new boolean[column.dictionary().length];
        int unseenCodes = seenCodes.length;
        for (int row = from; row < to && unseenCodes > 0; row++) {
            if (!seenCodes[codes[row]] && !column.isNull(row)) {
                seenCodes[codes[row]] = true;
                unseenCodes--;
                if (!seen[group] || direction * compare(column, row, group) > 0) {
                    store(group, 0, column, row);
                }
            }
        }
    }

    @SuppressWarnings("ReferenceEquality") // Identity is only a fast path; equal texts are handled below.
    private int compare(Vector values, int row, int group) {
        if (!type.text()) {
            return Long.compare(VectorOps.sortKey(values, row), keys[group]);
        }
        String text = VectorOps.text(values, row);
        if (text == texts[group]) {
            return 0;
        }
        int byNumber = type == ColumnType.NUMERIC_TEXT ? ScalarValues.compareNumericText(text, texts[group]) : 0;
        return byNumber != 0 ? byNumber : ScalarValues.compareText(text, texts[group]);
    }

    private void store(int group, long time, Vector values, int row) {
        if (type.text()) {
            String text = VectorOps.text(values, row);
            memory.grow(ScalarValues.heapBytes(text));
            memory.shrink(seen[group] ? ScalarValues.heapBytes(texts[group]) : 0);
            texts[group] = text;
        } else {
            keys[group] = VectorOps.sortKey(values, row);
        }
        times[group] = time;
        seen[group] = true;
    }

    @Override
    List<Vector> state(int from, int to) {
        Vector values = result(from, to);
        return orderedByTime
                ? List.of(
                        new Vector.Longs(ColumnType.TIMESTAMP, Arrays.copyOfRange(times, from, to), values.nulls()),
                        values)
                : List.of(values);
    }

    @Override
    Vector result(int from, int to) {
        VectorBuilder values = new VectorBuilder(type, to - from);
        for (int group = from; group < to; group++) {
            if (!seen[group]) {
                values.addNull();
            } else if (type.text()) {
                values.addText(texts[group]);
            } else {
                values.addSortKey(keys[group]);
            }
        }
        return values.build();
    }
}
