package tarn.store.columnar.chunk;

import org.jspecify.annotations.Nullable;
import tarn.columns.codec.ByteReader;
import tarn.columns.codec.DictionaryCodec;
import tarn.columns.vector.ScalarValues;

/**
 * Interns tag values across chunks, so that grouping compares references and touches little memory. It takes no lock,
 * because a lost entry only costs a duplicate string.
 */
final class StringInterner {
    private static final int MAX_LENGTH = 64;
    private static final int MAX_PROBES = 4;
    private static final int CACHE_BYTES_PER_SLOT = 1_024;
    private static final int MAX_SLOTS = 1 << 19;
    private static final int RECENT_SIZE_DIVISOR = 48;

    private final RecentDecodeCache<String[]> recent = new RecentDecodeCache<>();
    private final long maxRecentBytes;
    private final int size;
    private volatile @Nullable String @Nullable [] pool;

    StringInterner(long cacheBytes) {
        maxRecentBytes = Math.min(1 << 20, cacheBytes / RECENT_SIZE_DIVISOR);
        size = Integer.highestOneBit((int) Math.max(1, Math.min(MAX_SLOTS, cacheBytes / CACHE_BYTES_PER_SLOT)));
    }

    /**
     * Reads the dictionary at the end of a part. Devices that report in a fixed order give many chunks the same
     * dictionary. It is then decoded once, and a query looks up its entries once.
     */
    String[] readDictionary(ByteReader in) {
        int from = in.position();
        String[] entries = recent.find(in.bytes(), from);
        if (entries == null) {
            entries = DictionaryCodec.read(in);
            internAll(entries);
            if (ScalarValues.heapBytes(entries) <= maxRecentBytes) {
                recent.add(in.bytes(), from, entries);
            }
        }
        return entries;
    }

    /** Replaces each entry with the interned string that equals it. */
    void internAll(String[] dictionary) {
        @Nullable String[] slots = slots();
        for (int i = 0; i < dictionary.length; i++) {
            dictionary[i] = dictionary[i].length() > MAX_LENGTH ? dictionary[i] : intern(slots, dictionary[i]);
        }
    }

    private String intern(@Nullable String[] slots, String text) {
        int firstSlot = (text.hashCode() * 0x9E3779B9) >>> 8;
        int free = firstSlot;
        for (int slot = firstSlot; slot < firstSlot + MAX_PROBES; slot++) {
            String existing = slots[slot & (size - 1)];
            if (existing == null) {
                free = slot;
                break;
            }
            if (existing.equals(text)) {
                return existing;
            }
        }
        slots[free & (size - 1)] = text;
        return text;
    }

    private @Nullable String[] slots() {
        @Nullable String[] slots = pool;
        if (slots == null) {
            slots = new String[size];
            pool = slots;
        }
        return slots;
    }
}
