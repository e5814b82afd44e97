package tarn.api.store;

import org.jspecify.annotations.Nullable;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.query.Expr;
import tarn.api.query.Op;

/**
 * The rows of any origin from one {@code row_id} to another, both included.
 *
 * @param times a time range that narrows the span; null for none
 */
public record RowSpan(long first, long last, DropRecord.@Nullable PartitionRange times) {
    public Expr condition() {
        Expr ids = between(Column.ROW_ID, first, last + 1);
        return times == null
                ? ids
                : Expr.test(
                        Op.AND,
                        ids,
                        between(new Column(times.column(), ColumnType.TIMESTAMP), times.from(), times.to()));
    }

    private static Expr between(Column column, long from, long before) {
        return Expr.test(
                Op.AND,
                HighWaterMarks.compare(column, Op.GREATER_OR_EQUAL, from),
                HighWaterMarks.compare(column, Op.LESS, before));
    }
}
