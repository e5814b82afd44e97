package tarn.columns.hash;

import java.util.Arrays;
import tarn.api.data.Vector;

/** Finds texts in a fixed dictionary. Each entry of the texts' own dictionary is looked up at most once. */
final class DictionaryLookup {
    private static final int NOT_LOOKED_UP = -2;

    private final String[] entries;
    private final int[] hashes;

    /** An {@link OpenAddressing} table of codes. */
    private final int[] slots;

    /** Threads may share or replace it freely, since each writes only what any other would. */
    private volatile CachedCodes cache = new CachedCodes(new String[0]);

    /** The codes here of another dictionary's entries. */
    private static final class CachedCodes {
        final String[] dictionary;
        final int[] codes;

        CachedCodes(String[] dictionary) {
            this.dictionary = dictionary;
            codes = new int[dictionary.length];
            Arrays.fill(codes, NOT_LOOKED_UP);
        }
    }

    DictionaryLookup(String[] entries) {
        this.entries = entries;
        slots = new int[Integer.highestOneBit(entries.length + 1) * 4];
        hashes = new int[entries.length];
        Arrays.setAll(hashes, code -> entries[code].hashCode());
        for (int code = 0; code < entries.length; code++) {
            OpenAddressing.insert(hashes[code], code, slots);
        }
    }

    int size() {
        return entries.length;
    }

    /** Replaces each entry of {@code ids} that is not negative with the code of its row's text, or -1 for none. */
    @SuppressWarnings("ReferenceEquality") // Blocks that share a dictionary share the array.
    void find(Vector.Texts texts, int[] ids) {
        String[] dictionary = texts.dictionary();
        CachedCodes cached = cache;
        if (dictionary != cached.dictionary) {
            cached = new CachedCodes(dictionary);
            if (dictionary.length <= 2 * ids.length) {
                TextSlots.findAll(dictionary, cached.codes, slots, hashes, entries);
            }
            cache = cached;
        }
        int[] codes = texts.codes();
        int[] known = cached.codes;
        for (int row = findCached(codes, known, ids, 0); row < ids.length; row = findCached(codes, known, ids, row)) {
            known[codes[row]] = slots[TextSlots.slotOf(dictionary[codes[row]], slots, hashes, entries)] - 1;
        }
    }

    /** Returns the first row whose text has not been looked up, or the number of rows. */
    private static int findCached(int[] codes, int[] cached, int[] ids, int from) {
        for (int row = from; row < ids.length; row++) {
            if (ids[row] >= 0) {
                int code = cached[codes[row]];
                if (code == NOT_LOOKED_UP) {
                    return row;
                }
                ids[row] = code;
            }
        }
        return ids.length;
    }
}
