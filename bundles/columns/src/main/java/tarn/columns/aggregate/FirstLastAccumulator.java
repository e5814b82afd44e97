package tarn.columns.aggregate;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.query.Aggregate;
import tarn.columns.memory.MemoryBudget;
import tarn.columns.vector.TextOrder;
import tarn.columns.vector.VectorBuilder;
import tarn.columns.vector.VectorOps;

/**
 * Computes FIRST or LAST. Each of a row's order keys (time, then arrival) becomes a rank, which is higher the nearer
 * the row is to the wanted end, and each group keeps its highest row.
 */
final class FirstLastAccumulator extends AggregateAccumulator {
    private static final long NULL_RANK = Long.MIN_VALUE;

    private final List<ColumnType> stateTypes;
    private final ColumnType type;

    /** Every bit for FIRST, which reverses the order of longs. */
    private final long flipMask;

    /** By order key, then by group. */
    private final long[][] ranks;

    private boolean[] seen = {};
    private long[] sortKeys = {};
    private String[] texts = {};

    FirstLastAccumulator(Aggregate aggregate, MemoryBudget.Reservation memory) {
        super(memory);
        stateTypes = aggregate.stateTypes();
        type = aggregate.resultType();
        flipMask = aggregate.kind() == Aggregate.Kind.FIRST ? -1 : 0;
        ranks = new long[stateTypes.size() - 1][0];
    }

    @Override
    public void resize(int groups) {
        for (int key = 0; key < ranks.length; key++) {
            ranks[key] = memory.resize(ranks[key], groups);
            Arrays.fill(ranks[key], seen.length, groups, NULL_RANK);
        }
        seen = memory.resize(seen, groups);
        if (type.text()) {
            texts = memory.resize(texts, groups);
        } else {
            sortKeys = memory.resize(sortKeys, groups);
        }
    }

    @Override
    public void add(int[] groups, List<Vector> inputs, int from, int to) {
        Vector values = inputs.get(0);
        Vector.Longs[] keys = orderKeys(inputs);
        long[] timeRanks = ranks[0];
        // Rows mostly arrive in time order. Starting at the wanted end means that later rows rarely replace the result.
        for (int i = from; i < to; i++) {
            int row = flipMask == 0 ? to - 1 - (i - from) : i;
            int group = groups[row];
            if (rank(keys[0], row) >= timeRanks[group]) {
                offer(keys, values, row, group);
            }
        }
    }

    /** Most rows of a run lose on their time alone, which this loop sees without looking up their group. */
    @Override
    public void addRun(int group, List<Vector> inputs, int from, int to, int[] scratch) {
        Vector values = inputs.get(0);
        Vector.Longs[] keys = orderKeys(inputs);
        long timeRank = ranks[0][group];
        for (int i = from; i < to; i++) {
            int row = flipMask == 0 ? to - 1 - (i - from) : i;
            if (rank(keys[0], row) >= timeRank) {
                offer(keys, values, row, group);
                timeRank = ranks[0][group];
            }
        }
    }

    private static Vector.Longs[] orderKeys(List<Vector> inputs) {
        return inputs.subList(1, inputs.size()).toArray(Vector.Longs[]::new);
    }

    private void offer(Vector.Longs[] keys, Vector values, int row, int group) {
        if (!values.isNull(row) && replacesCurrent(keys, values, row, group)) {
            store(keys, values, row, group);
        }
    }

    private long rank(Vector.Longs key, int row) {
        return key.isNull(row) ? NULL_RANK : key.values()[row] ^ flipMask;
    }

    private boolean replacesCurrent(Vector.Longs[] keys, Vector values, int row, int group) {
        for (int key = 0; key < keys.length; key++) {
            long rank = rank(keys[key], row);
            if (rank != ranks[key][group]) {
                return rank > ranks[key][group];
            }
        }
        if (!seen[group]) {
            return true;
        }
        int order = type.text()
                ? TextOrder.compare(VectorOps.text(values, row), texts[group])
                : Long.compare(VectorOps.sortKey(values, row), sortKeys[group]);
        return flipMask == 0 ? order > 0 : order < 0;
    }

    private void store(Vector.Longs[] keys, Vector values, int row, int group) {
        for (int key = 0; key < keys.length; key++) {
            ranks[key][group] = rank(keys[key], row);
        }
        if (type.text()) {
            storeText(texts, group, VectorOps.text(values, row));
        } else {
            sortKeys[group] = VectorOps.sortKey(values, row);
        }
        seen[group] = true;
    }

    @Override
    public List<Vector> state(int from, int to) {
        List<Vector> state = new ArrayList<>(List.of(result(from, to)));
        for (long[] keyRanks : ranks) {
            VectorBuilder key = new VectorBuilder(stateTypes.get(state.size()), to - from);
            for (int group = from; group < to; group++) {
                if (keyRanks[group] == NULL_RANK) {
                    key.addNull();
                } else {
                    key.addLong(keyRanks[group] ^ flipMask);
                }
            }
            state.add(key.build());
        }
        return state;
    }

    @Override
    public Vector result(int from, int to) {
        VectorBuilder values = new VectorBuilder(type, to - from);
        for (int group = from; group < to; group++) {
            if (!seen[group]) {
                values.addNull();
            } else if (type.text()) {
                values.addText(texts[group]);
            } else {
                values.addSortKey(sortKeys[group]);
            }
        }
        return values.build();
    }
}
