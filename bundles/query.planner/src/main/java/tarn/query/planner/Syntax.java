package tarn.query.planner;

import java.time.temporal.ChronoUnit;
import java.util.List;
import tarn.api.query.Expr;
import tarn.api.query.Op;

/** An expression as written, before its names and types are known. */
sealed interface Syntax {
    Syntax NULL = new Constant(Types.NULL);

    static Syntax of(Op op, Syntax... operands) {
        return new Operation(op, List.of(operands));
    }

    /** A column or an alias. The table is empty unless it is written. */
    record Name(String table, String name) implements Syntax {}

    /** {@code *} or {@code table.*}. */
    record Star(String table) implements Syntax {}

    /** A number, string, boolean or null. */
    record Constant(Expr.Literal value) implements Syntax {}

    /** A length of time, such as {@code 3 days}. */
    record Span(long count, ChronoUnit unit) implements Syntax {}

    /** A function, aggregate or not. */
    record Call(String name, boolean distinct, List<Syntax> arguments) implements Syntax {}

    /** An operator, with its operands in the order that {@link Op} describes. */
    record Operation(Op op, List<Syntax> operands) implements Syntax {}

    /** Expressions in parentheses, which only IN takes more than one of. */
    record Items(List<Syntax> items) implements Syntax {}
}
