package tarn.columns.filter;

import tarn.columns.hash.LongIdTable;
import tarn.columns.vector.ScalarValues;

/** A dictionary that can only be searched, held in three objects however many entries it has. */
public final class PackedDictionary {
    private final String joined;
    private final int[] starts;

    /** Open addressing, at most three quarters full. A slot holds a place plus one. */
    private final int[] slots;

    public PackedDictionary(String[] entries) {
        joined = String.join("", entries);
        starts = new int[entries.length + 1];
        slots = new int[2 * Integer.highestOneBit(entries.length * 4 / 3 + 1)];
        for (int i = 0; i < entries.length; i++) {
            starts[i + 1] = starts[i] + entries[i].length();
            LongIdTable.insert(entries[i].hashCode(), i, slots);
        }
    }

    /** The place of an entry; -1 if there is none. */
    public int indexOf(String text) {
        int slot = LongIdTable.homeSlot(text.hashCode(), slots);
        for (int i; (i = slots[slot] - 1) >= 0; slot = (slot + 1) & (slots.length - 1)) {
            if (starts[i + 1] - starts[i] == text.length() && joined.startsWith(text, starts[i])) {
                return i;
            }
        }
        return -1;
    }

    public long heapBytes() {
        return ScalarValues.heapBytes(joined) + 4L * (starts.length + slots.length);
    }
}
