package tarn.columns.compute;

import tarn.api.data.Vector;

/** Some of a block's rows, in ascending order. One that came from a {@link Filter} is good until its next use. */
public final class Selection {
    private int[] positions = {};
    private int count;
    private boolean whole;

    /** The first row, while the rows are neighbours and have not been listed; otherwise negative. */
    private int runStart = -1;

    Selection() {}

    /** Every row of a block of this size. */
    public static Selection all(int rows) {
        Selection selection = new Selection();
        selection.reset(rows);
        return selection;
    }

    public int count() {
        return count;
    }

    /** The chosen rows, in the first {@link #count()} places. */
    public int[] rows() {
        int[] rows = room();
        if (whole) {
            for (int row = 0; row < count; row++) {
                rows[row] = row;
            }
        }
        return rows;
    }

    /** Whether these are the first {@link #count()} rows, in which case no list of them is kept. */
    public boolean whole() {
        return whole;
    }

    void reset(int rows) {
        count = rows;
        whole = true;
        runStart = -1;
    }

    /** The list of rows, for a filter to narrow in place. It is blank while the selection is whole. */
    int[] room() {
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
    void keep(int kept) {
        whole &= kept == count;
        count = kept;
    }

    /** Keeps the first rows. */
    void truncate(int kept) {
        count = kept;
    }

    void copy(Selection other) {
        count = other.count;
        whole = other.whole;
        runStart = -1;
        if (!whole) {
            System.arraycopy(other.rows(), 0, room(), 0, count);
        }
    }

    /** Keeps the rows whose flag, found by row number, has a value. */
    void keepFlagged(boolean[] flags, boolean wanted) {
        int[] rows = rows();
        int unwanted = wanted ? 0 : 1;
        int kept = 0;
        for (int i = 0; i < count; i++) {
            int row = rows[i];
            rows[kept] = row;
            kept += (flags[row] ? 1 : 0) ^ unwanted;
        }
        keep(kept);
    }

    /** Narrows a whole selection to the rows that are set in a bitmap. */
    void keepSet(long[] bitmap) {
        int kept = BitSlices.count(bitmap);
        int first = runStart(bitmap, kept);
        if (first < 0) {
            positions = positions.length < kept ? new int[Math.min(count, 2 * kept)] : positions;
            BitSlices.list(bitmap, positions);
        }
        keep(kept);
        runStart = whole ? -1 : first;
    }

    /** The first row of a bitmap whose rows are all neighbours, as those of a range of time are; otherwise -1. */
    private static int runStart(long[] bitmap, int rows) {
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
    boolean scattered() {
        return !whole && runStart < 0;
    }

    void dropNulls(Vector vector) {
        boolean[] nulls = vector.nulls();
        if (nulls != null) {
            keepFlagged(nulls, false);
        }
    }

    /** The chosen rows of a vector. */
    Vector of(Vector vector) {
        return scattered()
                ? Vectors.take(vector, positions, count)
                : whole ? vector : Vectors.copy(vector, runStart, runStart + count);
    }
}
