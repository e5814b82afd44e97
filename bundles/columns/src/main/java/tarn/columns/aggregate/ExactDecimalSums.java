package tarn.columns.aggregate;

import java.math.BigDecimal;
import java.util.HashMap;
import java.util.Map;
import tarn.columns.memory.MemoryBudget;
import tarn.columns.vector.ShortDecimals;

/**
 * An exact decimal sum for each group. A sum is a long count of units at a scale that all groups share, plus a
 * {@link BigDecimal} for any part that overflowed the long.
 */
final class ExactDecimalSums {
    /** A double represents every integer up to this exactly. */
    private static final long MAX_EXACT_DOUBLE = 1L << 53;

    private static final int OVERFLOW_ENTRY_BYTES = 200;

    private final MemoryBudget.Reservation memory;
    private final Map<Integer, BigDecimal> overflows = new HashMap<>();
    private long[] units = {};
    private int scale;

    ExactDecimalSums(MemoryBudget.Reservation memory) {
        this.memory = memory;
    }

    void resize(int groups) {
        units = memory.resize(units, groups);
    }

    int scale() {
        return scale;
    }

    long units(int group) {
        return units[group];
    }

    BigDecimal overflow(int group) {
        return overflows.isEmpty() ? BigDecimal.ZERO : overflows.getOrDefault(group, BigDecimal.ZERO);
    }

    BigDecimal total(int group) {
        return BigDecimal.valueOf(units[group], scale).add(overflow(group));
    }

    /** Whether a sum has no overflow part, and a double represents its units exactly. */
    boolean fitsDouble(int group) {
        return -MAX_EXACT_DOUBLE <= units[group]
                && units[group] <= MAX_EXACT_DOUBLE
                && overflow(group).signum() == 0;
    }

    void raiseScale(int minScale) {
        if (minScale <= scale) {
            return;
        }
        int oldScale = scale;
        scale = minScale;
        for (int group = 0; group < units.length; group++) {
            long old = units[group];
            units[group] = 0;
            add(group, old, oldScale);
        }
    }

    /** Adds units of the shared scale. */
    void add(int group, long addend) {
        long old = units[group];
        long sum = old + addend;
        if (overflowed(old, addend, sum)) {
            addOverflow(group, old, scale);
            sum = addend;
        }
        units[group] = sum;
    }

    /**
     * Adds each row's units, at the shared scale, to its group. Returns the first row that would overflow, or
     * {@code to}.
     */
    int addUntilOverflow(int[] groups, long[] addend, int from, int to) {
        long[] totals = units;
        for (int row = from; row < to; row++) {
            long old = totals[groups[row]];
            long sum = old + addend[row];
            if (overflowed(old, addend[row], sum)) {
                return row;
            }
            totals[groups[row]] = sum;
        }
        return to;
    }

    private static boolean overflowed(long a, long b, long sum) {
        return ((a ^ sum) & (b ^ sum)) < 0;
    }

    /** Adds units of any scale. */
    void add(int group, long addend, int addendScale) {
        if (addendScale == scale) {
            add(group, addend);
            return;
        }
        if (addendScale < 0 || addendScale > ShortDecimals.MAX_SCALE) {
            addOverflow(group, addend, addendScale);
            return;
        }
        raiseScale(addendScale);
        long factor = (long) ShortDecimals.powerOfTen(scale - addendScale);
        long product = addend * factor;
        if (Math.multiplyHigh(addend, factor) == product >> 63) {
            add(group, product);
        } else {
            addOverflow(group, addend, addendScale);
        }
    }

    private void addOverflow(int group, long addend, int addendScale) {
        if (!overflows.containsKey(group)) {
            memory.grow(OVERFLOW_ENTRY_BYTES);
        }
        overflows.merge(group, BigDecimal.valueOf(addend, addendScale), BigDecimal::add);
    }
}
