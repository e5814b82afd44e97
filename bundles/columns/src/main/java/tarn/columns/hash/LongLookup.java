package tarn.columns.hash;

import java.util.Arrays;

/**
 * Ids for a fixed set of longs. Values that lie close together are their own ids, less the least, and need no table.
 * An id may then belong to no value.
 *
 * <p>Other values are hashed, but only within a window of the table that moves with the value. Times that come roughly
 * in order then stay in the cache, however large the table is. Values that crowd one window are hashed over all slots.
 */
final class LongLookup {
    /** Ids may be this many times as many as the values. */
    private static final int MAX_SPARSENESS = 6;

    private static final int MIN_DIRECT_IDS = 1_024;
    private static final int WINDOW_SLOTS = 4_096;

    /** A key this far from its first slot shows that a window is crowded. */
    private static final int MAX_DISTANCE = 96;

    private long least = Long.MAX_VALUE;
    private int size;
    private long[] keys = {};

    /** As an {@link OpenAddressing} table of ids, but for the first slot; empty if values are their own ids. */
    private int[] slots = {};

    /** A window starts at a value's offset from the least, without its low bits, times this many 2^-32 slots. */
    private long slotsPerStep;

    private int lowBits;
    private int windowMask;

    /** Takes the values of the rows whose entry in {@code ids} is not negative, and writes their ids there. */
    LongLookup(long[] values, int[] ids) {
        long greatest = Long.MIN_VALUE;
        int runs = 0;
        long previous = 0;
        for (int row = 0; row < ids.length; row++) {
            if (ids[row] >= 0) {
                long value = values[row];
                least = Math.min(least, value);
                greatest = Math.max(greatest, value);
                runs += runs == 0 || value != previous ? 1 : 0;
                previous = value;
            }
        }
        long span = greatest - least;
        if (runs > 0 && Long.compareUnsigned(span, Math.max(MIN_DIRECT_IDS, (long) MAX_SPARSENESS * runs)) < 0) {
            size = (int) span + 1;
            find(values, ids);
        } else if (runs > 0) {
            keys = new long[runs];
            slots = new int[Integer.highestOneBit(Math.max(runs, 16)) * 4];
            lowBits = Math.max(0, Long.SIZE - Long.numberOfLeadingZeros(span) - 31);
            slotsPerStep = ((long) slots.length << 32) / ((span >>> lowBits) + 1);
            windowMask = WINDOW_SLOTS - 1;
            if (!insertAll(values, ids, MAX_DISTANCE)) {
                size = 0;
                windowMask = -1;
                Arrays.fill(slots, 0);
                insertAll(values, ids, Integer.MAX_VALUE);
            }
        }
    }

    /** One more than the greatest id. */
    int size() {
        return size;
    }

    /** Replaces each entry of {@code ids} that is not negative with the id of its row's value, or -1 for none. */
    void find(long[] values, int[] ids) {
        if (slots.length > 0) {
            findHashed(values, ids);
            return;
        }
        long first = least;
        long last = size - 1L;
        for (int row = 0; row < ids.length; row++) {
            long offset = values[row] - first;
            ids[row] = (int) (offset | ((offset | (last - offset) | ids[row]) >> 63));
        }
    }

    /** Short loops without branches let the processor overlap its cache misses. Most keys end at their first slot. */
    private void findHashed(long[] values, int[] ids) {
        int[] table = slots;
        for (int row = 0; row < ids.length; row++) {
            ids[row] = (table[homeSlot(values[row])] - 1) | (ids[row] >> 31);
        }
        long[] known = keys;
        for (int from = 0; from < ids.length; from += Long.SIZE) {
            long collisions = 0;
            for (int row = from, to = Math.min(ids.length, from + Long.SIZE); row < to; row++) {
                int id = ids[row];
                long difference = known[id & ~(id >> 31)] ^ values[row];
                collisions |= (((difference | -difference) & ~id) >>> 63) << row;
            }
            for (; collisions != 0; collisions &= collisions - 1) {
                int row = from + Long.numberOfTrailingZeros(collisions);
                ids[row] = probe(values[row]);
            }
        }
    }

    /** The id of a value whose first slot holds another, or -1. */
    private int probe(long value) {
        int slot = homeSlot(value);
        do {
            slot = (slot + 1) & (slots.length - 1);
        } while (slots[slot] != 0 && keys[slots[slot] - 1] != value);
        return slots[slot] - 1;
    }

    /** Returns false if it gave up because a key lay too far from its first slot. */
    private boolean insertAll(long[] values, int[] ids, int maxDistance) {
        int[] table = slots;
        for (int row = 0; row < ids.length; row++) {
            long value = values[row];
            if (ids[row] < 0) {
                continue;
            }
            if (row > 0 && values[row - 1] == value && ids[row - 1] >= 0) {
                ids[row] = ids[row - 1];
                continue;
            }
            int slot = homeSlot(value);
            for (int distance = 0; table[slot] != 0 && keys[table[slot] - 1] != value; distance++) {
                if (distance == maxDistance) {
                    return false;
                }
                slot = (slot + 1) & (table.length - 1);
            }
            if (table[slot] == 0) {
                keys[size++] = value;
                table[slot] = size;
            }
            ids[row] = table[slot] - 1;
        }
        return true;
    }

    private int homeSlot(long value) {
        int window = (int) ((((value - least) >>> lowBits) * slotsPerStep) >>> 32);
        return (window + (OpenAddressing.homeSlot(value, slots) & windowMask)) & (slots.length - 1);
    }
}
