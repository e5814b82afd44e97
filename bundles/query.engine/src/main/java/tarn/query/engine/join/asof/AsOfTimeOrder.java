package tarn.query.engine.join.asof;

import java.util.List;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.query.Expr;
import tarn.api.query.Op;
import tarn.columns.vector.ScalarValues;
import tarn.columns.vector.TextOrder;
import tarn.columns.vector.VectorOps;

/** Compares the times of an as-of join's sides, each of which comes in the order of its comparison. */
final class AsOfTimeOrder {
    private final boolean falling;
    private final boolean strict;

    AsOfTimeOrder(Op comparison) {
        falling = comparison == Op.LESS || comparison == Op.LESS_OR_EQUAL;
        strict = comparison == Op.LESS || comparison == Op.GREATER;
    }

    /**
     * For left rows from {@code from} on, writes how many right rows qualify, and returns the row where it stopped. No
     * right time may be null. A left row without a time gets 0.
     *
     * @param passed right rows that are known to qualify
     * @param complete whether no right rows follow. If some may, it stops at the first row for which all these qualify.
     */
    int countQualifying(
            Vector left, int from, int[] counts, Vector right, int passed, int rightRows, boolean complete) {
        int stop = complete ? -1 : rightRows;
        int count = passed;
        if (left instanceof Vector.Longs a && right instanceof Vector.Longs b && left.nulls() == null) {
            return countQualifying(a.values(), from, counts, b.values(), count, rightRows, stop);
        }
        for (int row = from; row < counts.length; row++) {
            if (left.isNull(row)) {
                counts[row] = 0;
                continue;
            }
            while (count < rightRows && qualifies(compare(left, row, right, count))) {
                count++;
            }
            if (count == stop) {
                return row;
            }
            counts[row] = count;
        }
        return counts.length;
    }

    private int countQualifying(
            long[] left, int from, int[] counts, long[] right, int passed, int rightRows, int stop) {
        long flip = falling ? -1 : 0;
        int count = passed;
        int row = from;
        while (row < counts.length) {
            long time = left[row] ^ flip;
            if (!strict || time != Long.MIN_VALUE) {
                count = firstAbove(right, flip, count, rightRows, strict ? time - 1 : time);
            }
            if (count == stop) {
                return row;
            }
            // The left rows before the next right row's time all have this count.
            long next = count == rightRows ? Long.MAX_VALUE : (right[count] ^ flip) - (strict ? 0 : 1);
            do {
                counts[row++] = count;
            } while (row < counts.length && (left[row] ^ flip) <= next);
        }
        return row;
    }

    private static int firstAbove(long[] times, long flip, int from, int to, long limit) {
        int row = from;
        while (row < to && (times[row] ^ flip) <= limit) {
            row++;
        }
        return row;
    }

    private boolean qualifies(int leftVersusRight) {
        return leftVersusRight == 0 ? !strict : (leftVersusRight < 0) == falling;
    }

    private static int compare(Vector left, int leftRow, Vector right, int rightRow) {
        if (left.type().text()) {
            String a = VectorOps.text(left, leftRow);
            String b = VectorOps.text(right, rightRow);
            return TextOrder.compareValues(a, ScalarValues.parseDouble(a), b, ScalarValues.parseDouble(b));
        }
        if ((left.type() == ColumnType.FLOAT) == (right.type() == ColumnType.FLOAT)) {
            return Long.compare(VectorOps.sortKey(left, leftRow), VectorOps.sortKey(right, rightRow));
        }
        return left.type() == ColumnType.FLOAT
                ? -ScalarValues.compare(VectorOps.longs(right)[rightRow], VectorOps.doubles(left)[leftRow])
                : ScalarValues.compare(VectorOps.longs(left)[leftRow], VectorOps.doubles(right)[rightRow]);
    }

    /** The time to compare with the other side's. Text that meets a number counts as the number that it spells. */
    static Expr comparable(Expr time, Expr other) {
        return time.type().text() && !other.type().text()
                ? new Expr.Call(Op.CONVERT, ColumnType.FLOAT, List.of(time))
                : time;
    }
}
