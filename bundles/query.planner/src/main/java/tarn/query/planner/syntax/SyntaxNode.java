package tarn.query.planner.syntax;

import java.time.temporal.ChronoUnit;
import java.util.List;
import tarn.api.query.Expr;
import tarn.api.query.Op;

/** A parsed expression, before its names and types are resolved. */
public sealed interface SyntaxNode {
    SyntaxNode NULL = new Constant(SqlLiterals.NULL);

    static SyntaxNode operation(Op op, SyntaxNode... operands) {
        return new Operation(op, List.of(operands));
    }

    /** A column or an alias. The table is empty unless it is written. */
    record Name(String table, String name) implements SyntaxNode {}

    /** {@code *} or {@code table.*}. */
    record Star(String table) implements SyntaxNode {}

    /** A number, string, boolean or null. */
    record Constant(Expr.Literal value) implements SyntaxNode {}

    /** A length of time, such as {@code 3 days}. */
    record Interval(long count, ChronoUnit unit) implements SyntaxNode {}

    /** A call of a scalar or aggregate function. */
    record Call(String name, boolean distinct, List<SyntaxNode> arguments) implements SyntaxNode {}

    /** An operator, with its operands in the order that {@link Op} describes. */
    record Operation(Op op, List<SyntaxNode> operands) implements SyntaxNode {}

    /** The parenthesised list after IN. */
    record ValueList(List<SyntaxNode> items) implements SyntaxNode {}
}
