package tarn.columns.vector;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Vector;

/** Static operations on row bitmaps: arrays of longs in which row r is bit {@code r % 64} of word {@code r / 64}. */
public final class RowBitmaps {
    private RowBitmaps() {}

    /** A bitmap in which every row is set. */
    public static long[] allRows(int rows) {
        long[] bitmap = new long[wordCount(rows)];
        Arrays.fill(bitmap, -1L);
        if (rows % Long.SIZE != 0) {
            bitmap[bitmap.length - 1] = (1L << (rows % Long.SIZE)) - 1;
        }
        return bitmap;
    }

    public static int count(long[] bitmap) {
        int count = 0;
        for (long word : bitmap) {
            count += Long.bitCount(word);
        }
        return count;
    }

    /** The numbers of the rows that are set, in ascending order. */
    public static int[] toRows(long[] bitmap) {
        int[] rows = new int[count(bitmap)];
        listRows(bitmap, rows);
        return rows;
    }

    static void listRows(long[] bitmap, int[] rows) {
        int found = 0;
        for (int i = 0; i < bitmap.length; i++) {
            for (long word = bitmap[i]; word != 0; word &= word - 1) {
                rows[found++] = i * Long.SIZE + Long.numberOfTrailingZeros(word);
            }
        }
    }

    public static boolean isEmpty(long[] bitmap) {
        for (long word : bitmap) {
            if (word != 0) {
                return false;
            }
        }
        return true;
    }

    /** Intersects {@code target} with a bitmap, or with that bitmap's complement if {@code flip} is all ones. */
    public static void and(long[] target, long[] other, long flip) {
        for (int i = 0; i < target.length; i++) {
            target[i] &= other[i] ^ flip;
        }
    }

    public static void or(long[] target, long[] other) {
        for (int i = 0; i < target.length; i++) {
            target[i] |= other[i];
        }
    }

    /** A bitmap of the rows that have a value; null if all do. */
    public static long @Nullable [] nonNullRows(Vector vector, int rows) {
        boolean[] nulls = vector.nulls();
        if (nulls == null) {
            return null;
        }
        long[] bitmap = new long[wordCount(rows)];
        for (int row = 0; row < rows; row++) {
            bitmap[row / Long.SIZE] |= (nulls[row] ? 0L : 1L) << (row % Long.SIZE);
        }
        return bitmap;
    }

    public static int wordCount(int rows) {
        return (rows + Long.SIZE - 1) / Long.SIZE;
    }
}
