package tarn.query.engine.join;

import tarn.api.data.Block;
import tarn.api.data.Vector;
import tarn.columns.expression.ExpressionEvaluator;
import tarn.columns.expression.VectorComparisons;
import tarn.columns.vector.VectorOps;

/** One bound of a join's range, with its right values as sort keys that are moved by one where it is strict. */
final class IndexedBound {
    private final JoinComparison bound;
    private final long[] rightKeys;

    /** Right rows that nothing can match get the id -1. */
    IndexedBound(JoinComparison bound, Block rows, int[] ids) {
        this.bound = bound;
        Vector values = ExpressionEvaluator.evaluate(bound.right(), rows);
        long[] keys = VectorOps.sortKeys(values, ids.length);
        int step = !bound.isStrict() ? 0 : bound.leftIsGreater() ? 1 : -1;
        long extreme = bound.leftIsGreater() ? Long.MAX_VALUE : Long.MIN_VALUE;
        rightKeys = new long[Math.max(1, ids.length)];
        for (int row = 0; row < ids.length; row++) {
            rightKeys[row] = keys[row] + step;
            if (values.isNull(row) || (step != 0 && keys[row] == extreme)) {
                ids[row] = -1;
            }
        }
    }

    /** By right row. */
    long[] rightKeys() {
        return rightKeys;
    }

    Vector leftValues(Block left) {
        return ExpressionEvaluator.evaluate(bound.left(), left);
    }

    /** Replaces each left row's right row with -1 if the two fail this bound. */
    void dropFailing(Block left, int[] rightRows) {
        Vector values = leftValues(left);
        long[] keys = VectorOps.sortKeys(values, rightRows.length);
        long[] limits = rightKeys;
        long flip = bound.leftIsGreater() ? 0 : -1;
        for (int row = 0; row < rightRows.length; row++) {
            int match = rightRows[row];
            rightRows[row] = match | -VectorComparisons.isLess(keys[row] ^ flip, limits[match & ~(match >> 31)] ^ flip);
        }
        boolean[] nulls = values.nulls();
        for (int row = 0; nulls != null && row < rightRows.length; row++) {
            rightRows[row] |= nulls[row] ? -1 : 0;
        }
    }
}
