package tarn.store.columnar.chunk;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;

/**
 * One dictionary for all the chunks of a high-cardinality tag. A query then looks up each value once, instead of once
 * for each chunk. Entries are never removed. When it runs out of memory, it is abandoned permanently.
 */
final class GlobalDictionary {
    /** A smaller dictionary fits in the CPU cache, where per-chunk lookups are fast enough. */
    static final int MIN_ENTRIES = 8_192;

    /** Limited because a query allocates a number for each entry, however few rows it reads. */
    private static final int MAX_ENTRIES = 1 << 20;

    private static final int ENTRY_OVERHEAD = 112;

    private final AtomicLong freeBytes;
    private final ArrayList<String> entries = new ArrayList<>();
    private volatile @Nullable Map<String, Integer> codes = new ConcurrentHashMap<>();
    private String[] dictionary = {};
    private long bytes;

    /** All global dictionaries share one budget, {@code freeBytes}. */
    GlobalDictionary(AtomicLong freeBytes) {
        this.freeBytes = freeBytes;
    }

    /** A chunk's column as codes of this dictionary. */
    @SuppressWarnings("ArrayRecordComponent") // As in a vector, nobody writes to them.
    record GlobalCodes(int[] codes, boolean @Nullable [] nulls) {
        long bytes() {
            return 64 + 5L * codes.length;
        }
    }

    boolean isAbandoned() {
        return codes == null;
    }

    /** Translates a column to this dictionary's codes. Returns null if its new texts do not fit. */
    @Nullable
    GlobalCodes encode(Vector.Texts column, int rows) {
        Map<String, Integer> codesByText = codes;
        int[] byEntry = new int[column.dictionary().length];
        for (int i = 0; i < byEntry.length; i++) {
            String text = column.dictionary()[i];
            Integer code = codesByText == null ? null : codesByText.get(text);
            byEntry[i] = code != null ? code : add(text);
            if (byEntry[i] < 0) {
                return null;
            }
        }
        int[] coded = new int[rows];
        Arrays.setAll(coded, row -> column.isNull(row) ? 0 : byEntry[column.codes()[row]]);
        return new GlobalCodes(coded, column.nulls());
    }

    /** Returns null if the dictionary was abandoned. Vectors share one dictionary array until a text is added. */
    synchronized @Nullable Vector vector(GlobalCodes column) {
        if (isAbandoned()) {
            return null;
        }
        dictionary = dictionary.length == entries.size() ? dictionary : entries.toArray(String[]::new);
        return new Vector.Texts(ColumnType.TEXT, column.codes(), dictionary, column.nulls());
    }

    /** Returns the text's code, or -1 if it does not fit. */
    private synchronized int add(String text) {
        Map<String, Integer> codesByText = codes;
        if (codesByText == null) {
            return -1;
        }
        Integer code = codesByText.putIfAbsent(text, entries.size());
        if (code != null) {
            return code;
        }
        entries.add(text);
        long entryBytes = ENTRY_OVERHEAD + 2L * text.length();
        bytes += entryBytes;
        if (freeBytes.addAndGet(-entryBytes) >= 0 && entries.size() <= MAX_ENTRIES) {
            return entries.size() - 1;
        }
        codes = null;
        entries.clear();
        entries.trimToSize();
        dictionary = new String[0];
        freeBytes.addAndGet(bytes);
        return -1;
    }
}
