package tarn.query.functions.percentile;

import java.nio.LongBuffer;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import tarn.api.data.ColumnType;
import tarn.api.data.Rows;
import tarn.api.data.Vector;
import tarn.api.function.HolisticAccumulator;
import tarn.api.function.MovingAccumulator;
import tarn.api.function.StateMemory;
import tarn.columns.function.PartialStateWriter;
import tarn.columns.vector.ScalarValues;
import tarn.columns.vector.VectorBuilder;
import tarn.columns.vector.VectorOps;

/** Keeps each group's numbers or times as sort keys. A partial row is a key and how often it occurs. */
final class PercentileAccumulator implements HolisticAccumulator {
    static final List<ColumnType> STATE = List.of(ColumnType.INT, ColumnType.INT);

    private static final int BYTES_PER_GROUP = 80;

    /** From this size on, selecting takes long enough to be worth a second core. */
    private static final int MIN_PAGES_TO_SHARE = 128;

    private static final Vector ONCE_EACH = VectorOps.constant(ColumnType.INT, 1L, KeyBag.PAGE_KEYS);

    private final Percentile percentile;
    private final ColumnType type;
    private final StateMemory memory;
    private final DecimalCounter decimals;
    private KeyBag[] bags = {};

    PercentileAccumulator(Percentile percentile, ColumnType type, StateMemory memory) {
        this.percentile = percentile;
        this.type = type;
        this.memory = memory;
        decimals = new DecimalCounter(memory);
    }

    @Override
    public void resize(int groups) {
        int known = bags.length;
        memory.grow((long) BYTES_PER_GROUP * (groups - known));
        bags = Arrays.copyOf(bags, groups);
        for (int group = known; group < groups; group++) {
            bags[group] = new KeyBag(memory);
        }
    }

    @Override
    public void add(int[] groups, List<Vector> inputs, int from, int to) {
        Vector input = inputs.get(0);
        int start = input.type() == type ? 0 : from;
        Vector values =
                input.type() == type ? input : VectorOps.convert(VectorOps.slice(input, from, to), to - from, type);
        if (values instanceof Vector.Doubles floats && values.nulls() == null) {
            for (int row = from; row < to; row++) {
                bags[groups[row]].add(ScalarValues.equalityKey(floats.values()[row - start]));
            }
            return;
        }
        for (int row = from; row < to; row++) {
            if (!values.isNull(row - start)) {
                bags[groups[row]].add(VectorOps.sortKey(values, row - start));
            }
        }
    }

    @Override
    public void addRun(int group, List<Vector> inputs, int from, int to, int[] scratch) {
        int uncounted = type == ColumnType.FLOAT && inputs.get(0) instanceof Vector.Doubles floats
                ? decimals.count(floats, from, to, bags[group])
                : from;
        HolisticAccumulator.super.addRun(group, inputs, uncounted, to, scratch);
    }

    @Override
    public void merge(int[] groups, List<Vector> state, int rows) {
        long[] keys = VectorOps.longs(state.get(0));
        long[] counts = VectorOps.longs(state.get(1));
        if (rows == KeyBag.PAGE_KEYS
                && keys.length == rows
                && Arrays.equals(counts, VectorOps.longs(ONCE_EACH))
                && Arrays.equals(groups, 0, rows - 1, groups, 1, rows)) {
            bags[groups[0]].addPage(keys);
            return;
        }
        for (int row = 0; row < rows; row++) {
            if (counts[row] > 0) {
                bags[groups[row]].add(keys[row], counts[row]);
            }
        }
    }

    @Override
    public List<Vector> state(int from, int to) {
        return Collections.nCopies(STATE.size(), Vector.ofNulls(ColumnType.INT, to - from));
    }

    @Override
    public void pushExtraStates(PartialStateSink sink) {
        decimals.flush();
        PartialStateWriter writer = new PartialStateWriter(STATE, sink);
        for (int group = 0; group < bags.length; group++) {
            int owner = group;
            for (long[] page : bags[group].pages()) {
                int[] groups = new int[page.length];
                Arrays.fill(groups, group);
                pushKeys(groups, page, page.length, sink);
            }
            bags[group].forEachCounted((key, same, count) -> {
                writer.column(0).addLong(key);
                writer.column(1).addLong(count);
                writer.endRow(owner);
            });
        }
        writer.flush();
        pushTails(sink);
    }

    /** The short lists of many groups share a block. */
    private void pushTails(PartialStateSink sink) {
        for (int group = 0; group < bags.length; ) {
            int end = group;
            int rows = 0;
            for (; end < bags.length && rows + bags[end].tail().remaining() <= KeyBag.PAGE_KEYS; end++) {
                rows += bags[end].tail().remaining();
            }
            int[] groups = new int[rows];
            LongBuffer keys = LongBuffer.allocate(rows);
            for (; group < end; group++) {
                int start = keys.position();
                Arrays.fill(groups, start, keys.put(bags[group].tail()).position(), group);
            }
            if (rows > 0) {
                pushKeys(groups, keys.array(), rows, sink);
            }
        }
    }

    private static void pushKeys(int[] groups, long[] keys, int rows, PartialStateSink sink) {
        sink.accept(groups, List.of(new Vector.Longs(ColumnType.INT, keys, null), ONCE_EACH), rows);
    }

    @Override
    public Vector result(int from, int to) {
        decimals.flush();
        IntStream groups = IntStream.range(from, to);
        boolean large = Arrays.stream(bags, from, to)
                        .mapToInt(bag -> bag.pages().size())
                        .sum()
                >= MIN_PAGES_TO_SHARE;
        List<long[]> keys = (large ? groups.parallel() : groups)
                .mapToObj(group -> percentile.nearestKeys(bags[group].count(), bags[group]::keysAt))
                .toList();
        VectorBuilder result = new VectorBuilder(type, to - from);
        for (int group = from; group < to; group++) {
            long[] found = keys.get(group - from);
            percentile.addValue(bags[group].count(), (low, high) -> found, result);
        }
        return result.build();
    }

    @Override
    public MovingAccumulator newMovingAccumulator() {
        return new MovingPercentile(percentile, type, memory);
    }

    @Override
    public Vector resultOfSorted(Rows sorted) {
        SortedStates states = new SortedStates(sorted);
        VectorBuilder result = new VectorBuilder(type, 1);
        percentile.addValue(
                states.count(),
                (low, high) -> LongStream.of(low, high)
                        .map(rank -> (Long) states.valueAt(rank))
                        .toArray(),
                result);
        return result.build();
    }
}
