package tarn.api.query;

import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.function.Overload;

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

    /** The expressions that this one is computed from. */
    default List<Expr> operands() {
        return List.of();
    }

    /** The same computation on other operands. */
    default Expr withOperands(List<Expr> operands) {
        return this;
    }

    /** This expression with each column put through a function. Parts that do not change stay the same objects. */
    default Expr replaceColumns(Function<Ref, ? extends Expr> replacement) {
        if (this instanceof Ref column) {
            return replacement.apply(column);
        }
        List<Expr> operands = operands();
        List<Expr> replaced = new ArrayList<>(operands.size());
        boolean changed = false;
        for (Expr operand : operands) {
            Expr result = operand.replaceColumns(replacement);
            changed |= !result.equals(operand);
            replaced.add(result);
        }
        return changed ? withOperands(replaced) : this;
    }

    /** A column read as this type: a narrower stored type is converted, and a column that is missing is null. */
    record Ref(String name, ColumnType type) implements Expr {}

    /** A constant, boxed as by {@link tarn.api.data.Vector#get}. */
    record Literal(ColumnType type, @Nullable Object value) implements Expr {}

    /** An operator. */
    record Call(Op op, ColumnType type, List<Expr> arguments) implements Expr {
        public Call {
            arguments = List.copyOf(arguments);
        }

        @Override
        public List<Expr> operands() {
            return arguments;
        }

        @Override
        public Expr withOperands(List<Expr> operands) {
            return new Call(op, type, operands);
        }
    }

    /** A call of a library's {@link tarn.api.function.ScalarFunction}. */
    record FunctionCall(Overload overload, ColumnType type, List<Expr> operands) implements Expr {
        public FunctionCall {
            operands = List.copyOf(operands);
        }

        @Override
        public Expr withOperands(List<Expr> replaced) {
            return new FunctionCall(overload, type, replaced);
        }
    }

    /**
     * The start of the bucket that holds a timestamp, on the clock of a zone.
     *
     * @param offset moves the buckets' edges later on that clock. Without it they count from 1970-01-01, and weeks from
     *     the Monday before.
     */
    record Bucket(Expr time, ChronoUnit unit, long count, ZoneId zone, Interval offset) implements Expr {
        public Bucket(Expr time, ChronoUnit unit, long count, ZoneId zone) {
            this(time, unit, count, zone, Interval.ZERO);
        }

        @Override
        public List<Expr> operands() {
            return List.of(time);
        }

        @Override
        public Bucket withOperands(List<Expr> operands) {
            return new Bucket(operands.get(0), unit, count, zone, offset);
        }

        @Override
        public ColumnType type() {
            return ColumnType.TIMESTAMP;
        }
    }
}
