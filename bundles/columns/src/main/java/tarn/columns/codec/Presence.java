package tarn.columns.codec;

import tarn.columns.compute.BitSlices;

/** Which rows have a value, and where each one's is among those that are stored. */
final class Presence {
    private final long[] bitmap;

    /** For each word of the bitmap, and for its end, the count of values before it. */
    private final int[] before;

    Presence(long[] present, int rows) {
        bitmap = new long[rows / Long.SIZE + 1];
        for (long row : present) {
            bitmap[(int) (row >> 6)] |= 1L << row;
        }
        before = new int[bitmap.length + 1];
        for (int word = 0; word < bitmap.length; word++) {
            before[word + 1] = before[word] + Long.bitCount(bitmap[word]);
        }
    }

    int[] rows() {
        return BitSlices.rows(bitmap);
    }

    /** For each wanted row that has a value, lists the value's place and the row's index. Returns how many. */
    int locate(int[] wanted, int count, int[] places, int[] indexes) {
        int found = 0;
        for (int i = 0; i < count; i++) {
            int row = wanted[i];
            long word = bitmap[row >> 6];
            places[found] = before[row >> 6] + Long.bitCount(word & ~(-1L << row));
            indexes[found] = i;
            found += (int) (word >>> row & 1);
        }
        return found;
    }

    /** Sets the rows whose values are set in a bitmap of places. */
    void spread(long[] places, long[] rows) {
        int place = 0;
        for (int i = 0; i < rows.length; i++) {
            long found = 0;
            for (long word = bitmap[i]; word != 0; word &= word - 1, place++) {
                found |= Long.lowestOneBit(word) & -(places[place >> 6] >>> place & 1);
            }
            rows[i] |= found;
        }
    }

    void dropAbsent(long[] rows) {
        for (int i = 0; i < rows.length; i++) {
            rows[i] &= bitmap[i];
        }
    }

    boolean isEmpty() {
        return before[bitmap.length] == 0;
    }

    long bytes() {
        return 12L * before.length;
    }
}
