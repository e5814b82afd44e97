package tarn.columns.filter;

import org.jspecify.annotations.Nullable;
import tarn.api.data.Vector;
import tarn.columns.vector.RowBitmaps;
import tarn.columns.vector.ShortDecimals;

/** Lists the rows of each text in a column with many distinct texts, so a lookup reads only the matching rows. */
final class InvertedTextIndex implements ColumnIndex {
    /** With fewer texts, a {@link BitSlicedIndex} is under half the size and nearly as fast. */
    private static final int MIN_DISTINCT_TEXTS = 256;

    private final PackedDictionary dictionary;
    private final long @Nullable [] present;

    /** Row numbers, sorted by code. */
    private final char[] rows;

    /** For each code, where its rows begin in {@link #rows}. The last entry is the row count. */
    private final char[] starts;

    InvertedTextIndex(Vector.Texts column, int count) {
        int[] codes = column.codes();
        dictionary = new PackedDictionary(column.dictionary());
        present = RowBitmaps.nonNullRows(column, count);
        rows = new char[count];
        starts = new char[column.dictionary().length + 1];
        for (int row = 0; row < count; row++) {
            starts[codes[row]]++;
        }
        for (int code = 1; code < starts.length; code++) {
            starts[code] += starts[code - 1];
        }
        for (int row = count - 1; row >= 0; row--) {
            rows[--starts[codes[row]]] = (char) row;
        }
    }

    static boolean isSuitableFor(Vector.Texts column, int rows) {
        return column.dictionary().length >= MIN_DISTINCT_TEXTS && rows <= Character.MAX_VALUE;
    }

    @Override
    public long heapBytes() {
        return 128 + 2L * (rows.length + starts.length) + rows.length / Byte.SIZE + dictionary.heapBytes();
    }

    @Override
    public int scale() {
        return ShortDecimals.NOT_SHORT;
    }

    @Override
    public int codeOf(String text) {
        return dictionary.indexOf(text);
    }

    @Override
    public void setRowsInRange(long low, long high, long[] bitmap) {
        for (int i = starts[(int) low]; i < starts[(int) high + 1]; i++) {
            if (rows[i] / Long.SIZE < bitmap.length) {
                bitmap[rows[i] / Long.SIZE] |= 1L << rows[i];
            }
        }
    }

    @Override
    public void clearNullRows(long[] bitmap) {
        if (present != null) {
            RowBitmaps.and(bitmap, present, 0);
        }
    }
}
