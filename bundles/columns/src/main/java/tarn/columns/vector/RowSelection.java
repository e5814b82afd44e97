package tarn.columns.vector;

import tarn.api.data.Vector;

/** A mutable set of a block's row numbers, in ascending order. Filters narrow it in place. */
public final class RowSelection {
    private int[] positions = {};
    private int count;
    private boolean prefix;

    /** The first row, if the rows are consecutive and not yet listed in {@link #positions}; otherwise negative. */
    private int runStart = -1;

    public RowSelection() {}

    /** Every row of a block of this size. */
    public static RowSelection all(int rows) {
        RowSelection selection = new RowSelection();
        selection.reset(rows);
        return selection;
    }

    public int count() {
        return count;
    }

    /** An array whose first {@link #count()} elements are the selected rows. */
    public int[] rows() {
        int[] rows = rowBuffer();
        if (prefix) {
            for (int row = 0; row < count; row++) {
                rows[row] = row;
            }
        }
        return rows;
    }

    /** Whether the selection is the block's first {@link #count()} rows, in which case it keeps no list. */
    public boolean isPrefix() {
        return prefix;
    }

    public void reset(int rows) {
        count = rows;
        prefix = true;
        runStart = -1;
    }

    /** The list of rows, for a filter to compact in place. Its contents are unspecified if {@link #isPrefix()}. */
    public int[] rowBuffer() {
        if (positions.length < count) {
            positions = new int[count];
        }
        for (int i = 0; runStart >= 0 && i < count; i++) {
            positions[i] = runStart + i;
        }
        runStart = -1;
        return positions;
    }

    /** Keeps the first {@code kept} entries of {@link #rowBuffer()}, where a filter has moved the passing rows. */
    public void keepCompacted(int kept) {
        prefix &= kept == count;
        count = kept;
    }

    /** Keeps the first rows. */
    public void truncate(int kept) {
        count = kept;
    }

    public void copyFrom(RowSelection other) {
        count = other.count;
        prefix = other.prefix;
        runStart = -1;
        if (!prefix) {
            System.arraycopy(other.rows(), 0, rowBuffer(), 0, count);
        }
    }

    /** Keeps the rows for which {@code flags[row] == wanted}. */
    public void keepFlagged(boolean[] flags, boolean wanted) {
        int[] rows = rows();
        int unwanted = wanted ? 0 : 1;
        int kept = 0;
        for (int i = 0; i < count; i++) {
            int row = rows[i];
            rows[kept] = row;
            kept += (flags[row] ? 1 : 0) ^ unwanted;
        }
        keepCompacted(kept);
    }

    /** Narrows a selection of all rows to those that are set in a bitmap. */
    public void keepSetBits(long[] bitmap) {
        int kept = RowBitmaps.count(bitmap);
        int first = findRunStart(bitmap, kept);
        if (first < 0) {
            positions = positions.length < kept ? new int[Math.min(count, 2 * kept)] : positions;
            RowBitmaps.listRows(bitmap, positions);
        }
        keepCompacted(kept);
        runStart = prefix ? -1 : first;
    }

    /** The first set row if the set rows are consecutive, as those of a time range are; otherwise -1. */
    private static int findRunStart(long[] bitmap, int rows) {
        if (rows == 0) {
            return -1;
        }
        int low = 0;
        int high = bitmap.length - 1;
        while (bitmap[low] == 0) {
            low++;
        }
        while (bitmap[high] == 0) {
            high--;
        }
        int first = low * Long.SIZE + Long.numberOfTrailingZeros(bitmap[low]);
        return (high + 1) * Long.SIZE - Long.numberOfLeadingZeros(bitmap[high]) - first == rows ? first : -1;
    }

    /** Whether the rows must be gathered one by one, because they are not known to be consecutive. */
    public boolean isScattered() {
        return !prefix && runStart < 0;
    }

    public void dropNulls(Vector vector) {
        boolean[] nulls = vector.nulls();
        if (nulls != null) {
            keepFlagged(nulls, false);
        }
    }

    /** The selected rows of a vector. */
    public Vector applyTo(Vector vector) {
        return isScattered()
                ? VectorOps.take(vector, positions, count)
                : prefix ? vector : VectorOps.copyRange(vector, runStart, runStart + count);
    }
}
