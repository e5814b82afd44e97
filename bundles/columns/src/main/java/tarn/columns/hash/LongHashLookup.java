package tarn.columns.hash;

import java.util.Arrays;

/**
 * Ids for a fixed set of longs, counted from 0 in order of arrival. They are hashed, but only within a window of the
 * table that moves with the value. Times that come roughly in order then stay in the cache, however large the table is.
 * Values that crowd one window are hashed over all slots.
 */
final class LongHashLookup {
    private static final int WINDOW_SLOTS = 4_096;

    /** A key this far from its first slot shows that a window is crowded. */
    private static final int MAX_DISTANCE = 96;

    private final long least;
    private final long[] keys;

    /** As an {@link OpenAddressing} table of ids, but for the first slot. */
    private final int[] slots;

    /** A window starts at a value's offset from the least, without its low bits, times this many 2^-32 slots. */
    private final long slotsPerStep;

    private final int lowBits;
    private int windowMask = WINDOW_SLOTS - 1;
    private int size;

    /**
     * Takes the values of the rows whose entry in {@code ids} is not negative, and writes their ids there.
     *
     * @param keys room for the distinct values
     */
    LongHashLookup(long[] values, int[] ids, long[] keys, long least, long greatest) {
        this.least = least;
        this.keys = keys;
        long span = greatest - least;
        slots = new int[Integer.highestOneBit(Math.max(keys.length, 16)) * 4];
        lowBits = Math.max(0, Long.SIZE - Long.numberOfLeadingZeros(span) - 31);
        slotsPerStep = ((long) slots.length << 32) / ((span >>> lowBits) + 1);
        if (!insertAll(values, ids, MAX_DISTANCE)) {
            size = 0;
            windowMask = -1;
            Arrays.fill(slots, 0);
            insertAll(values, ids, Integer.MAX_VALUE);
        }
    }

    int size() {
        return size;
    }

    /**
     * As {@link LongLookup#find}. Short loops without branches let the processor overlap its cache misses. Most keys end at their first slot.
     */
    void find(long[] values, int[] ids) {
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
