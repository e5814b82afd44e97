package tarn.query.engine.series;

import tarn.api.data.Block;
import tarn.api.data.Vector;
import tarn.api.query.Expr;
import tarn.columns.expression.ExpressionEvaluator;
import tarn.columns.vector.VectorBuilder;
import tarn.columns.vector.VectorOps;

/** {@code locf}: a bucket without a value gets the last one of its series. */
final class CarriedColumn implements GapFillColumn {
    private final Expr value;

    /** The input's values, then a null, then the value that was being carried when the input block began. */
    private Vector candidates;

    private int nullPosition;
    private int carried;

    CarriedColumn(Expr value) {
        this.value = value;
        candidates = Vector.ofNulls(value.type(), 1);
    }

    @Override
    public void setInput(Block block) {
        VectorBuilder values = new VectorBuilder(value.type(), block.rows() + 2);
        values.addAll(ExpressionEvaluator.evaluate(value, block), 0, block.rows());
        values.addNull();
        values.add(candidates.get(carried));
        candidates = values.build();
        nullPosition = block.rows();
        carried = nullPosition + 1;
    }

    @Override
    public Vector fill(FilledRows rows) {
        int[] positions = new int[rows.size()];
        for (int row = 0; row < positions.length; row++) {
            if (rows.hasValue(row, candidates)) {
                carried = rows.inputRow(row);
            } else if (rows.startsSeries(row)) {
                carried = nullPosition;
            }
            positions[row] = carried;
            if (rows.bucket(row) == FilledRows.NO_BUCKET) {
                carried = nullPosition;
            }
        }
        return VectorOps.take(candidates, positions, positions.length);
    }
}
