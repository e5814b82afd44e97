package tarn.api.query;

import java.util.List;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.function.AggregateFunction;
import tarn.api.function.Overload;

/**
 * An aggregate that can be computed in parts. {@code count(*)} counts a constant, and {@code range} is planned as a
 * maximum less a minimum.
 *
 * @param inputs what it reads of each row: the arguments, and for {@code FIRST} and {@code LAST} the time and the
 *     arrival
 * @param overload that of an {@link AggregateFunction} if the kind is {@code FUNCTION}; otherwise null
 */
public record Aggregate(
        Kind kind, List<Expr> inputs, @Nullable Overload overload) {
    /** The order in which rows arrived: by the time of their commit, and within one by their place in it. */
    public static final List<Expr> ARRIVAL = List.of(Expr.column(Column.INSERT_TIMESTAMP), Expr.column(Column.ROW_ID));

    /** {@code count(*)}, as the planner writes it. */
    public static final Aggregate COUNT_ROWS = new Aggregate(Kind.COUNT, new Expr.Literal(ColumnType.INT, 1L), null);

    public Aggregate {
        inputs = List.copyOf(inputs);
    }

    /** A built-in aggregate of a table's rows. Only {@code FIRST} and {@code LAST} have an order. */
    public Aggregate(Kind kind, Expr argument, @Nullable Expr order) {
        this(kind, order == null ? List.of(argument) : List.of(argument, order, ARRIVAL.get(0), ARRIVAL.get(1)), null);
    }

    public Expr argument() {
        return inputs.get(0);
    }

    /** The timestamp that {@code FIRST} and {@code LAST} go by; null for the others. */
    public @Nullable Expr order() {
        return kind == Kind.FIRST || kind == Kind.LAST ? inputs.get(1) : null;
    }

    /** The function of an aggregate whose kind is {@code FUNCTION}. */
    public AggregateFunction function() {
        return (AggregateFunction) Objects.requireNonNull(overload).function();
    }

    public Aggregate mapInputs(UnaryOperator<Expr> change) {
        return new Aggregate(kind, inputs.stream().map(change).toList(), overload);
    }

    /** The types of the columns that carry this aggregate's partial state. */
    public List<ColumnType> stateTypes() {
        return switch (kind) {
            case COUNT -> List.of(ColumnType.INT);
            case MIN, MAX, LOWER_BOUND, UPPER_BOUND, COUNT_DISTINCT ->
                List.of(argument().type());
            case SUM, AVG -> List.of(ColumnType.INT, ColumnType.INT, ColumnType.INT, ColumnType.FLOAT);
            case STDDEV -> List.of(ColumnType.INT, ColumnType.FLOAT, ColumnType.FLOAT);
            case FIRST, LAST -> List.of(argument().type(), ColumnType.TIMESTAMP, ColumnType.TIMESTAMP, ColumnType.INT);
            case FUNCTION ->
                function().stateTypes(inputs.stream().map(Expr::type).toList());
        };
    }

    public ColumnType resultType() {
        return switch (kind) {
            case COUNT, COUNT_DISTINCT -> ColumnType.INT;
            case AVG, STDDEV -> ColumnType.FLOAT;
            case SUM ->
                argument().type() == ColumnType.FLOAT || argument().type().text() ? ColumnType.FLOAT : ColumnType.INT;
            case MIN, MAX, LOWER_BOUND, UPPER_BOUND, FIRST, LAST -> argument().type();
            case FUNCTION ->
                Objects.requireNonNull(overload).resultType(argument().type());
        };
    }

    /** All skip null arguments. A state whose first column is null adds nothing to its group. */
    public enum Kind {
        /** State: the count. */
        COUNT,
        /** State: one value. A group with several takes as many partial rows. */
        COUNT_DISTINCT,
        /** State: the least value. Of text, the least number if there is one, and otherwise the least word. */
        MIN,
        /** State: the greatest value. Of text, the greatest number if there is one, and otherwise the greatest word. */
        MAX,
        /** As {@link #MIN}, but all text goes by code point. Stores keep this bound in their summaries. */
        LOWER_BOUND,
        /** As {@link #MAX}, but all text goes by code point. */
        UPPER_BOUND,
        /**
         * State: count, units, scale, rest; the sum is units / 10^scale + rest. Integers and short decimals go into the
         * units, which keeps them exact. Further partial rows carry units that would overflow (their scale may be
         * negative) and the rounding error of the rest. Text counts where it spells a number.
         */
        SUM,
        /** State: as for {@link #SUM}. */
        AVG,
        /** Of a sample. State: count, mean, sum of squared deviations. */
        STDDEV,
        /**
         * The value with the earliest time. Equal times go by arrival, and rows of two origins that tie in that too by
         * value. Rows without a time count only if no row has one. State: the {@link #inputs} of that row.
         */
        FIRST,
        /** As {@link #FIRST}, from the other end. */
        LAST,
        /** A library's {@link AggregateFunction}, which says what its state is. */
        FUNCTION
    }
}
