package tarn.columns.compute;

import org.jspecify.annotations.Nullable;
import tarn.api.data.Vector;

/** The rows of each of many texts, so that finding one text's rows does not read the others. */
final class Postings implements ColumnIndex {
    /** With fewer, bit slices are less than half the size and nearly as quick. */
    private static final int FEWEST_TEXTS = 256;

    private final PackedTexts texts;
    private final long @Nullable [] present;

    /** Row numbers, by code. */
    private final char[] rows;

    /** Where each code's rows begin, and where the last one's end. */
    private final char[] starts;

    Postings(Vector.Texts column, int count) {
        int[] codes = column.codes();
        texts = new PackedTexts(column.dictionary());
        present = BitSlices.present(column, count);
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

    static boolean suit(Vector.Texts column, int rows) {
        return column.dictionary().length >= FEWEST_TEXTS && rows <= Character.MAX_VALUE;
    }

    @Override
    public long bytes() {
        return 128 + 2L * (rows.length + starts.length) + rows.length / Byte.SIZE + texts.bytes();
    }

    @Override
    public int scale() {
        return Decimals.NOT_SHORT;
    }

    @Override
    public int code(String text) {
        return texts.indexOf(text);
    }

    @Override
    public void addBetween(long low, long high, long[] bitmap) {
        for (int i = starts[(int) low]; i < starts[(int) high + 1]; i++) {
            if (rows[i] / Long.SIZE < bitmap.length) {
                bitmap[rows[i] / Long.SIZE] |= 1L << rows[i];
            }
        }
    }

    @Override
    public void dropNulls(long[] bitmap) {
        if (present != null) {
            BitSlices.and(bitmap, present, 0);
        }
    }
}
