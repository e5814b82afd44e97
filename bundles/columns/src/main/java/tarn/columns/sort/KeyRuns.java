package tarn.columns.sort;

import java.util.List;
import tarn.api.data.Block;
import tarn.api.data.Vector;
import tarn.api.query.Sort;
import tarn.columns.vector.TextOrder;
import tarn.columns.vector.VectorOps;

/** Numbers the runs of equal keys in a stream of sorted blocks, from 1. Nulls are equal. Not thread-safe. */
public final class KeyRuns {
    private List<Vector> lastKeys = List.of();
    private int lastRow = -1;
    private long run;

    /** The run of each row of the next block, which must not be empty. */
    public long[] number(List<Vector> keys, int rows) {
        long[] runs = new long[rows];
        runs[0] = lastRow < 0 ? 1 : 0;
        for (int key = 0; key < keys.size(); key++) {
            markChanges(keys.get(key), runs);
            if (lastRow >= 0 && compare(lastKeys.get(key), lastRow, keys.get(key), 0) != 0) {
                runs[0] = 1;
            }
        }
        long current = run;
        for (int row = 0; row < rows; row++) {
            current += runs[row];
            runs[row] = current;
        }
        run = current;
        lastKeys = keys;
        lastRow = rows - 1;
        return runs;
    }

    /** Compares two rows as a sort does. It is too slow to call for every row. */
    public static int compare(List<Sort> order, Block left, int leftRow, Block right, int rightRow) {
        for (Sort sort : order) {
            Vector a = left.vectors().get(sort.column());
            Vector b = right.vectors().get(sort.column());
            int result = compare(a, leftRow, b, rightRow);
            if (result != 0) {
                boolean reversed = (a.isNull(leftRow) || b.isNull(rightRow)) ? !sort.nullsFirst() : sort.descending();
                return reversed ? -result : result;
            }
        }
        return 0;
    }

    private static int compare(Vector left, int leftRow, Vector right, int rightRow) {
        if (left.isNull(leftRow) || right.isNull(rightRow)) {
            return Boolean.compare(right.isNull(rightRow), left.isNull(leftRow));
        }
        return left.type().text()
                ? TextOrder.compare(VectorOps.text(left, leftRow), VectorOps.text(right, rightRow))
                : Long.compare(VectorOps.sortKey(left, leftRow), VectorOps.sortKey(right, rightRow));
    }

    private static void markChanges(Vector key, long[] changes) {
        if (key instanceof Vector.Longs longs) {
            long[] values = longs.values();
            for (int row = 1; row < changes.length; row++) {
                long difference = values[row] ^ values[row - 1];
                changes[row] |= (difference | -difference) >>> 63;
            }
        } else if (key instanceof Vector.Doubles doubles) {
            double[] values = doubles.values();
            for (int row = 1; row < changes.length; row++) {
                changes[row] |= values[row] == values[row - 1] ? 0 : 1;
            }
        } else {
            int[] codes = ((Vector.Texts) key).codes();
            for (int row = 1; row < changes.length; row++) {
                changes[row] |= codes[row] == codes[row - 1] || key.isNull(row) ? 0 : 1;
            }
        }
        boolean[] nulls = key.nulls();
        for (int row = 1; nulls != null && row < changes.length; row++) {
            changes[row] |= nulls[row] == nulls[row - 1] ? 0 : 1;
        }
    }
}
