package tarn.store.columnar.chunk;

import org.jspecify.annotations.Nullable;
import tarn.api.data.Vector;

/**
 * Makes the chunks that hold the same tag share one string, so that grouping by it compares references and touches little
 * memory. Threads race freely: a lost entry costs only a copy.
 */
final class TextPool {
    private static final int LONGEST = 64;
    private static final int PLACES_TRIED = 4;
    private static final int CACHE_BYTES_PER_PLACE = 1_024;
    private static final int MOST_PLACES = 1 << 19;

    private final int size;
    private volatile @Nullable String @Nullable [] pool;

    TextPool(long cacheBytes) {
        size = Integer.highestOneBit((int) Math.max(1, Math.min(MOST_PLACES, cacheBytes / CACHE_BYTES_PER_PLACE)));
    }

    /** Swaps a decoded vector's dictionary entries for equal ones. */
    void share(Vector vector) {
        if (vector instanceof Vector.Texts texts) {
            @Nullable String[] places = places();
            String[] dictionary = texts.dictionary();
            for (int i = 0; i < dictionary.length; i++) {
                dictionary[i] = dictionary[i].length() > LONGEST ? dictionary[i] : shared(places, dictionary[i]);
            }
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
