package tarn.api.query;

import java.util.List;
import org.jspecify.annotations.Nullable;
import tarn.api.data.ColumnType;

/**
 * An aggregate that can be computed in parts. {@code count(*)} counts a constant, and {@code range} is planned as a
 * maximum less a minimum.
 *
 * @param order the timestamp that {@code FIRST} and {@code LAST} go by; null for the others
 */
public record Aggregate(Kind kind, Expr argument, @Nullable Expr order) {
    /** {@code count(*)}, as the planner writes it. */
    public static final Aggregate COUNT_ROWS = new Aggregate(Kind.COUNT, new Expr.Literal(ColumnType.INT, 1L), null);

    /** The types of the columns that carry this aggregate's partial state. */
    public List<ColumnType> stateTypes() {
        return switch (kind) {
            case COUNT -> List.of(ColumnType.INT);
            case MIN, MAX, COUNT_DISTINCT -> List.of(argument.type());
            case SUM, AVG -> List.of(ColumnType.INT, ColumnType.INT, ColumnType.INT, ColumnType.FLOAT);
            case STDDEV -> List.of(ColumnType.INT, ColumnType.FLOAT, ColumnType.FLOAT);
            case FIRST, LAST -> List.of(ColumnType.TIMESTAMP, argument.type());
        };
    }

    public ColumnType resultType() {
        return switch (kind) {
            case COUNT, COUNT_DISTINCT -> ColumnType.INT;
            case AVG, STDDEV -> ColumnType.FLOAT;
            case SUM -> argument.type() == ColumnType.FLOAT ? ColumnType.FLOAT : ColumnType.INT;
            case MIN, MAX, FIRST, LAST -> argument.type();
        };
    }

    /** All skip null arguments. A state whose first column is null adds nothing to its group. */
    public enum Kind {
        /** State: the count. */
        COUNT,
        /** State: one value. A group with several takes as many partial rows. */
        COUNT_DISTINCT,
        /** State: the least value. */
        MIN,
        /** State: the greatest value. */
        MAX,
        /**
         * State: count, units, scale, rest; the sum is units / 10^scale + rest. Integers and short decimals go into the
         * units, which keeps them exact. Further partial rows carry units that would overflow (their scale may be
         * negative) and the rounding error of the rest.
         */
        SUM,
        /** State: as for {@link #SUM}. */
        AVG,
        /** Of a sample. State: count, mean, sum of squared deviations. */
        STDDEV,
        /** State: time, value. Of values that share the earliest time, the least. */
        FIRST,
        /** State: time, value. Of values that share the latest time, the greatest. */
        LAST
    }
}
