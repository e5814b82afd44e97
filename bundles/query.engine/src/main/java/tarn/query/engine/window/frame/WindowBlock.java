package tarn.query.engine.window.frame;

import tarn.api.data.Block;
import tarn.api.data.Vector;
import tarn.api.query.Expr;
import tarn.columns.expression.ExpressionEvaluator;

/**
 * A block of a window's rows. The rows of each partition come in the window's order.
 *
 * @param firstRow the number of rows in the blocks before it
 * @param partitions each row's partition, numbered from 0
 * @param positions each row's place in its partition, from 0
 * @param peers a number that starts at 1 and rises wherever the order keys change; empty if no call needs it
 */
@SuppressWarnings("ArrayRecordComponent") // Shared for speed, as a vector's arrays are.
public record WindowBlock(Block columns, long firstRow, int[] partitions, long[] positions, long[] peers) {
    public int rows() {
        return columns.rows();
    }

    public Vector evaluate(Expr value) {
        return ExpressionEvaluator.evaluate(value, columns);
    }
}
