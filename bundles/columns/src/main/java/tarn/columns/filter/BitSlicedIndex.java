package tarn.columns.filter;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Vector;
import tarn.columns.vector.RowBitmaps;
import tarn.columns.vector.ScalarValues;
import tarn.columns.vector.ShortDecimals;
import tarn.columns.vector.VectorOps;

/**
 * A bit-sliced index: one bitmap of the rows for each bit of their values. A comparison takes one operation per bit for
 * 64 rows, and a column of short decimals or tags takes a fraction of its vector's memory.
 */
final class BitSlicedIndex implements ColumnIndex {
    private final int words;
    private final int scale;
    private final long min;
    private final long max;

    /** {@code planes[b]} is a bitmap of the rows whose offset from {@link #min} has bit b set. */
    private final long[][] planes;

    private final long @Nullable [] present;
    private final @Nullable PackedDictionary texts;

    BitSlicedIndex(Vector vector, int rows) {
        words = RowBitmaps.wordCount(rows);
        scale = vector instanceof Vector.Doubles doubles ? doubles.scale() : ShortDecimals.NOT_SHORT;
        texts = vector instanceof Vector.Texts column ? new PackedDictionary(column.dictionary()) : null;
        boolean[] nulls = vector.nulls();
        present = RowBitmaps.nonNullRows(vector, rows);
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
        for (int row : RowBitmaps.toRows(candidates)) {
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
            RowBitmaps.and(bitmap, present, 0);
        }
    }

    private void setRowsInClampedRange(long low, long high, long[] bitmap) {
        if (low == high) {
            long[] equal = rowsAtLeast(0);
            for (int bit = 0; bit < planes.length; bit++) {
                RowBitmaps.and(equal, planes[bit], ((low - min) >>> bit & 1) - 1);
            }
            RowBitmaps.or(bitmap, equal);
        } else if (low < high) {
            long[] between = rowsAtLeast(low - min);
            if (high < max) {
                RowBitmaps.and(between, rowsAtLeast(high + 1 - min), -1);
            }
            RowBitmaps.or(bitmap, between);
        }
    }

    /** Works up from the lowest bit. Wherever a row's bit differs from the bound's, it overrides the lower bits. */
    private long[] rowsAtLeast(long offset) {
        long[] rows = new long[words];
        Arrays.fill(rows, -1L);
        for (int bit = Long.numberOfTrailingZeros(offset); bit < planes.length; bit++) {
            if ((offset >>> bit & 1) == 1) {
                RowBitmaps.and(rows, planes[bit], 0);
            } else {
                RowBitmaps.or(rows, planes[bit]);
            }
        }
        return rows;
    }

    /** Packs as many groups of 64 rows as fit side by side into a 64 by 64 bit matrix, then transposes the matrix. */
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

    /** Swaps the off-diagonal quadrants, then theirs, down to single bits. */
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
}
