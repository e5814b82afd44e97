package tarn.columns.compute;

import tarn.api.data.Vector;

/** Some of a block's rows, in ascending order. One that came from a {@link Filter} is good until its next use. */
public final class Selection {
    private int[] positions = {};
    private int count;
    private boolean whole;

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
    }

    /** The list of rows, for a filter to narrow in place. It is blank while the selection is whole. */
    int[] room() {
        if (positions.length < count) {
            positions = new int[count];
        }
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
        if (!whole) {
            System.arraycopy(other.positions, 0, room(), 0, count);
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
        int needed = BitSlices.count(bitmap);
        if (positions.length < needed) {
            positions = new int[Math.min(count, 2 * needed)];
        }
        int[] rows = positions;
        int kept = 0;
        for (int i = 0; i < bitmap.length; i++) {
            for (long word = bitmap[i]; word != 0; word &= word - 1) {
                rows[kept++] = i * Long.SIZE + Long.numberOfTrailingZeros(word);
            }
        }
        keep(kept);
    }

    void dropNulls(Vector vector) {
        boolean[] nulls = vector.nulls();
        if (nulls != null) {
            keepFlagged(nulls, false);
        }
    }

    /** The chosen rows of a vector. */
    Vector of(Vector vector) {
        return whole ? vector : Vectors.take(vector, positions, count);
    }
}
