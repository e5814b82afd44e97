package tarn.columns.aggregate;

import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import tarn.api.data.ColumnType;
import tarn.api.data.Rows;
import tarn.api.data.Vector;
import tarn.api.function.HolisticAccumulator;
import tarn.api.function.MovingAccumulator;
import tarn.columns.hash.LongIdTable;
import tarn.columns.hash.ValueIdTable;
import tarn.columns.memory.MemoryBudget;
import tarn.columns.vector.BlockOps;
import tarn.columns.vector.VectorOps;

/** Computes an exact COUNT(DISTINCT) by keeping every distinct pair of group and value. */
final class DistinctCountAccumulator extends AggregateAccumulator implements HolisticAccumulator {
    private final ColumnType type;
    private final ValueIdTable values;
    private final LongIdTable pairs;
    private long[] counts = {};
    private int[] valueIds = {};

    /** For each value id, the first group that had it, plus one. Only later groups are recorded in {@link #pairs}. */
    private int[] firstGroups = {};

    /** For each value id, the last group that had it, plus one. This saves a lookup when the same pair repeats. */
    private int[] lastGroups = {};

    DistinctCountAccumulator(ColumnType type, MemoryBudget.Reservation memory) {
        super(memory);
        this.type = type;
        values = ValueIdTable.of(type, memory);
        pairs = new LongIdTable(memory);
    }

    @Override
    public void resize(int groups) {
        counts = memory.resize(counts, groups);
    }

    @Override
    public void add(int[] groups, List<Vector> inputs, int from, int to) {
        Vector vector = inputs.get(0);
        if (valueIds.length < to) {
            valueIds = memory.resize(valueIds, groups.length);
        }
        values.assignIds(vector, from, to, valueIds);
        if (lastGroups.length < values.size()) {
            lastGroups = memory.resize(lastGroups, Math.max(values.size(), lastGroups.length * 3 / 2));
            firstGroups = memory.resize(firstGroups, lastGroups.length);
        }
        for (int row = from; row < to; row++) {
            int group = groups[row];
            if (lastGroups[valueIds[row]] != group + 1 && !vector.isNull(row)) {
                lastGroups[valueIds[row]] = group + 1;
                counts[group] += addPair(group, valueIds[row]) ? 1 : 0;
            }
        }
    }

    private boolean addPair(int group, int value) {
        if (firstGroups[value] == 0) {
            firstGroups[value] = group + 1;
            return true;
        }
        int known = pairs.size();
        return firstGroups[value] != group + 1 && pairs.idOf(LongIdTable.pair(group, value)) == known;
    }

    @Override
    public List<Vector> state(int from, int to) {
        return List.of(Vector.ofNulls(type, to - from));
    }

    @Override
    public void pushExtraStates(PartialStateSink sink) {
        int total = values.size() + pairs.size();
        for (int from = 0; from < total; from += BlockOps.MAX_ROWS) {
            int[] groups = new int[Math.min(BlockOps.MAX_ROWS, total - from)];
            int[] ids = new int[groups.length];
            for (int i = 0; i < groups.length; i++) {
                int pair = from + i - values.size();
                // Null has an id but no group. It is sent as part of group 0, whose count it does not change.
                groups[i] = pair < 0 ? Math.max(0, firstGroups[from + i] - 1) : pairs.left(pair);
                ids[i] = pair < 0 ? from + i : pairs.right(pair);
            }
            sink.accept(groups, List.of(values.valuesOf(ids, ids.length)), ids.length);
        }
    }

    @Override
    public MovingAccumulator newMovingAccumulator() {
        return new MovingDistinctCount(memory);
    }

    @Override
    public Vector result(int from, int to) {
        return new Vector.Longs(ColumnType.INT, Arrays.copyOfRange(counts, from, to), null);
    }

    @Override
    public Vector resultOfSorted(Rows states) {
        long[] count = {0};
        Object[] previous = {Optional.empty()};
        states.forEach(block -> {
            Vector vector = block.vectors().get(0);
            for (int row = 0; row < block.rows(); row++) {
                // Adding zero makes the two zeros one.
                Object value = vector instanceof Vector.Doubles doubles
                        ? (Object) (doubles.values()[row] + 0.0)
                        : Objects.requireNonNull(vector.get(row));
                count[0] += value.equals(previous[0]) ? 0 : 1;
                previous[0] = value;
            }
        });
        return VectorOps.constant(ColumnType.INT, count[0], 1);
    }
}
