package tarn.query.functions.percentile;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import tarn.api.data.ColumnType;
import tarn.api.data.Rows;
import tarn.api.data.Vector;
import tarn.api.function.HolisticAccumulator;
import tarn.api.function.MovingAccumulator;
import tarn.api.function.StateMemory;
import tarn.columns.function.PartialStateWriter;
import tarn.columns.vector.BlockOps;
import tarn.columns.vector.ScalarValues;
import tarn.columns.vector.VectorBuilder;
import tarn.columns.vector.VectorOps;

/**
 * Keeps each group's numbers or times as sort keys. A group starts as a list, and changes to a count of each value if
 * they turn out to repeat, as readings with few decimals do. A partial row is a value and its count.
 */
final class PercentileAccumulator implements HolisticAccumulator {
    /** A list is tested for repeats when it reaches this length. */
    private static final int TRIAL_LENGTH = 1 << 16;

    private static final int MIN_BLOCK_ROWS = 1_024;
    private static final int MIN_REPEATS = 4;
    private static final int BYTES_PER_GROUP = 32;
    private static final long[] EMPTY = {};

    private final Percentile percentile;
    private final ColumnType type;
    private final StateMemory memory;
    private long[][] lists = {};
    private int[] lengths = {};
    private @Nullable KeyHistogram[] histograms = {};

    PercentileAccumulator(Percentile percentile, ColumnType type, StateMemory memory) {
        this.percentile = percentile;
        this.type = type;
        this.memory = memory;
    }

    @Override
    public void resize(int groups) {
        int known = lists.length;
        memory.grow((long) BYTES_PER_GROUP * (groups - known));
        lengths = Arrays.copyOf(lengths, groups);
        histograms = Arrays.copyOf(histograms, groups);
        lists = Arrays.copyOf(lists, groups);
        Arrays.fill(lists, known, groups, EMPTY);
    }

    @Override
    public void add(int[] groups, List<Vector> inputs, int from, int to) {
        Vector values = VectorOps.convert(VectorOps.slice(inputs.get(0), from, to), to - from, type);
        long[] keys = VectorOps.sortKeys(values, to - from);
        for (int row = from; row < to; row++) {
            if (!values.isNull(row - from)) {
                addKey(groups[row], keys[row - from]);
            }
        }
    }

    @Override
    public void merge(int[] groups, List<Vector> state, int rows) {
        long[] keys = VectorOps.sortKeys(state.get(0), rows);
        long[] counts = VectorOps.longs(state.get(1));
        for (int row = 0; row < rows; row++) {
            if (counts[row] == 1) {
                addKey(groups[row], keys[row]);
            } else if (counts[row] > 1) {
                histogramOf(groups[row]).add(keys[row], keys[row], counts[row]);
            }
        }
    }

    private void addKey(int group, long key) {
        long[] list = lists[group];
        int length = lengths[group];
        if (length < list.length) {
            list[length] = key;
            lengths[group] = length + 1;
            return;
        }
        KeyHistogram histogram = histograms[group];
        if (histogram != null) {
            histogram.add(key, key, 1);
        } else if (length == TRIAL_LENGTH && repeatsOften(list)) {
            histogramOf(group).add(key, key, 1);
        } else {
            lists[group] = memory.resize(list, Math.max(4, 2 * length));
            lists[group][lengths[group]++] = key;
        }
    }

    /** Equal keys have equal hashes, so one key in sixteen by hash repeats as often as the rest. */
    private static boolean repeatsOften(long[] keys) {
        long[] sample = Arrays.stream(keys)
                .filter(key -> (((key ^ (key >>> 32)) * 0x9E3779B97F4A7C15L) >>> 60) == 7)
                .sorted()
                .toArray();
        long distinct = IntStream.range(0, sample.length)
                .filter(i -> i == 0 || sample[i] != sample[i - 1])
                .count();
        return distinct * MIN_REPEATS <= sample.length;
    }

    private KeyHistogram histogramOf(int group) {
        KeyHistogram histogram = histograms[group];
        if (histogram == null) {
            histogram = new KeyHistogram(Integer.MAX_VALUE, memory);
            for (int i = 0; i < lengths[group]; i++) {
                histogram.add(lists[group][i], lists[group][i], 1);
            }
            lists[group] = memory.resize(lists[group], 0);
            lengths[group] = 0;
            histograms[group] = histogram;
        }
        return histogram;
    }

    @Override
    public List<Vector> state(int from, int to) {
        return List.of(Vector.ofNulls(type, to - from), Vector.ofNulls(ColumnType.INT, to - from));
    }

    @Override
    public void pushExtraStates(PartialStateSink sink) {
        PartialStateWriter writer = new PartialStateWriter(List.of(type, ColumnType.INT), sink);
        for (int group = 0; group < lists.length; group++) {
            int owner = group;
            KeyHistogram.BinReader write = (key, same, count) -> {
                writer.column(0).addSortKey(key);
                writer.column(1).addLong(count);
                writer.endRow(owner);
            };
            KeyHistogram histogram = histograms[group];
            if (histogram != null) {
                histogram.forEach(write);
            }
            int written = pushWholeBlocks(group, sink);
            for (int i = written; i < lengths[group]; i++) {
                write.accept(lists[group][i], lists[group][i], 1);
            }
        }
        writer.flush();
    }

    /**
     * Pushes a long list in blocks of its own, which is far quicker than cell by cell. Returns how many keys it took.
     */
    private int pushWholeBlocks(int group, PartialStateSink sink) {
        int length = lengths[group];
        if (length < MIN_BLOCK_ROWS) {
            return 0;
        }
        int[] groups = new int[Math.min(length, BlockOps.MAX_ROWS)];
        Arrays.fill(groups, group);
        Vector once = VectorOps.constant(ColumnType.INT, 1L, groups.length);
        for (int from = 0; from < length; from += groups.length) {
            int rows = Math.min(groups.length, length - from);
            sink.accept(groups, List.of(valuesOf(lists[group], from, rows), once), rows);
        }
        return length;
    }

    private Vector valuesOf(long[] keys, int from, int rows) {
        if (type != ColumnType.FLOAT) {
            return new Vector.Longs(type, Arrays.copyOfRange(keys, from, from + rows), null);
        }
        double[] values = new double[rows];
        for (int row = 0; row < rows; row++) {
            values[row] = ScalarValues.fromSortKey(keys[from + row]);
        }
        return new Vector.Doubles(values, null);
    }

    @Override
    public Vector result(int from, int to) {
        VectorBuilder result = new VectorBuilder(type, to - from);
        for (int group = from; group < to; group++) {
            KeyHistogram histogram = histograms[group];
            long count = histogram == null ? lengths[group] : histogram.count();
            if (count == 0) {
                result.addNull();
                continue;
            }
            double position = percentile.position(count);
            long[] keys = histogram == null
                    ? RankSelector.keysAt(
                            lists[group], lengths[group], (int) Math.floor(position), (int) Math.ceil(position))
                    : histogram.keysAt((long) Math.floor(position), (long) Math.ceil(position));
            Percentile.addValue(position, keys[0], keys[1], result);
        }
        return result.build();
    }

    @Override
    public MovingAccumulator newMovingAccumulator() {
        return new MovingPercentile(percentile, type, memory);
    }

    @Override
    public Vector resultOfSorted(Rows states) {
        return percentile.ofSorted(states, type);
    }
}
