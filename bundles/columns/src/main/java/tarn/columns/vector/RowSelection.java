package tarn.columns.vector;

import tarn.api.data.Vector;
import tarn.columns.filter.RowFilter;

/** Some of a block's rows, in ascending order. One that came from a {@link RowFilter} is good until its next use. */
public final class RowSelection {
    private int[] positions = {};
    private int count;
    private boolean prefix;

    /** The first row, while the rows are neighbours and have not been listed; otherwise negative. */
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

    /** The chosen rows, in the first {@link #count()} places. */
    public int[] rows() {
        int[] rows = rowBuffer();
        if (prefix) {
            for (int row = 0; row < count; row++) {
                rows[row] = row;
            }
        }
        return rows;
    }

    /** Whether these are the first {@link #count()} rows, in which case no list of them is kept. */
    public boolean isPrefix() {
        return prefix;
    }

    public void reset(int rows) {
        count = rows;
        prefix = true;
        runStart = -1;
    }

    /** The list of rows, for a filter to narrow in place. It is blank while the selection is whole. */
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

    /** Keeps the rows that have been moved to the front of the list. */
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

    /** Keeps the rows whose flag, found by row number, has a value. */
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

    /** Narrows a whole selection to the rows that are set in a bitmap. */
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

    /** The first row of a bitmap whose rows are all neighbours, as those of a range of time are; otherwise -1. */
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

    /** Whether the rows have to be picked one by one. */
    public boolean isScattered() {
        return !prefix && runStart < 0;
    }

    public void dropNulls(Vector vector) {
        boolean[] nulls = vector.nulls();
        if (nulls != null) {
            keepFlagged(nulls, false);
        }
    }

    /** The chosen rows of a vector. */
    public Vector applyTo(Vector vector) {
        return isScattered()
                ? VectorOps.take(vector, positions, count)
                : prefix ? vector : VectorOps.copyRange(vector, runStart, runStart + count);
    }
}
