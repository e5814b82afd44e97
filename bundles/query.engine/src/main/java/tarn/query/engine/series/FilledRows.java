package tarn.query.engine.series;

import java.util.Arrays;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.columns.vector.VectorBuilder;
import tarn.columns.vector.VectorOps;

/**
 * The rows of one block of gap fill's result. Each is a row of the current input block, or a gap in that row's series.
 */
final class FilledRows {
    /** Stands for a null bucket, which sorts first. */
    static final long NO_BUCKET = Long.MIN_VALUE;

    private final int[] inputRows;
    private final long[] buckets;
    private final boolean[] gaps;
    private final boolean[] seriesStarts;
    private boolean nextStartsSeries;
    private int size;

    FilledRows(int capacity) {
        inputRows = new int[capacity];
        buckets = new long[capacity];
        gaps = new boolean[capacity];
        seriesStarts = new boolean[capacity];
    }

    void startSeries() {
        nextStartsSeries = true;
    }

    void add(int inputRow, long bucket, boolean isGap) {
        inputRows[size] = inputRow;
        buckets[size] = bucket;
        gaps[size] = isGap;
        seriesStarts[size++] = nextStartsSeries;
        nextStartsSeries = false;
    }

    void clear() {
        size = 0;
    }

    int size() {
        return size;
    }

    boolean isFull() {
        return size == inputRows.length;
    }

    int inputRow(int row) {
        return inputRows[row];
    }

    long bucket(int row) {
        return buckets[row];
    }

    boolean startsSeries(int row) {
        return seriesStarts[row];
    }

    /** Whether a row has a value of its own in a column of the input. */
    boolean hasValue(int row, Vector column) {
        return !gaps[row] && !column.isNull(inputRows[row]);
    }

    Vector buckets() {
        long[] starts = Arrays.copyOf(buckets, size);
        boolean[] nulls = null;
        for (int row = 0; row < size; row++) {
            if (buckets[row] == NO_BUCKET) {
                nulls = nulls == null ? new boolean[size] : nulls;
                nulls[row] = true;
                starts[row] = 0;
            }
        }
        return new Vector.Longs(ColumnType.TIMESTAMP, starts, nulls);
    }

    /** A column of the input that gaps share with their series. */
    Vector keys(Vector column) {
        return VectorOps.take(column, inputRows, size);
    }

    /** A column of the input that is null in gaps. */
    Vector values(Vector column, int columnRows) {
        VectorBuilder padded = new VectorBuilder(column.type(), columnRows + 1);
        padded.addAll(column, 0, columnRows);
        padded.addNull();
        int[] positions = new int[size];
        Arrays.setAll(positions, row -> gaps[row] ? columnRows : inputRows[row]);
        return VectorOps.take(padded.build(), positions, size);
    }
}
