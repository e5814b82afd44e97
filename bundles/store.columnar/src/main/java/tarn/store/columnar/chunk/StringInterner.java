package tarn.store.columnar.chunk;

import org.jspecify.annotations.Nullable;
import tarn.columns.codec.ByteReader;
import tarn.columns.codec.DictionaryCodec;
import tarn.columns.vector.ScalarValues;

/**
 * Makes the chunks that hold the same tag share one string, so that grouping by it compares references and touches little
 * memory. Threads race freely: a lost entry costs only a copy.
 */
final class StringInterner {
    private static final int MAX_LENGTH = 64;
    private static final int MAX_PROBES = 4;
    private static final int CACHE_BYTES_PER_SLOT = 1_024;
    private static final int MAX_SLOTS = 1 << 19;
    private static final int RECENT_SIZE_DIVISOR = 48;

    private final RecentDecodeCache<String[]> recentDecodeCache = new RecentDecodeCache<>();
    private final long maxRecentBytes;
    private final int size;
    private volatile @Nullable String @Nullable [] pool;

    StringInterner(long cacheBytes) {
        maxRecentBytes = Math.min(1 << 20, cacheBytes / RECENT_SIZE_DIVISOR);
        size = Integer.highestOneBit((int) Math.max(1, Math.min(MAX_SLOTS, cacheBytes / CACHE_BYTES_PER_SLOT)));
    }

    /**
     * Reads the dictionary that ends a part. Devices that report in turn give many chunks the same one, which is then
     * decoded once, and looked up once by a query.
     */
    String[] readDictionary(ByteReader in) {
        int from = in.position();
        String[] entries = recentDecodeCache.find(in.bytes(), from);
        if (entries == null) {
            entries = DictionaryCodec.read(in);
            internAll(entries);
            if (ScalarValues.heapBytes(entries) <= maxRecentBytes) {
                recentDecodeCache.add(in.bytes(), from, entries);
            }
        }
        return entries;
    }

    /** Swaps a dictionary's entries for equal ones. */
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
