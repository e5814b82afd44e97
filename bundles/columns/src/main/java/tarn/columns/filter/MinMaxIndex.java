package tarn.columns.filter;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Vector;
import tarn.columns.vector.ShortDecimals;

/**
 * Keeps the minimum and maximum of each range of rows, for integers that are nearly sorted, as timestamps and row ids
 * are. A search reads only the few ranges that contain one of its bounds.
 */
public final class MinMaxIndex implements ColumnIndex {
    public static final int ROWS_PER_RANGE = 4 * Long.SIZE;

    /** The index is used only if a value lies within the bounds of at most this many ranges, on average. */
    private static final int MAX_OVERLAP = 8;

    private final long[] values;
    private final int rows;
    private final long[] mins;
    private final long[] maxes;

    private MinMaxIndex(long[] values, int rows) {
        this.values = values;
        this.rows = rows;
        mins = new long[(rows + ROWS_PER_RANGE - 1) / ROWS_PER_RANGE];
        maxes = new long[mins.length];
        for (int range = 0; range < mins.length; range++) {
            long low = Long.MAX_VALUE;
            long high = Long.MIN_VALUE;
            for (int row = range * ROWS_PER_RANGE; row < Math.min(rows, (range + 1) * ROWS_PER_RANGE); row++) {
                low = Math.min(low, values[row]);
                high = Math.max(high, values[row]);
            }
            mins[range] = low;
            maxes[range] = high;
        }
    }

    /** Returns null unless the column holds widely spread timestamps or integers, nearly sorted and without nulls. */
    static @Nullable MinMaxIndex of(Vector vector, int rows) {
        if (!(vector instanceof Vector.Longs longs) || vector.nulls() != null) {
            return null;
        }
        MinMaxIndex index = new MinMaxIndex(longs.values(), rows);
        double low = Double.POSITIVE_INFINITY;
        double high = Double.NEGATIVE_INFINITY;
        double spans = 0;
        for (int range = 0; range < index.mins.length; range++) {
            low = Math.min(low, (double) index.mins[range]);
            high = Math.max(high, (double) index.maxes[range]);
            spans += (double) index.maxes[range] - (double) index.mins[range];
        }
        return high - low >= rows / 2.0 && spans <= MAX_OVERLAP * (high - low) ? index : null;
    }

    /** The minimum of the range that contains a row. */
    public long rangeMin(int row) {
        return mins[row / ROWS_PER_RANGE];
    }

    public long rangeMax(int row) {
        return maxes[row / ROWS_PER_RANGE];
    }

    @Override
    public long heapBytes() {
        return 128 + 8L * values.length + 16L * mins.length;
    }

    @Override
    public int scale() {
        return ShortDecimals.NOT_SHORT;
    }

    @Override
    public int codeOf(String text) {
        return -1;
    }

    @Override
    public void setRowsInRange(long low, long high, long[] bitmap) {
        int rowLimit = Math.min(rows, bitmap.length * Long.SIZE);
        for (int range = 0; range * ROWS_PER_RANGE < rowLimit; range++) {
            int end = Math.min(rowLimit, (range + 1) * ROWS_PER_RANGE);
            if (low <= mins[range] && maxes[range] <= high) {
                Arrays.fill(bitmap, range * ROWS_PER_RANGE / Long.SIZE, (end + Long.SIZE - 1) / Long.SIZE, -1L);
            } else if (low <= maxes[range] && mins[range] <= high) {
                for (int row = range * ROWS_PER_RANGE; row < end; row++) {
                    bitmap[row / Long.SIZE] |= (low <= values[row] && values[row] <= high ? 1L : 0L) << row;
                }
            }
        }
    }

    @Override
    public void clearNullRows(long[] bitmap) {}
}
