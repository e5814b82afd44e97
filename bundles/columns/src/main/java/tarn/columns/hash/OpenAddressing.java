package tarn.columns.hash;

/**
 * Linear probing in an array of slots whose length is a power of two. A slot holds an id plus one, or 0 if it is free.
 * The caller keeps the keys, indexed by id.
 */
public final class OpenAddressing {
    private OpenAddressing() {}

    /** The first slot to probe for a hash. */
    public static int homeSlot(long hash, int[] slots) {
        return (int) (((hash ^ (hash >>> 29)) * 0x9E3779B97F4A7C15L) >>> 33) & (slots.length - 1);
    }

    /** Stores an id in the first free slot at or after the home slot. */
    public static void insert(long hash, int id, int[] slots) {
        int slot = homeSlot(hash, slots);
        while (slots[slot] != 0) {
            slot = (slot + 1) & (slots.length - 1);
        }
        slots[slot] = id + 1;
    }
}
