package tarn.store.columnar.chunk;

import org.jspecify.annotations.Nullable;
import tarn.columns.codec.ByteReader;
import tarn.columns.codec.TextCodec;
import tarn.columns.compute.Values;

/**
 * Makes the chunks that hold the same tag share one string, so that grouping by it compares references and touches little
 * memory. Threads race freely: a lost entry costs only a copy.
 */
final class TextPool {
    private static final int LONGEST = 64;
    private static final int PLACES_TRIED = 4;
    private static final int CACHE_BYTES_PER_PLACE = 1_024;
    private static final int MOST_PLACES = 1 << 19;
    private static final int CACHE_SHARE_PER_RECENT = 48;

    private final Recent<String[]> recent = new Recent<>();
    private final long largestRecent;
    private final int size;
    private volatile @Nullable String @Nullable [] pool;

    TextPool(long cacheBytes) {
        largestRecent = Math.min(1 << 20, cacheBytes / CACHE_SHARE_PER_RECENT);
        size = Integer.highestOneBit((int) Math.max(1, Math.min(MOST_PLACES, cacheBytes / CACHE_BYTES_PER_PLACE)));
    }

    /**
     * Reads the dictionary that ends a part. Devices that report in turn give many chunks the same one, which is then
     * decoded once, and looked up once by a query.
     */
    String[] dictionary(ByteReader in) {
        int from = in.position();
        String[] entries = recent.find(in.bytes(), from);
        if (entries == null) {
            entries = TextCodec.read(in);
            share(entries);
            if (Values.bytes(entries) <= largestRecent) {
                recent.add(in.bytes(), from, entries);
            }
        }
        return entries;
    }

    /** Swaps a dictionary's entries for equal ones. */
    void share(String[] dictionary) {
        @Nullable String[] places = places();
        for (int i = 0; i < dictionary.length; i++) {
            dictionary[i] = dictionary[i].length() > LONGEST ? dictionary[i] : shared(places, dictionary[i]);
        }
    }

    private String shared(@Nullable String[] places, String text) {
        int home = (text.hashCode() * 0x9E3779B9) >>> 8;
        int free = home;
        for (int place = home; place < home + PLACES_TRIED; place++) {
            String known = places[place & (size - 1)];
            if (known == null) {
                free = place;
                break;
            }
            if (known.equals(text)) {
                return known;
            }
        }
        places[free & (size - 1)] = text;
        return text;
    }

    private @Nullable String[] places() {
        @Nullable String[] places = pool;
        if (places == null) {
            places = new String[size];
            pool = places;
        }
        return places;
    }
}
