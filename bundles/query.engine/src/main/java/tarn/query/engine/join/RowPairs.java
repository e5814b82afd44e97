package tarn.query.engine.join;

import tarn.columns.vector.RowSelection;

/** Pairs of the number of a left row and the number of a right row. */
final class RowPairs {
    final int[] left;
    final int[] right;
    int count;

    RowPairs(int capacity) {
        left = new int[capacity];
        right = new int[capacity];
    }

    /** The pairs of the left rows whose right row is not -1. */
    static RowPairs of(int[] rightRows) {
        RowPairs pairs = new RowPairs(rightRows.length);
        int count = 0;
        for (int row = 0; row < rightRows.length; row++) {
            pairs.left[count] = row;
            pairs.right[count] = rightRows[row];
            count += ~rightRows[row] >>> 31;
        }
        pairs.count = count;
        return pairs;
    }

    boolean isFull() {
        return count == left.length;
    }

    void keep(RowSelection selection) {
        count = selection.count();
        if (!selection.isPrefix()) {
            int[] kept = selection.rows();
            for (int i = 0; i < count; i++) {
                left[i] = left[kept[i]];
                right[i] = right[kept[i]];
            }
        }
    }
}
