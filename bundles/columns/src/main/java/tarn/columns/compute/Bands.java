package tarn.columns.compute;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Vector;

/**
 * Whole numbers that are nearly in order, as times and row ids are, with the least and greatest of each band of rows. A
 * search reads only the few bands that a bound falls in.
 */
public final class Bands implements ColumnIndex {
    public static final int ROWS = 4 * Long.SIZE;

    /** On average a value may lie within the bounds of this many bands. */
    private static final int MOST_OVERLAP = 8;

    private final long[] values;
    private final int rows;
    private final long[] least;
    private final long[] greatest;

    private Bands(long[] values, int rows) {
        this.values = values;
        this.rows = rows;
        least = new long[(rows + ROWS - 1) / ROWS];
        greatest = new long[least.length];
        for (int band = 0; band < least.length; band++) {
            long low = Long.MAX_VALUE;
            long high = Long.MIN_VALUE;
            for (int row = band * ROWS; row < Math.min(rows, (band + 1) * ROWS); row++) {
                low = Math.min(low, values[row]);
                high = Math.max(high, values[row]);
            }
            least[band] = low;
            greatest[band] = high;
        }
    }

    /** Null unless the column is of times or wide integers, without nulls and nearly in order. */
    static @Nullable Bands of(Vector vector, int rows) {
        if (!(vector instanceof Vector.Longs longs) || vector.nulls() != null) {
            return null;
        }
        Bands bands = new Bands(longs.values(), rows);
        double low = Double.POSITIVE_INFINITY;
        double high = Double.NEGATIVE_INFINITY;
        double spans = 0;
        for (int band = 0; band < bands.least.length; band++) {
            low = Math.min(low, (double) bands.least[band]);
            high = Math.max(high, (double) bands.greatest[band]);
            spans += (double) bands.greatest[band] - (double) bands.least[band];
        }
        return high - low >= rows / 2.0 && spans <= MOST_OVERLAP * (high - low) ? bands : null;
    }

    /** The least value in a row's band. */
    public long leastNear(int row) {
        return least[row / ROWS];
    }

    public long greatestNear(int row) {
        return greatest[row / ROWS];
    }

    @Override
    public long bytes() {
        return 128 + 8L * values.length + 16L * least.length;
    }

    @Override
    public int scale() {
        return Decimals.NOT_SHORT;
    }

    @Override
    public int code(String text) {
        return -1;
    }

    @Override
    public void addBetween(long low, long high, long[] bitmap) {
        int wanted = Math.min(rows, bitmap.length * Long.SIZE);
        for (int band = 0; band * ROWS < wanted; band++) {
            int end = Math.min(wanted, (band + 1) * ROWS);
            if (low <= least[band] && greatest[band] <= high) {
                Arrays.fill(bitmap, band * ROWS / Long.SIZE, (end + Long.SIZE - 1) / Long.SIZE, -1L);
            } else if (low <= greatest[band] && least[band] <= high) {
                for (int row = band * ROWS; row < end; row++) {
                    bitmap[row / Long.SIZE] |= (low <= values[row] && values[row] <= high ? 1L : 0L) << row;
                }
            }
        }
    }

    @Override
    public void dropNulls(long[] bitmap) {}
}
