package tarn.query.engine.series.held;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import tarn.api.data.BlockSink;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.columns.time.TimeBuckets;
import tarn.columns.vector.BlockOps;
import tarn.columns.vector.ScalarValues;
import tarn.columns.vector.ShortDecimals;
import tarn.columns.vector.VectorBuilder;
import tarn.columns.vector.VectorOps;
import tarn.query.engine.series.BucketLimit;

/**
 * Collects what the signals of each series add to each bucket. It pushes blocks of the scan's keys, followed by the
 * partial states of two sums for each signal: the time held and the amount.
 */
final class BucketCredits {
    private final HeldValuesLayout layout;
    private final BlockSink sink;
    private final List<TimeBuckets> buckets;
    private final int capacity;

    private final List<VectorBuilder> seriesKeys = new ArrayList<>();
    private int seriesCount;
    private List<Vector> currentKeys = List.of();
    private int currentKeyRow;
    private boolean currentKeysAdded;

    private final int[] rowSeries;
    private final long[] rowTimes;

    /** By signal, then by row. An amount is held as in a span. */
    private final boolean[][] credited;

    private final long[][] held;
    private final long[][] amounts;
    private int size;

    /** The last row takes the series' times from its own time until this one. */
    private long rowUntil = Long.MIN_VALUE;

    BucketCredits(HeldValuesLayout layout, BlockSink sink) {
        this.layout = layout;
        this.sink = sink;
        buckets = layout.buckets().stream().map(TimeBuckets::of).toList();
        int signals = layout.signals().size();
        capacity = BlockOps.maxRowsFor(8 * layout.totals().types().size());
        rowSeries = new int[capacity];
        rowTimes = new long[capacity];
        credited = new boolean[signals][capacity];
        held = new long[signals][capacity];
        amounts = new long[signals][capacity];
        clear();
    }

    /** Exact if both are short decimals. */
    static double addDecimals(double left, double right) {
        int leftScale = ShortDecimals.scaleOf(left);
        int rightScale = ShortDecimals.scaleOf(right);
        double power = ShortDecimals.powerOfTen(Math.max(0, Math.max(leftScale, rightScale)));
        return ShortDecimals.fits(left, power) && ShortDecimals.fits(right, power)
                ? (Math.rint(left * power) + Math.rint(right * power)) / power
                : left + right;
    }

    void startSeries(List<Vector> keys, int row) {
        currentKeys = keys;
        currentKeyRow = row;
        currentKeysAdded = false;
        rowUntil = Long.MIN_VALUE;
    }

    /** Splits a stretch at the edges of buckets. It may be empty. */
    void addStretch(int signal, long from, long until, double value) {
        int scale = Math.max(0, ShortDecimals.scaleOf(value));
        double power = ShortDecimals.powerOfTen(scale);
        double units = scale == 0 ? value : Math.rint(value * power);
        for (long time = from; time < until; time = rowUntil) {
            rowFor(time);
            if (time == from && rowUntil < until) {
                layout.buckets().forEach(bucket -> BucketLimit.check(bucket, from, until));
            }
            long length = Math.min(rowUntil, until) - time;
            add(signal, time, length, value == 0 ? 0 : Double.doubleToRawLongBits(units * length / power));
        }
    }

    void add(int signal, long time, long heldMicros, long amount) {
        int row = rowFor(time);
        credited[signal][row] = true;
        held[signal][row] += heldMicros;
        long sum = amounts[signal][row];
        HeldSignal kind = layout.signals().get(signal);
        if (sum == 0 || amount == 0) {
            amounts[signal][row] = sum | amount;
        } else if (kind.value().type() == ColumnType.INT) {
            amounts[signal][row] = SpanSummer.addIntegerRise(sum, 0, amount);
        } else {
            double left = Double.longBitsToDouble(sum);
            double right = Double.longBitsToDouble(amount);
            amounts[signal][row] = Double.doubleToRawLongBits(kind.counter() ? addDecimals(left, right) : left + right);
        }
    }

    private int rowFor(long time) {
        if (time < rowUntil && time >= rowTimes[size - 1]) {
            return size - 1;
        }
        if (size == capacity) {
            flush();
        }
        if (!currentKeysAdded) {
            for (int i = 0; i < seriesKeys.size(); i++) {
                seriesKeys.get(i).addAll(currentKeys.get(i), currentKeyRow, currentKeyRow + 1);
            }
            currentKeysAdded = true;
            seriesCount++;
        }
        rowUntil = Long.MAX_VALUE;
        for (TimeBuckets bucket : buckets) {
            rowUntil = Math.min(rowUntil, bucket.end(time));
        }
        rowSeries[size] = seriesCount - 1;
        rowTimes[size] = time;
        return size++;
    }

    void flush() {
        if (size == 0) {
            return;
        }
        List<Vector> vectors = new ArrayList<>();
        seriesKeys.forEach(key -> vectors.add(VectorOps.take(key.build(), rowSeries, size)));
        for (TimeBuckets bucket : buckets) {
            long[] starts = new long[size];
            Arrays.setAll(starts, row -> bucket.start(rowTimes[row]));
            vectors.add(new Vector.Longs(ColumnType.TIMESTAMP, starts, null));
        }
        for (int signal = 0; signal < credited.length; signal++) {
            HeldSignal kind = layout.signals().get(signal);
            vectors.addAll(sumStates(credited[signal], held[signal], ColumnType.INT, true));
            vectors.addAll(
                    sumStates(credited[signal], amounts[signal], kind.value().type(), kind.counter()));
        }
        sink.accept(BlockOps.of(size, vectors));
        clear();
    }

    /** The columns that {@link Aggregate.Kind#SUM} describes. A count of 0 leaves the sum null. */
    private List<Vector> sumStates(boolean[] present, long[] values, ColumnType type, boolean exact) {
        long[] counts = new long[size];
        long[] units = type == ColumnType.INT ? Arrays.copyOf(values, size) : new long[size];
        long[] scales = new long[size];
        double[] rests = new double[size];
        Arrays.setAll(counts, row -> present[row] ? 1 : 0);
        for (int row = 0; row < size && type == ColumnType.FLOAT; row++) {
            double value = Double.longBitsToDouble(values[row]);
            int scale = exact ? ShortDecimals.scaleOf(value) : ShortDecimals.NOT_SHORT;
            if (!Double.isFinite(value)) {
                throw ScalarValues.overflowError(type);
            } else if (scale == ShortDecimals.NOT_SHORT) {
                rests[row] = value;
            } else {
                units[row] = ShortDecimals.toUnits(value, scale);
                scales[row] = scale;
            }
        }
        return List.of(
                new Vector.Longs(ColumnType.INT, counts, null),
                new Vector.Longs(ColumnType.INT, units, null),
                new Vector.Longs(ColumnType.INT, scales, null),
                new Vector.Doubles(rests, null));
    }

    private void clear() {
        for (int signal = 0; signal < credited.length; signal++) {
            Arrays.fill(credited[signal], 0, size, false);
            Arrays.fill(held[signal], 0, size, 0);
            Arrays.fill(amounts[signal], 0, size, 0);
        }
        size = 0;
        rowUntil = Long.MIN_VALUE;
        seriesCount = 0;
        currentKeysAdded = false;
        seriesKeys.clear();
        layout.series().forEach(key -> seriesKeys.add(new VectorBuilder(key.type())));
    }
}
