package tarn.query.engine.window.sliding;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import tarn.query.engine.window.frame.WindowBlock;

/**
 * Exact sums of integers over frames, as differences of running totals. A total is a long plus a count of its
 * overflows, which is kept only once there has been one.
 */
final class PrefixSums {
    private final PartitionRings rings;
    private final PartitionRings.Plane totals;
    private PartitionRings.@Nullable Plane carries;
    private long[] newestTotals = {};
    private long[] newestCarries = {};

    PrefixSums(PartitionRings rings) {
        this.rings = rings;
        totals = rings.newPlane();
    }

    void write(WindowBlock block, int[] slots, long[] addends) {
        newestTotals = rings.fit(newestTotals);
        int[] partitions = block.partitions();
        int row = carries == null ? writeUntilOverflow(partitions, slots, addends, block.rows()) : 0;
        if (row == block.rows()) {
            return;
        }
        long[] carryValues = carryValues();
        for (; row < block.rows(); row++) {
            int partition = partitions[row];
            newestCarries[partition] += carry(newestTotals[partition], addends[row]);
            newestTotals[partition] += addends[row];
            totals.values()[slots[row]] = newestTotals[partition];
            carryValues[slots[row]] = newestCarries[partition];
        }
    }

    private int writeUntilOverflow(int[] partitions, int[] slots, long[] addends, int rows) {
        long[] newest = newestTotals;
        long[] values = totals.values();
        for (int row = 0; row < rows; row++) {
            long old = newest[partitions[row]];
            long total = old + addends[row];
            if (((old ^ total) & (addends[row] ^ total)) < 0) {
                return row;
            }
            newest[partitions[row]] = total;
            values[slots[row]] = total;
        }
        return rows;
    }

    /** Writes each frame's sum modulo 2^64. Returns how many times 2^64 each lacks, or null if none lacks any. */
    long @Nullable [] read(FrameSlots frames, long[] sums) {
        long[] values = totals.values();
        int[] before = frames.before;
        int[] last = frames.last;
        long overflows = 0;
        for (int row = 0; row < frames.rows; row++) {
            long high = values[last[row]];
            long low = values[before[row]];
            sums[row] = high - low;
            overflows |= (high ^ low) & (high ^ (high - low));
        }
        if (overflows >= 0 && carries == null) {
            return null;
        }
        long[] carryValues = carryValues();
        long[] lacking = new long[frames.rows];
        for (int row = 0; row < frames.rows; row++) {
            lacking[row] = carryValues[last[row]] - carryValues[before[row]] - carry(sums[row], values[before[row]]);
        }
        return lacking;
    }

    /** Multiplies everything written so far. */
    void multiply(long factor) {
        boolean fits = carries == null && fitsAfter(totals.values(), factor) && fitsAfter(newestTotals, factor);
        multiply(totals.values(), fits ? null : carryValues(), factor);
        multiply(newestTotals, fits ? null : newestCarries, factor);
    }

    private static boolean fitsAfter(long[] values, long factor) {
        return Arrays.stream(values).allMatch(value -> Math.multiplyHigh(value, factor) == (value * factor) >> 63);
    }

    private static void multiply(long[] values, long @Nullable [] carryValues, long factor) {
        for (int i = 0; i < values.length; i++) {
            long product = values[i] * factor;
            if (carryValues != null) {
                carryValues[i] = carryValues[i] * factor + Math.multiplyHigh(values[i], factor) - (product >> 63);
            }
            values[i] = product;
        }
    }

    private long[] carryValues() {
        if (carries == null) {
            carries = rings.newPlane();
        }
        if (newestCarries.length < newestTotals.length) {
            newestCarries = Arrays.copyOf(newestCarries, newestTotals.length);
        }
        return carries.values();
    }

    /** How many times 2^64 the wrapped sum of two longs lacks: -1, 0 or 1. */
    private static int carry(long a, long b) {
        long sum = a + b;
        return ((a ^ sum) & (b ^ sum)) < 0 ? Long.signum(b) : 0;
    }
}
