package tarn.columns.compute;

import java.util.Arrays;

/** Numbers distinct longs from 0, in order of arrival. */
final class LongIndex {
    private final MemoryBudget.Reservation memory;
    private long[] keys = {};

    /** Open addressing, at most half full. A slot holds an id plus one. */
    private int[] slots = {};

    private int size;
    private int keyless = -1;

    LongIndex(MemoryBudget.Reservation memory) {
        this.memory = memory;
        grow();
    }

    static long pair(int left, int right) {
        return ((long) left << 32) | right;
    }

    /** Spreads a hash over a table whose length is a power of two. */
    static int home(long hash, int[] slots) {
        return (int) (((hash ^ (hash >>> 29)) * 0x9E3779B97F4A7C15L) >>> 33) & (slots.length - 1);
    }

    /** Puts an id, plus one, in the first free slot from its home. */
    static void place(long hash, int id, int[] slots) {
        int slot = home(hash, slots);
        while (slots[slot] != 0) {
            slot = (slot + 1) & (slots.length - 1);
        }
        slots[slot] = id + 1;
    }

    int size() {
        return size;
    }

    long key(int id) {
        return keys[id];
    }

    int left(int id) {
        return (int) (keys[id] >>> 32);
    }

    int right(int id) {
        return (int) keys[id];
    }

    int id(long key) {
        int slot = home(key, slots);
        for (int id; (id = slots[slot] - 1) >= 0; slot = (slot + 1) & (slots.length - 1)) {
            if (keys[id] == key) {
                return id;
            }
        }
        slots[slot] = size + 1;
        return append(key);
    }

    /** The one id that belongs to no key. */
    int nullId() {
        if (keyless < 0) {
            keyless = size;
            append(0);
        }
        return keyless;
    }

    boolean isNull(int id) {
        return id == keyless;
    }

    private int append(long key) {
        keys[size++] = key;
        if (size == keys.length) {
            grow();
        }
        return size - 1;
    }

    private void grow() {
        keys = memory.resize(keys, Math.max(16, size * 2));
        slots = memory.resize(slots, keys.length * 2);
        Arrays.fill(slots, 0);
        for (int id = 0; id < size; id++) {
            if (id != keyless) {
                place(keys[id], id, slots);
            }
        }
    }
}
