package tarn.columns.hash;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.IntPredicate;
import tarn.api.data.Vector;
import tarn.columns.vector.VectorOps;

/**
 * Ids for the keys of a fixed set of rows, by which other rows find them. Rows with equal keys share an id. Some ids
 * may belong to no row, but there are at most a few for each. Thread-safe.
 */
public final class KeyLookup {
    /** A high estimate of the heap that a row takes for each key. The caller accounts for it. */
    public static final int BYTES_PER_KEY = 24;

    private final List<KeyColumnLookup> columns = new ArrayList<>();

    /** For each key after the first, the ids of its pairs with the keys before it. */
    private final List<PairLookup> pairs = new ArrayList<>();

    private final int[] rowIds;

    /** @param nullsMatch whether a null in the key at an index equals another; if not, its row has no id */
    public KeyLookup(List<Vector> keys, int rows, IntPredicate nullsMatch) {
        int[] ids = keys.isEmpty() ? new int[rows] : new int[0];
        for (int i = 0; i < keys.size(); i++) {
            int[] valueIds = markNulls(keys.get(i), rows);
            KeyColumnLookup column = new KeyColumnLookup(keys.get(i), valueIds, nullsMatch.test(i));
            if (i == 0) {
                ids = valueIds;
            } else {
                pairs.add(new PairLookup(ids, size(), valueIds, column.size()));
            }
            columns.add(column);
        }
        rowIds = ids;
    }

    /** One more than the greatest id. Without keys, all rows have the id 0. */
    public int size() {
        if (pairs.isEmpty()) {
            return columns.isEmpty() ? 1 : columns.get(0).size();
        }
        return pairs.get(pairs.size() - 1).size();
    }

    /** The id of each of the rows that this was made from, or -1. */
    public int[] rowIds() {
        return rowIds;
    }

    /** The id of each row's keys, or -1. Each key must be text, a float or neither, as it was for the first rows. */
    public int[] find(List<Vector> keys, int rows) {
        int[] ids = keys.isEmpty() ? new int[rows] : columns.get(0).find(keys.get(0), rows);
        for (int i = 1; i < keys.size(); i++) {
            pairs.get(i - 1).find(ids, columns.get(i).find(keys.get(i), rows));
        }
        return ids;
    }

    /** -1 for each null, and otherwise 0. */
    private static int[] markNulls(Vector vector, int rows) {
        int[] ids = new int[rows];
        boolean[] nulls = vector.nulls();
        for (int row = 0; nulls != null && row < rows; row++) {
            ids[row] = nulls[row] ? -1 : 0;
        }
        return ids;
    }

    /** The ids of one key's values. If nulls match, theirs is the last. */
    private static final class KeyColumnLookup {
        private final BiConsumer<Vector, int[]> lookup;
        private final int valueCount;
        private final boolean nullsMatch;

        KeyColumnLookup(Vector values, int[] ids, boolean nullsMatch) {
            this.nullsMatch = nullsMatch;
            if (values instanceof Vector.Texts texts) {
                DictionaryLookup dictionary = new DictionaryLookup(texts.dictionary());
                lookup = (vector, found) -> dictionary.find((Vector.Texts) vector, found);
                valueCount = dictionary.size();
                for (int row = 0; row < ids.length; row++) {
                    ids[row] |= texts.codes()[row];
                }
            } else {
                LongLookup numbers = new LongLookup(VectorOps.sortKeys(values, ids.length), ids);
                lookup = (vector, found) -> numbers.find(VectorOps.sortKeys(vector, found.length), found);
                valueCount = numbers.size();
            }
            assignNullIds(values, ids);
        }

        int size() {
            return nullsMatch ? valueCount + 1 : valueCount;
        }

        int[] find(Vector values, int rows) {
            int[] ids = markNulls(values, rows);
            lookup.accept(values, ids);
            assignNullIds(values, ids);
            return ids;
        }

        private void assignNullIds(Vector values, int[] ids) {
            boolean[] nulls = values.nulls();
            for (int row = 0; nullsMatch && nulls != null && row < ids.length; row++) {
                ids[row] = nulls[row] ? valueCount : ids[row];
            }
        }
    }
}
