package tarn.api.query;

import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;

/**
 * A typed expression over the rows of a block, with SQL's three-valued logic. The planner has checked the types, and
 * has turned {@code now()} and time literals into microseconds. Integers, floats and text may meet in one call.
 */
public sealed interface Expr {
    ColumnType type();

    static Expr column(Column column) {
        return new Ref(column.name(), column.type());
    }

    static Expr test(Op op, Expr... arguments) {
        return new Call(op, ColumnType.BOOL, List.of(arguments));
    }

    /** A column read as this type: a narrower stored type is converted, and a column that is missing is null. */
    record Ref(String name, ColumnType type) implements Expr {}

    /** A constant, boxed as by {@link tarn.api.data.Vector#get}. */
    record Literal(ColumnType type, @Nullable Object value) implements Expr {}

    /** An operator or a scalar function. */
    record Call(Op op, ColumnType type, List<Expr> arguments) implements Expr {
        public Call {
            arguments = List.copyOf(arguments);
        }
    }

    /** The start of the {@code increments} bucket that holds a timestamp, on the clock of a zone. */
    record Bucket(Expr time, ChronoUnit unit, long count, ZoneId zone) implements Expr {
        @Override
        public ColumnType type() {
            return ColumnType.TIMESTAMP;
        }
    }
}
