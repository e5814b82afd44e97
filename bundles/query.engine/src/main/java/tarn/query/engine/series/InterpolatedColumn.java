package tarn.query.engine.series;

import java.util.Iterator;
import java.util.List;
import tarn.api.data.Block;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.query.Expr;
import tarn.api.query.Op;
import tarn.columns.expression.ExpressionEvaluator;
import tarn.columns.vector.VectorBuilder;
import tarn.columns.vector.VectorOps;

/** {@code interpolate}: a bucket without a value gets the one on the line between its series' neighbouring values. */
final class InterpolatedColumn implements GapFillColumn {
    private final Expr value;
    private final Expr bucket;

    private Vector values = Vector.ofNulls(ColumnType.FLOAT, 0);
    private long series;
    private long previousBucket = FilledRows.NO_BUCKET;
    private double previousValue;

    /** A second pass over the input, which runs ahead to the next value. */
    private final Iterator<Block> blocksAhead;

    private Vector valuesAhead = values;
    private long[] bucketsAhead = {};
    private long[] startsAhead = {};
    private int rowsAhead;
    private int rowAhead = -1;
    private long seriesAhead;

    InterpolatedColumn(Expr value, Expr bucket, Iterator<Block> input) {
        this.value = new Expr.Call(Op.CONVERT, ColumnType.FLOAT, List.of(value));
        this.bucket = bucket;
        blocksAhead = input;
    }

    @Override
    public void setInput(Block block) {
        values = ExpressionEvaluator.evaluate(value, block);
    }

    @Override
    public Vector fill(FilledRows rows) {
        VectorBuilder filled = new VectorBuilder(ColumnType.FLOAT, rows.size());
        for (int row = 0; row < rows.size(); row++) {
            if (rows.startsSeries(row)) {
                series++;
                previousBucket = FilledRows.NO_BUCKET;
            }
            long time = rows.bucket(row);
            if (rows.hasValue(row, values)) {
                previousBucket = time;
                previousValue = VectorOps.doubles(values)[rows.inputRow(row)];
                filled.addDouble(previousValue);
            } else if (previousBucket != FilledRows.NO_BUCKET && findValueAfter(time)) {
                filled.addDouble(valueOnLine(time));
            } else {
                filled.addNull();
            }
        }
        return filled.build();
    }

    private double valueOnLine(long time) {
        double nextValue = VectorOps.doubles(valuesAhead)[rowAhead];
        double share = (double) (time - previousBucket) / (bucketsAhead[rowAhead] - previousBucket);
        double rise = nextValue - previousValue;
        return Double.isFinite(rise) ? previousValue + rise * share : previousValue * (1 - share) + nextValue * share;
    }

    /** Moves ahead to the series' first value after a time, and returns whether there is one. */
    private boolean findValueAfter(long time) {
        while (seriesAhead <= series) {
            if (seriesAhead == series && !valuesAhead.isNull(rowAhead) && bucketsAhead[rowAhead] > time) {
                return true;
            }
            stepAhead();
        }
        return false;
    }

    private void stepAhead() {
        if (++rowAhead == rowsAhead) {
            if (!blocksAhead.hasNext()) {
                seriesAhead = Long.MAX_VALUE;
                return;
            }
            Block block = blocksAhead.next();
            Vector buckets = ExpressionEvaluator.evaluate(bucket, block);
            Vector found = ExpressionEvaluator.evaluate(value, block);
            valuesAhead =
                    new Vector.Doubles(VectorOps.doubles(found), VectorOps.eitherNull(found, buckets, block.rows()));
            bucketsAhead = VectorOps.longs(buckets);
            startsAhead = GapFiller.seriesStarts(block);
            rowsAhead = block.rows();
            rowAhead = 0;
        }
        seriesAhead += startsAhead[rowAhead];
    }
}
