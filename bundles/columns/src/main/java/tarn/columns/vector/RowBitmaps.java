package tarn.columns.vector;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Vector;
import tarn.columns.filter.ColumnIndex;
import tarn.columns.filter.PackedDictionary;

/**
 * A column turned on its side for filtering: one bitmap of the rows for each bit of their values. A comparison then takes
 * one operation per bit for 64 rows, and a column of short decimals or tags is a fraction of its vector's size.
 */
public final class RowBitmaps implements ColumnIndex {
    private final int words;
    private final int scale;
    private final long min;
    private final long max;

    /** Bit b of each row's excess over {@link #min}. */
    private final long[][] planes;

    private final long @Nullable [] present;
    private final @Nullable PackedDictionary texts;

    public RowBitmaps(Vector vector, int rows) {
        words = wordCount(rows);
        scale = vector instanceof Vector.Doubles doubles ? doubles.scale() : ShortDecimals.NOT_SHORT;
        texts = vector instanceof Vector.Texts column ? new PackedDictionary(column.dictionary()) : null;
        boolean[] nulls = vector.nulls();
        present = nonNullRows(vector, rows);
        long[] numbers = toOrdinals(vector, rows, scale);
        long low = Long.MAX_VALUE;
        long high = Long.MIN_VALUE;
        for (int row = 0; row < rows; row++) {
            if (nulls == null || !nulls[row]) {
                low = Math.min(low, numbers[row]);
                high = Math.max(high, numbers[row]);
            }
        }
        min = low <= high ? low : 0;
        max = low <= high ? high : 0;
        planes = new long[Long.SIZE - Long.numberOfLeadingZeros(max - min)][words];
        fillPlanes(numbers, rows);
    }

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

    /** The rows that are set in a bitmap. */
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

    @Override
    public long heapBytes() {
        return 128 + (planes.length + 1) * (24 + 8L * words) + (texts == null ? 0 : texts.heapBytes());
    }

    @Override
    public int scale() {
        return scale;
    }

    @Override
    public int codeOf(String text) {
        return texts == null ? -1 : texts.indexOf(text);
    }

    @Override
    public void setRowsInRange(long low, long high, long[] bitmap) {
        setRowsInClampedRange(Math.max(low, min), Math.min(high, max), bitmap);
    }

    @Override
    public void setCandidatesInRange(long low, long high, long[] candidates, long[] bitmap) {
        for (int row : toRows(candidates)) {
            long number = min;
            for (int bit = 0; bit < planes.length; bit++) {
                number += (planes[bit][row / Long.SIZE] >>> row & 1) << bit;
            }
            bitmap[row / Long.SIZE] |= (low <= number && number <= high ? 1L : 0L) << row;
        }
    }

    @Override
    public void clearNullRows(long[] bitmap) {
        if (present != null) {
            and(bitmap, present, 0);
        }
    }

    /** Intersects with a bitmap, or with its opposite if {@code flip} is all ones. */
    public static void and(long[] target, long[] other, long flip) {
        for (int i = 0; i < target.length; i++) {
            target[i] &= other[i] ^ flip;
        }
    }

    private static void or(long[] target, long[] other) {
        for (int i = 0; i < target.length; i++) {
            target[i] |= other[i];
        }
    }

    private void setRowsInClampedRange(long low, long high, long[] bitmap) {
        if (low == high) {
            long[] equal = rowsAtLeast(0);
            for (int bit = 0; bit < planes.length; bit++) {
                and(equal, planes[bit], ((low - min) >>> bit & 1) - 1);
            }
            or(bitmap, equal);
        } else if (low < high) {
            long[] between = rowsAtLeast(low - min);
            if (high < max) {
                and(between, rowsAtLeast(high + 1 - min), -1);
            }
            or(bitmap, between);
        }
    }

    /** Going up from the lowest bit, each plane overrules those below it wherever it differs from the bound. */
    private long[] rowsAtLeast(long offset) {
        long[] rows = new long[words];
        Arrays.fill(rows, -1L);
        for (int bit = Long.numberOfTrailingZeros(offset); bit < planes.length; bit++) {
            if ((offset >>> bit & 1) == 1) {
                and(rows, planes[bit], 0);
            } else {
                or(rows, planes[bit]);
            }
        }
        return rows;
    }

    /** Fills a square of 64 by 64 bits with as many words' worth of rows as fit side by side, and transposes it. */
    private void fillPlanes(long[] numbers, int rows) {
        int width = planes.length;
        long mask = -1L >>> (Long.SIZE - width);
        long[] square = new long[Long.SIZE];
        for (int word = 0; width > 0 && word < words; word += Long.SIZE / width) {
            int lanes = Math.min(Long.SIZE / width, words - word);
            Arrays.fill(square, 0);
            for (int lane = 0; lane < lanes; lane++) {
                int first = (word + lane) * Long.SIZE;
                int count = Math.min(Long.SIZE, rows - first);
                for (int i = 0; i < count; i++) {
                    square[i] |= ((numbers[first + i] - min) & mask) << (lane * width);
                }
            }
            transpose(square);
            for (int lane = 0; lane < lanes; lane++) {
                for (int bit = 0; bit < width; bit++) {
                    planes[bit][word + lane] = square[lane * width + bit];
                }
            }
        }
    }

    /** Swaps the off-diagonal quarters, then theirs, down to single bits. */
    private static void transpose(long[] square) {
        long mask = 0xFFFF_FFFFL;
        for (int half = Long.SIZE / 2; half > 0; half >>= 1, mask ^= mask << half) {
            for (int row = 0; row < Long.SIZE; row = (row + half + 1) & ~half) {
                long differing = ((square[row] >>> half) ^ square[row + half]) & mask;
                square[row] ^= differing << half;
                square[row + half] ^= differing;
            }
        }
    }

    private static long[] toOrdinals(Vector vector, int rows, int scale) {
        if (vector instanceof Vector.Longs longs) {
            return longs.values();
        }
        long[] numbers = new long[rows];
        if (vector instanceof Vector.Texts column) {
            int[] codes = column.codes();
            for (int row = 0; row < rows; row++) {
                numbers[row] = codes[row];
            }
            return numbers;
        }
        double[] values = VectorOps.doubles(vector);
        for (int row = 0; row < rows; row++) {
            numbers[row] = scale == ShortDecimals.NOT_SHORT
                    ? ScalarValues.sortKey(values[row])
                    : ShortDecimals.toUnits(values[row], scale);
        }
        return numbers;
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

    private static int wordCount(int rows) {
        return (rows + Long.SIZE - 1) / Long.SIZE;
    }
}
