package tarn.columns.codec;

import tarn.columns.vector.RowBitmaps;

/** Which rows have a value, and where each one's is among those that are stored. */
final class PresenceBitmap {
    private final long[] bitmap;

    /** For each word of the bitmap, and for its end, the count of values before it. */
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

    /** For each wanted row that has a value, lists the value's place and the row's index. Returns how many. */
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

    /** Sets the rows whose values are set in a bitmap of places. */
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
