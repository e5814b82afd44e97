package tarn.columns.vector;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Vector;

/**
 * Gives the vectors of one text column a common dictionary, as long as the column has few distinct texts. The common
 * array changes only when a new text appears, so what a consumer caches for it stays valid. Thread-safe.
 */
public final class DictionaryUnifier {
    private static final long MAX_BYTES = 384 << 10;

    private final Map<String, Integer> codeByText = new HashMap<>();

    /** Arrays are compared by identity. */
    private final Map<String[], int[]> translations = new WeakHashMap<>();

    private String[] common = {};
    private long bytes;

    /** The common dictionary. It holds every text that has been translated, and a text's code never changes. */
    synchronized String[] dictionary() {
        return common;
    }

    /** The common code of each entry, or null if the column has too many texts. */
    synchronized int @Nullable [] translate(String[] entries) {
        int[] codes = translations.get(entries);
        if (codes != null || bytes > MAX_BYTES) {
            return codes;
        }
        codes = new int[entries.length];
        List<String> added = new ArrayList<>();
        for (int i = 0; i < entries.length; i++) {
            Integer code = codeByText.get(entries[i]);
            if (code == null) {
                bytes += ScalarValues.heapBytes(entries[i]);
                if (bytes > MAX_BYTES) {
                    codeByText.clear();
                    return null;
                }
                code = codeByText.size();
                codeByText.put(entries[i], code);
                added.add(entries[i]);
            }
            codes[i] = code;
        }
        if (!added.isEmpty()) {
            common = Stream.concat(Arrays.stream(common), added.stream()).toArray(String[]::new);
        }
        translations.put(entries, codes);
        return codes;
    }

    /** The same rows in the common dictionary, or the vector itself if the column has too many texts. */
    public Vector.Texts unify(Vector.Texts texts, int rows) {
        int[] translation = translate(texts.dictionary());
        if (translation == null) {
            return texts;
        }
        int[] codes = texts.codes();
        if (!IntStream.range(0, translation.length).allMatch(code -> translation[code] == code)) {
            codes = new int[rows];
            copyCodes(texts, 0, rows, translation, codes, 0);
        }
        return new Vector.Texts(texts.type(), codes, dictionary(), texts.nulls());
    }

    /** Copies the codes of a range of rows to {@code target}, as {@link #translate} gave them. */
    public static void copyCodes(Vector.Texts source, int from, int to, int[] translation, int[] target, int at) {
        int[] codes = source.codes();
        boolean[] nulls = source.nulls();
        for (int row = from; row < to; row++) {
            target[at + row - from] = nulls != null && nulls[row] ? 0 : translation[codes[row]];
        }
    }
}
