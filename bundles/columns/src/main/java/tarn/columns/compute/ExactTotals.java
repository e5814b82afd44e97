package tarn.columns.compute;

import java.math.BigDecimal;
import java.util.HashMap;
import java.util.Map;

/** An exact decimal total for each group: a long at one shared scale, and beside it whatever would not fit. */
final class ExactTotals {
    /** Every whole number up to this is a double. */
    private static final long EXACT = 1L << 53;

    private static final int SPILL_BYTES = 200;

    private final MemoryBudget.Reservation memory;
    private final Map<Integer, BigDecimal> spilled = new HashMap<>();
    private long[] units = {};
    private int scale;

    ExactTotals(MemoryBudget.Reservation memory) {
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

    BigDecimal spilled(int group) {
        return spilled.isEmpty() ? BigDecimal.ZERO : spilled.getOrDefault(group, BigDecimal.ZERO);
    }

    BigDecimal total(int group) {
        return BigDecimal.valueOf(units[group], scale).add(spilled(group));
    }

    /** Whether a total is just its units, and they are few enough for a double. */
    boolean isSmall(int group) {
        return -EXACT <= units[group] && units[group] <= EXACT && spilled(group).signum() == 0;
    }

    /** Raises the shared scale to at least this. */
    void reach(int wanted) {
        if (wanted <= scale) {
            return;
        }
        int before = scale;
        scale = wanted;
        for (int group = 0; group < units.length; group++) {
            long old = units[group];
            units[group] = 0;
            add(group, old, before);
        }
    }

    /** Adds units of the shared scale. */
    void add(int group, long more) {
        long old = units[group];
        long sum = old + more;
        if (overflowed(old, more, sum)) {
            spill(group, old, scale);
            sum = more;
        }
        units[group] = sum;
    }

    /** Adds each row's units of the shared scale to its group, up to the first that would overflow, which it returns. */
    int addWhileTheyFit(int[] groups, long[] more, int from, int to) {
        long[] totals = units;
        for (int row = from; row < to; row++) {
            long old = totals[groups[row]];
            long sum = old + more[row];
            if (overflowed(old, more[row], sum)) {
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
    void add(int group, long more, int itsScale) {
        if (itsScale == scale) {
            add(group, more);
            return;
        }
        if (itsScale < 0 || itsScale > Decimals.MAX_SCALE) {
            spill(group, more, itsScale);
            return;
        }
        reach(itsScale);
        long factor = (long) Decimals.power(scale - itsScale);
        long product = more * factor;
        if (Math.multiplyHigh(more, factor) == product >> 63) {
            add(group, product);
        } else {
            spill(group, more, itsScale);
        }
    }

    private void spill(int group, long more, int itsScale) {
        if (!spilled.containsKey(group)) {
            memory.grow(SPILL_BYTES);
        }
        spilled.merge(group, BigDecimal.valueOf(more, itsScale), BigDecimal::add);
    }
}
