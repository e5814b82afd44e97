package tarn.columns.hash;

import java.util.Arrays;
import tarn.columns.memory.MemoryBudget;

/** A hash table that assigns ids to distinct longs, counted from 0 in order of arrival. */
public final class LongIdTable {
    private final MemoryBudget.Reservation memory;
    private long[] keys = {};

    /** An {@link OpenAddressing} table of ids, at most half full. */
    private int[] slots = {};

    private int size;
    private int nullId = -1;

    public LongIdTable(MemoryBudget.Reservation memory) {
        this.memory = memory;
        grow();
    }

    public static long pair(int left, int right) {
        return ((long) left << 32) | right;
    }

    public int size() {
        return size;
    }

    long key(int id) {
        return keys[id];
    }

    public int left(int id) {
        return (int) (keys[id] >>> 32);
    }

    public int right(int id) {
        return (int) keys[id];
    }

    public int idOf(long key) {
        int slot = OpenAddressing.homeSlot(key, slots);
        for (int id; (id = slots[slot] - 1) >= 0; slot = (slot + 1) & (slots.length - 1)) {
            if (keys[id] == key) {
                return id;
            }
        }
        slots[slot] = size + 1;
        return append(key);
    }

    /** The id that stands for null, which is assigned on first use. */
    int nullId() {
        if (nullId < 0) {
            nullId = size;
            append(0);
        }
        return nullId;
    }

    boolean isNull(int id) {
        return id == nullId;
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
            if (id != nullId) {
                OpenAddressing.insert(keys[id], id, slots);
            }
        }
    }
}
