package tarn.columns.codec;

import tarn.columns.vector.RowBitmaps;

/**
 * Records which rows are not null. Only those rows' values are stored, so it also maps between row numbers and value
 * positions.
 */
final class PresenceBitmap {
    private final long[] bitmap;

    /** For each word of the bitmap, the number of values before it. The last entry is the total. */
    private final int[] valuesBeforeWord;

    PresenceBitmap(long[] present, int rows) {
        bitmap = new long[rows / Long.SIZE + 1];
        for (long row : present) {
            bitmap[(int) (row >> 6)] |= 1L << row;
        }
        valuesBeforeWord = new int[bitmap.length + 1];
        for (int word = 0; word < bitmap.length; word++) {
            valuesBeforeWord[word + 1] = valuesBeforeWord[word] + Long.bitCount(bitmap[word]);
        }
    }

    int[] presentRows() {
        return RowBitmaps.toRows(bitmap);
    }

    /**
     * For each wanted row that is not null, writes its value's position to {@code positions} and its index in
     * {@code wantedRows} to {@code indexes}. Returns the number of such rows.
     */
    int locate(int[] wantedRows, int count, int[] positions, int[] indexes) {
        int found = 0;
        for (int i = 0; i < count; i++) {
            int row = wantedRows[i];
            long word = bitmap[row >> 6];
            positions[found] = valuesBeforeWord[row >> 6] + Long.bitCount(word & ~(-1L << row));
            indexes[found] = i;
            found += (int) (word >>> row & 1);
        }
        return found;
    }

    /** For each bit set in a bitmap of value positions, sets the corresponding bit in a bitmap of rows. */
    void mapPositionsToRows(long[] positions, long[] rows) {
        int position = 0;
        for (int i = 0; i < rows.length; i++) {
            long found = 0;
            for (long word = bitmap[i]; word != 0; word &= word - 1, position++) {
                found |= Long.lowestOneBit(word) & -(positions[position >> 6] >>> position & 1);
            }
            rows[i] |= found;
        }
    }

    void clearNullRows(long[] rows) {
        for (int i = 0; i < rows.length; i++) {
            rows[i] &= bitmap[i];
        }
    }

    boolean isEmpty() {
        return valuesBeforeWord[bitmap.length] == 0;
    }

    long heapBytes() {
        return 12L * valuesBeforeWord.length;
    }
}
