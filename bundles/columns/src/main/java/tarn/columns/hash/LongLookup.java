package tarn.columns.hash;

/**
 * Ids for a fixed set of longs. Values that lie close together are their own ids, less the least, and need no table.
 * An id may then belong to no value.
 */
final class LongLookup {
    /** Ids may be this many times as many as the values. */
    private static final int MAX_SPARSENESS = 6;

    private static final int MIN_DIRECT_IDS = 1_024;

    /** Keys are taken to be in no order once this many, and a quarter of the rows, have been out of it. */
    private static final int MIN_PROBES = 16;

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
            slots = new int[Integer.highestOneBit(runs) * 4];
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
            findUnordered(values, ids, findInOrder(values, ids));
            return;
        }
        long first = least;
        long last = size - 1L;
        for (int row = 0; row < ids.length; row++) {
            long offset = values[row] - first;
            ids[row] = (int) (offset | ((offset | (last - offset) | ids[row]) >> 63));
        }
    }

    /**
     * Two tables of readings are mostly in one order, so the key is often the last one or the next. Returns the row at
     * which it gave up on that.
     */
    private int findInOrder(long[] values, int[] ids) {
        long[] known = keys;
        int last = 0;
        int probes = 0;
        long probed = 0;
        int probedId = -1;
        for (int row = 0; row < ids.length; row++) {
            long value = values[row];
            if (ids[row] < 0) {
                continue;
            }
            if (known[last] == value) {
                ids[row] = last;
            } else if (known[last + 1] == value && last + 1 < size) {
                ids[row] = ++last;
            } else if (probes > 0 && value == probed) {
                ids[row] = probedId;
            } else if (++probes > MIN_PROBES + row / 4) {
                return row;
            } else {
                probed = value;
                probedId = slots[slotOf(value)] - 1;
                ids[row] = probedId;
                last = probedId < 0 ? last : probedId;
            }
        }
        return ids.length;
    }

    /** Short loops without branches let the processor overlap its cache misses. Most keys are in their first slot. */
    private void findUnordered(long[] values, int[] ids, int from) {
        int[] table = slots;
        int[] first = new int[ids.length - from];
        for (int i = 0; i < first.length; i++) {
            first[i] = table[OpenAddressing.homeSlot(values[from + i], table)] - 1;
        }
        long[] found = new long[first.length];
        for (int i = 0; i < first.length; i++) {
            found[i] = keys[first[i] & ~(first[i] >> 31)];
        }
        for (int row = from; row < ids.length; row++) {
            if (ids[row] >= 0) {
                int id = first[row - from];
                ids[row] = id < 0 || found[row - from] == values[row] ? id : table[slotOf(values[row])] - 1;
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
