package tarn.query.functions.percentile;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Vector;
import tarn.api.function.StateMemory;
import tarn.columns.vector.ScalarValues;
import tarn.columns.vector.ShortDecimals;

/**
 * Counts one group's readings by their place in a range, which needs no hashing, and hands the counts to the group's
 * bag. It suits readings with few decimals.
 */
final class DecimalCounter {
    private static final int MIN_ROWS = 1_024;
    private static final int MAX_ROWS = 1 << 30;

    private final StateMemory memory;
    private @Nullable KeyBag bag;
    private int scale;
    private long least;
    private int width;
    private long rows;
    private int[] counts = {};

    DecimalCounter(StateMemory memory) {
        this.memory = memory;
    }

    /** Returns the first row that it has not counted. */
    int count(Vector.Doubles floats, int from, int to, KeyBag target) {
        if (to - from < MIN_ROWS || floats.scale() == Vector.Doubles.NO_SCALE || floats.nulls() != null) {
            return from;
        }
        boolean continues = target.equals(bag) && floats.scale() == scale && rows < MAX_ROWS;
        int row = continues ? countWithinRange(floats.values(), from, to) : from;
        if (row < to) {
            flush();
            if (fitRange(floats, from, to)) {
                bag = target;
                return countWithinRange(floats.values(), row, to);
            }
        }
        return row;
    }

    /** Must be called before the bag is read. */
    void flush() {
        KeyBag target = bag;
        if (target == null) {
            return;
        }
        boolean repeats =
                Arrays.stream(counts, 0, width).filter(count -> count > 0).count() * KeyBag.MIN_REPEATS <= rows;
        for (int place = 0; place < width; place++) {
            long key = ScalarValues.equalityKey(ShortDecimals.fromUnits(least + place, scale));
            while (counts[place] > 0) {
                int times = repeats ? counts[place] : 1;
                target.add(key, times);
                counts[place] -= times;
            }
        }
        bag = null;
        rows = 0;
    }

    /** The range gets a margin, for later rows. Returns false if it would be wider than the rows are many. */
    private boolean fitRange(Vector.Doubles floats, int from, int to) {
        scale = floats.scale();
        long low = Long.MAX_VALUE;
        long high = Long.MIN_VALUE;
        for (int row = from; row < to; row++) {
            long units = ShortDecimals.toUnits(floats.values()[row], scale);
            low = Math.min(low, units);
            high = Math.max(high, units);
        }
        long span = high - low + 1;
        if (span > to - from) {
            return false;
        }
        least = low - span / 8;
        width = (int) (span + span / 4);
        counts = counts.length < width ? memory.resize(counts, width) : counts;
        return true;
    }

    private int countWithinRange(double[] values, int from, int to) {
        double power = ShortDecimals.powerOfTen(scale);
        int row = from;
        for (; row < to; row++) {
            long place = ShortDecimals.toUnitsByPower(values[row], power) - least;
            if (place < 0 || place >= width) {
                break;
            }
            counts[(int) place]++;
        }
        rows += row - from;
        return row;
    }
}
