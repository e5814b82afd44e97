package tarn.columns.hash;

/**
 * Ids for a fixed set of longs. Values that lie close together are their own ids, less the least, and need no table.
 * An id may then belong to no value.
 */
final class LongLookup {
    /** Ids may be this many times as many as the values. */
    private static final int MAX_SPARSENESS = 4;

    private static final int MIN_DIRECT_IDS = 1_024;

    private long least = Long.MAX_VALUE;
    private int size;
    private long[] keys = {};

    /** An {@link OpenAddressing} table of ids; empty if values are their own ids. */
    private int[] slots = {};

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
        if (runs == 0) {
            return;
        }
        if (Long.compareUnsigned(greatest - least, Math.max(MIN_DIRECT_IDS, (long) MAX_SPARSENESS * runs)) < 0) {
            size = (int) (greatest - least) + 1;
            find(values, ids);
        } else {
            keys = new long[runs + 1];
            slots = new int[Integer.highestOneBit(runs + runs / 2) * 2];
            insertAll(values, ids);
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

    private void findHashed(long[] values, int[] ids) {
        long[] known = keys;
        int last = 0;
        for (int row = 0; row < ids.length; row++) {
            if (ids[row] < 0) {
                continue;
            }
            // Two tables of readings are mostly in one order, so the key is often the last one or the next.
            long value = values[row];
            if (known[last + 1] == value && last + 1 < size) {
                ids[row] = ++last;
            } else if (known[last] == value) {
                ids[row] = last;
            } else {
                int id = slots[slotOf(value)] - 1;
                ids[row] = id;
                last = id < 0 ? last : id;
            }
        }
    }

    private void insertAll(long[] values, int[] ids) {
        for (int row = 0; row < ids.length; row++) {
            if (ids[row] < 0) {
                continue;
            }
            long value = values[row];
            if (size > 0 && keys[size - 1] == value) {
                ids[row] = size - 1;
                continue;
            }
            int slot = slotOf(value);
            if (slots[slot] == 0) {
                keys[size++] = value;
                slots[slot] = size;
            }
            ids[row] = slots[slot] - 1;
        }
    }

    /** The slot that holds a value's id, or the free one where it belongs. */
    private int slotOf(long value) {
        int[] table = slots;
        int slot = OpenAddressing.homeSlot(value, table);
        while (table[slot] != 0 && keys[table[slot] - 1] != value) {
            slot = (slot + 1) & (table.length - 1);
        }
        return slot;
    }
}
