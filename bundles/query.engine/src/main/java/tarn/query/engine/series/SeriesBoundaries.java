package tarn.query.engine.series;

import java.util.List;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Vector;
import tarn.columns.vector.VectorOps;

/** Finds where each series begins, in a stream of blocks that is sorted by series. */
public final class SeriesBoundaries {
    private @Nullable List<Vector> previousKeys;
    private int previousRow;

    /** Flags the rows of the next block whose keys differ from those of the row before. */
    public boolean[] starts(List<Vector> keys, int rows) {
        boolean[] starts = new boolean[rows];
        starts[0] = previousKeys == null;
        for (int i = 0; i < keys.size(); i++) {
            Vector key = keys.get(i);
            starts[0] |= previousKeys != null && !isSame(previousKeys.get(i), previousRow, key, 0);
            for (int row = 1; row < rows; row++) {
                starts[row] |= !isSame(key, row - 1, key, row);
            }
        }
        previousKeys = keys;
        previousRow = rows - 1;
        return starts;
    }

    private static boolean isSame(Vector left, int leftRow, Vector right, int rightRow) {
        if (left.isNull(leftRow) || right.isNull(rightRow)) {
            return left.isNull(leftRow) == right.isNull(rightRow);
        }
        return left.type().text()
                ? VectorOps.text(left, leftRow).equals(VectorOps.text(right, rightRow))
                : VectorOps.sortKey(left, leftRow) == VectorOps.sortKey(right, rightRow);
    }
}
