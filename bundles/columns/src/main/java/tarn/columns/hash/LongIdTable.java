package tarn.columns.hash;

import java.util.Arrays;
import tarn.columns.memory.MemoryBudget;

/** A hash table that assigns ids to distinct longs, counted from 0 in order of arrival. */
public final class LongIdTable {
    /** How many keys to {@link #prefetch} at a time. */
    static final int BATCH = 128;

    private static final int MAX_CACHED_KEYS = 32 << 10;

    private final MemoryBudget.Reservation memory;
    private long[] keys = {};

    /**
     * An {@link OpenAddressing} table of ids, at most half full. The bits that an id does not need hold a tag from its
     * key's hash, so that a search seldom reads any key but its own.
     */
    private int[] slots = {};

    private int size;
    private int nullId = -1;

    /** Takes what {@link #prefetch} reads, or the compiler would drop the reads. */
    @SuppressWarnings("UnusedVariable")
    private long prefetched;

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
        int mask = slots.length - 1;
        int tag = tagOf(key);
        int slot = OpenAddressing.homeSlot(key, slots);
        for (int entry; (entry = slots[slot]) != 0; slot = (slot + 1) & mask) {
            if ((entry & ~mask) == tag && keys[(entry & mask) - 1] == key) {
                return (entry & mask) - 1;
            }
        }
        slots[slot] = tag | (size + 1);
        return append(key);
    }

    private int tagOf(long key) {
        return (int) ((key * 0xC2B2AE3D27D4EB4FL) >>> 32) & -slots.length;
    }

    /** Whether it is too large for a core's cache, so that {@link #prefetch} pays. */
    boolean isLarge() {
        return size > MAX_CACHED_KEYS;
    }

    /** Brings what these keys will need into the cache. In a loop without branches the cache misses overlap. */
    void prefetch(long[] wanted, int from, int to) {
        int mask = slots.length - 1;
        long read = 0;
        for (int i = from; i < to; i++) {
            read += slots[OpenAddressing.homeSlot(wanted[i], slots)];
        }
        for (int i = from; i < to; i++) {
            int idPlusOne = slots[OpenAddressing.homeSlot(wanted[i], slots)] ^ tagOf(wanted[i]);
            read += keys[(idPlusOne & ~mask) == 0 ? Math.max(0, idPlusOne - 1) : 0];
        }
        prefetched += read;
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
            if (id % BATCH == 0 && isLarge()) {
                prefetch(keys, id, Math.min(size, id + BATCH));
            }
            if (id != nullId) {
                OpenAddressing.insert(keys[id], tagOf(keys[id]) | id, slots);
            }
        }
    }
}
