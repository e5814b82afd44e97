package tarn.columns.compute;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Vector;

/**
 * A column turned on its side for filtering: one bitmap of the rows for each bit of their values. A comparison then takes
 * one operation per bit for 64 rows, and a column of short decimals or tags is a fraction of its vector's size.
 */
public final class BitSlices implements ColumnIndex {
    private final int words;
    private final int scale;
    private final long least;
    private final long greatest;

    /** Bit b of each row's excess over {@link #least}. */
    private final long[][] planes;

    private final long @Nullable [] present;
    private final @Nullable PackedTexts texts;

    public BitSlices(Vector vector, int rows) {
        words = words(rows);
        scale = vector instanceof Vector.Doubles doubles ? doubles.scale() : Decimals.NOT_SHORT;
        texts = vector instanceof Vector.Texts column ? new PackedTexts(column.dictionary()) : null;
        boolean[] nulls = vector.nulls();
        present = present(vector, rows);
        long[] numbers = numbers(vector, rows, scale);
        long low = Long.MAX_VALUE;
        long high = Long.MIN_VALUE;
        for (int row = 0; row < rows; row++) {
            if (nulls == null || !nulls[row]) {
                low = Math.min(low, numbers[row]);
                high = Math.max(high, numbers[row]);
            }
        }
        least = low <= high ? low : 0;
        greatest = low <= high ? high : 0;
        planes = new long[Long.SIZE - Long.numberOfLeadingZeros(greatest - least)][words];
        slice(numbers, rows);
    }

    /** A bitmap in which every row is set. */
    public static long[] allRows(int rows) {
        long[] bitmap = new long[words(rows)];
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
    public static int[] rows(long[] bitmap) {
        int[] rows = new int[count(bitmap)];
        list(bitmap, rows);
        return rows;
    }

    static void list(long[] bitmap, int[] rows) {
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
    public long bytes() {
        return 128 + (planes.length + 1) * (24 + 8L * words) + (texts == null ? 0 : texts.bytes());
    }

    @Override
    public int scale() {
        return scale;
    }

    @Override
    public int code(String text) {
        return texts == null ? -1 : texts.indexOf(text);
    }

    @Override
    public void addBetween(long low, long high, long[] bitmap) {
        addNumbers(Math.max(low, least), Math.min(high, greatest), bitmap);
    }

    @Override
    public void addBetweenAmong(long low, long high, long[] few, long[] bitmap) {
        for (int row : rows(few)) {
            long number = least;
            for (int bit = 0; bit < planes.length; bit++) {
                number += (planes[bit][row / Long.SIZE] >>> row & 1) << bit;
            }
            bitmap[row / Long.SIZE] |= (low <= number && number <= high ? 1L : 0L) << row;
        }
    }

    @Override
    public void dropNulls(long[] bitmap) {
        if (present != null) {
            and(bitmap, present, 0);
        }
    }

    /** Intersects with a bitmap, or with its opposite if {@code flip} is all ones. */
    static void and(long[] target, long[] other, long flip) {
        for (int i = 0; i < target.length; i++) {
            target[i] &= other[i] ^ flip;
        }
    }

    private static void or(long[] target, long[] other) {
        for (int i = 0; i < target.length; i++) {
            target[i] |= other[i];
        }
    }

    private void addNumbers(long low, long high, long[] bitmap) {
        if (low == high) {
            long[] equal = atLeast(0);
            for (int bit = 0; bit < planes.length; bit++) {
                and(equal, planes[bit], ((low - least) >>> bit & 1) - 1);
            }
            or(bitmap, equal);
        } else if (low < high) {
            long[] between = atLeast(low - least);
            if (high < greatest) {
                and(between, atLeast(high + 1 - least), -1);
            }
            or(bitmap, between);
        }
    }

    /** Going up from the lowest bit, each plane overrules those below it wherever it differs from the bound. */
    private long[] atLeast(long excess) {
        long[] rows = new long[words];
        Arrays.fill(rows, -1L);
        for (int bit = Long.numberOfTrailingZeros(excess); bit < planes.length; bit++) {
            if ((excess >>> bit & 1) == 1) {
                and(rows, planes[bit], 0);
            } else {
                or(rows, planes[bit]);
            }
        }
        return rows;
    }

    /** Fills a square of 64 by 64 bits with as many words' worth of rows as fit side by side, and transposes it. */
    private void slice(long[] numbers, int rows) {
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
                    square[i] |= ((numbers[first + i] - least) & mask) << (lane * width);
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

    private static long[] numbers(Vector vector, int rows, int scale) {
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
        double[] values = Vectors.doubles(vector);
        for (int row = 0; row < rows; row++) {
            numbers[row] = scale == Decimals.NOT_SHORT ? Values.key(values[row]) : Decimals.units(values[row], scale);
        }
        return numbers;
    }

    /** A bitmap of the rows that have a value; null if all do. */
    static long @Nullable [] present(Vector vector, int rows) {
        boolean[] nulls = vector.nulls();
        if (nulls == null) {
            return null;
        }
        long[] bitmap = new long[words(rows)];
        for (int row = 0; row < rows; row++) {
            bitmap[row / Long.SIZE] |= (nulls[row] ? 0L : 1L) << (row % Long.SIZE);
        }
        return bitmap;
    }

    private static int words(int rows) {
        return (rows + Long.SIZE - 1) / Long.SIZE;
    }
}
