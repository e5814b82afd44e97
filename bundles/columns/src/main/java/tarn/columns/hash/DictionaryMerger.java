package tarn.columns.hash;

import java.util.Arrays;

/** Merges dictionaries of any size into one, in which each text keeps the code that it first got. */
public final class DictionaryMerger {
    private String[] texts = {};
    private int[] hashes = {};

    /** An {@link OpenAddressing} table of codes, at most half full. */
    private int[] slots = new int[1];

    private int size;

    /** Adds distinct texts, and returns the code of each. */
    public int[] add(String[] entries) {
        if (size + entries.length > texts.length) {
            grow(size + entries.length);
        }
        int[] codes = new int[entries.length];
        TextSlots.findAll(entries, codes, slots, hashes, texts);
        for (int i = 0; i < entries.length; i++) {
            if (codes[i] < 0) {
                texts[size] = entries[i];
                hashes[size] = entries[i].hashCode();
                OpenAddressing.insert(hashes[size], size, slots);
                codes[i] = size++;
            }
        }
        return codes;
    }

    public String[] dictionary() {
        return Arrays.copyOf(texts, size);
    }

    private void grow(int needed) {
        texts = Arrays.copyOf(texts, Integer.highestOneBit(2 * needed - 1));
        hashes = Arrays.copyOf(hashes, texts.length);
        slots = new int[2 * texts.length];
        for (int code = 0; code < size; code++) {
            OpenAddressing.insert(hashes[code], code, slots);
        }
    }
}
