package tarn.columns.filter;

import tarn.columns.hash.OpenAddressing;
import tarn.columns.vector.ScalarValues;

/** A search-only text dictionary, held in three objects however many entries it has. */
final class PackedDictionary {
    private final String joined;
    private final int[] starts;

    /** An {@link OpenAddressing} table of entry indexes, at most three quarters full. */
    private final int[] slots;

    PackedDictionary(String[] entries) {
        joined = String.join("", entries);
        starts = new int[entries.length + 1];
        slots = new int[2 * Integer.highestOneBit(entries.length * 4 / 3 + 1)];
        for (int i = 0; i < entries.length; i++) {
            starts[i + 1] = starts[i] + entries[i].length();
            OpenAddressing.insert(entries[i].hashCode(), i, slots);
        }
    }

    /** Returns the index of an entry, or -1 if it is absent. */
    int indexOf(String text) {
        int slot = OpenAddressing.homeSlot(text.hashCode(), slots);
        for (int i; (i = slots[slot] - 1) >= 0; slot = (slot + 1) & (slots.length - 1)) {
            if (starts[i + 1] - starts[i] == text.length() && joined.startsWith(text, starts[i])) {
                return i;
            }
        }
        return -1;
    }

    long heapBytes() {
        return ScalarValues.heapBytes(joined) + 4L * (starts.length + slots.length);
    }
}
