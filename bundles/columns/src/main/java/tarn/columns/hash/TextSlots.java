package tarn.columns.hash;

/** Searches an {@link OpenAddressing} table of texts, given the texts and their hash codes by id. */
final class TextSlots {
    /** So few entries stay in the cache from one of the loops over them to the next. */
    private static final int BATCH = 512;

    private TextSlots() {}

    /** The slot that holds a text's id, or else the free one where it belongs. */
    static int slotOf(String text, int[] slots, int[] hashes, String[] texts) {
        int hash = text.hashCode();
        int slot = OpenAddressing.homeSlot(hash, slots);
        for (int id; (id = slots[slot] - 1) >= 0; slot = (slot + 1) & (slots.length - 1)) {
            if (hashes[id] == hash && texts[id].equals(text)) {
                break;
            }
        }
        return slot;
    }

    /** Writes each wanted text's id, or -1. Separate short loops let the processor overlap its cache misses. */
    static void findAll(String[] wanted, int[] ids, int[] slots, int[] hashes, String[] texts) {
        for (int from = 0; from < wanted.length; from += BATCH) {
            int to = Math.min(wanted.length, from + BATCH);
            for (int i = from; i < to; i++) {
                ids[i] = wanted[i].hashCode();
            }
            findByHash(ids, from, to, slots, hashes);
            // Comparing the lengths first brings the texts into the cache.
            int lengthsDiffer = 0;
            for (int i = from; i < to; i++) {
                lengthsDiffer |= ids[i] < 0 ? 0 : texts[ids[i]].length() ^ wanted[i].length();
            }
            for (int i = from; i < to; i++) {
                if (ids[i] >= 0 && (lengthsDiffer != 0 || !wanted[i].equals(texts[ids[i]]))) {
                    ids[i] = slots[slotOf(wanted[i], slots, hashes, texts)] - 1;
                }
            }
        }
    }

    /** Replaces each hash code with the first id that has it, or -1. */
    private static void findByHash(int[] found, int from, int to, int[] slots, int[] hashes) {
        for (int i = from; i < to; i++) {
            int slot = OpenAddressing.homeSlot(found[i], slots);
            int id = slots[slot] - 1;
            while (id >= 0 && hashes[id] != found[i]) {
                slot = (slot + 1) & (slots.length - 1);
                id = slots[slot] - 1;
            }
            found[i] = id;
        }
    }
}
