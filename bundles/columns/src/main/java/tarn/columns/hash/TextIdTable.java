package tarn.columns.hash;

import java.util.Arrays;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.columns.memory.MemoryBudget;
import tarn.columns.vector.ScalarValues;
import tarn.columns.vector.VectorOps;

/** Assigns ids to texts. Each dictionary entry is hashed once, and its rows then find the id by their code. */
final class TextIdTable implements ValueIdTable {
    private static final int ORDER_SAMPLE_SIZE = 16;

    private final ColumnType type;
    private final MemoryBudget.Reservation memory;
    private String[] texts = {};
    private int[] hashes = {};

    /** An {@link OpenAddressing} table of ids, at most half full. */
    private int[] slots = {};

    private int size;
    private int nullId = -1;
    private int lastId = -1;

    private String[] cachedDictionary = {};

    /** The id of each entry of {@link #cachedDictionary}, or a negative number until it is looked up. */
    private int[] idOfCode = {};

    /** After this many more rows with that dictionary, it pays to look up all its entries at once. */
    private int rowsUntilLookup;

    /**
     * Each id's code in the vector that {@link #valuesOf} is building. It is never cleared, so entries may be stale.
     */
    private int[] codeOfId = {};

    TextIdTable(ColumnType type, MemoryBudget.Reservation memory) {
        this.type = type;
        this.memory = memory;
        grow();
    }

    @Override
    public int size() {
        return size;
    }

    @Override
    public void assignIds(Vector vector, int from, int to, int[] ids) {
        Vector.Texts column = (Vector.Texts) vector;
        String[] dictionary = column.dictionary();
        int[] codes = column.codes();
        boolean[] nulls = column.nulls();
        int[] cachedIds = idsByCode(dictionary, to - from);
        int row = from;
        while (row < to) {
            if (nulls != null && nulls[row]) {
                ids[row++] = nullId();
            } else if (cachedIds[codes[row]] < 0) {
                lastId = idOf(dictionary[codes[row]]);
                cachedIds[codes[row]] = lastId;
                ids[row++] = lastId;
            } else {
                row = nulls == null
                        ? assignCachedIds(codes, cachedIds, ids, row, to)
                        : assignCachedIds(codes, nulls, cachedIds, ids, row, to);
            }
        }
    }

    /** Returns the first row whose code has no cached id, or {@code to}. A loop without calls compiles far better. */
    private static int assignCachedIds(int[] codes, int[] cachedIds, int[] ids, int from, int to) {
        for (int row = from; row < to; row++) {
            int id = cachedIds[codes[row]];
            if (id < 0) {
                return row;
            }
            ids[row] = id;
        }
        return to;
    }

    private int assignCachedIds(int[] codes, boolean[] nulls, int[] cachedIds, int[] ids, int from, int to) {
        for (int row = from; row < to; row++) {
            int id = cachedIds[codes[row]];
            id += (nullId - id) * (nulls[row] ? 1 : 0);
            if (id < 0) {
                return row;
            }
            ids[row] = id;
        }
        return to;
    }

    @Override
    public Vector valuesOf(int[] ids, int count) {
        if (codeOfId.length < size) {
            codeOfId = memory.resize(codeOfId, texts.length);
        }
        int[] codes = new int[count];
        int[] entryIds = new int[Math.min(count, size)];
        boolean[] nulls = new boolean[count];
        int entries = 0;
        for (int i = 0; i < count; i++) {
            int id = ids[i];
            if (id == nullId) {
                nulls[i] = true;
                continue;
            }
            if (codeOfId[id] >= entries || entryIds[codeOfId[id]] != id) {
                entryIds[entries] = id;
                codeOfId[id] = entries++;
            }
            codes[i] = codeOfId[id];
        }
        String[] dictionary = new String[entries];
        Arrays.setAll(dictionary, code -> texts[entryIds[code]]);
        return new Vector.Texts(type, codes, dictionary, VectorOps.anyTrue(nulls, 0, count) ? nulls : null);
    }

    @SuppressWarnings("ReferenceEquality") // Blocks that share a dictionary share the array.
    private int[] idsByCode(String[] dictionary, int rows) {
        if (dictionary != cachedDictionary) {
            if (idOfCode.length < dictionary.length) {
                idOfCode = memory.resize(idOfCode, dictionary.length);
            }
            Arrays.fill(idOfCode, 0, dictionary.length, -1);
            cachedDictionary = dictionary;
            rowsUntilLookup = (dictionary.length + 1) / 2;
        }
        if (rowsUntilLookup > 0) {
            rowsUntilLookup -= rows;
            if (rowsUntilLookup <= 0 && size > 0 && !startsInIdOrder(dictionary)) {
                TextSlots.findAll(dictionary, idOfCode, slots, hashes, texts);
            }
        }
        return idOfCode;
    }

    /** Whether the entries appear to be in id order, in which case {@link #idOf} finds them without probing. */
    private boolean startsInIdOrder(String[] dictionary) {
        return Math.min(size, dictionary.length) >= ORDER_SAMPLE_SIZE
                && Arrays.equals(dictionary, 0, ORDER_SAMPLE_SIZE, texts, 0, ORDER_SAMPLE_SIZE);
    }

    private int idOf(String text) {
        // Devices report in turn, so a text often has the id after the previous one.
        int next = lastId + 1;
        int hash = text.hashCode();
        if (next < size && next != nullId && hashes[next] == hash && texts[next].equals(text)) {
            return next;
        }
        int slot = TextSlots.slotOf(text, slots, hashes, texts);
        if (slots[slot] != 0) {
            return slots[slot] - 1;
        }
        memory.grow(ScalarValues.heapBytes(text));
        slots[slot] = size + 1;
        return append(text);
    }

    private int nullId() {
        if (nullId < 0) {
            nullId = size;
            append("");
        }
        return nullId;
    }

    private int append(String text) {
        texts[size] = text;
        hashes[size++] = text.hashCode();
        if (size == texts.length) {
            grow();
        }
        return size - 1;
    }

    private void grow() {
        texts = memory.resize(texts, Math.max(16, size * 2));
        hashes = memory.resize(hashes, texts.length);
        slots = memory.resize(slots, texts.length * 2);
        Arrays.fill(slots, 0);
        for (int id = 0; id < size; id++) {
            if (id != nullId) {
                OpenAddressing.insert(hashes[id], id, slots);
            }
        }
    }
}
