package tarn.databases.connection;

import java.util.List;
import java.util.function.LongBinaryOperator;
import org.jspecify.annotations.Nullable;
import tarn.api.command.Cancellation;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.query.Aggregate;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;

/**
 * How many rows a table has, and the times that they span.
 *
 * @param timed the rows that have a time. Without any, {@code first} is past {@code last}.
 */
public record TimeExtent(long rows, long timed, long first, long last) {
    /** The extent of the rows that pass a filter, or of all rows if it is null. */
    public static TimeExtent of(DatabaseConnection connection, String table, String column, @Nullable Expr filter) {
        Expr time = Expr.column(new Column(column, ColumnType.TIMESTAMP));
        List<Aggregate> aggregates = List.of(
                Aggregate.COUNT_ROWS,
                new Aggregate(Aggregate.Kind.COUNT, time, null),
                new Aggregate(Aggregate.Kind.MIN, time, null),
                new Aggregate(Aggregate.Kind.MAX, time, null));
        long[] totals = {0, 0, Long.MAX_VALUE, Long.MIN_VALUE};
        List<LongBinaryOperator> merges = List.of(Long::sum, Long::sum, Math::min, Math::max);
        Fragment fragment = new Fragment(table, filter, new Fragment.Group(List.of(), aggregates));
        connection.store().scan(connection.database(), fragment, new Cancellation(), block -> {
            for (int i = 0; i < totals.length; i++) {
                for (int row = 0; row < block.rows(); row++) {
                    if (block.vectors().get(i).get(row) instanceof Long partial) {
                        totals[i] = merges.get(i).applyAsLong(totals[i], partial);
                    }
                }
            }
            return true;
        });
        return new TimeExtent(totals[0], totals[1], totals[2], totals[3]);
    }
}
