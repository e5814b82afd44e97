package tarn.query.planner.syntax;

import java.time.temporal.ChronoUnit;
import java.util.List;
import tarn.api.query.Expr;
import tarn.api.query.Op;
import tarn.query.planner.analyze.TypeCoercion;

/** An expression as written, before its names and types are known. */
public sealed interface SyntaxNode {
    SyntaxNode NULL = new Constant(TypeCoercion.NULL);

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

    /** A function, aggregate or not. */
    record Call(String name, boolean distinct, List<SyntaxNode> arguments) implements SyntaxNode {}

    /** An operator, with its operands in the order that {@link Op} describes. */
    record Operation(Op op, List<SyntaxNode> operands) implements SyntaxNode {}

    /** Expressions in parentheses, which only IN takes more than one of. */
    record ValueList(List<SyntaxNode> items) implements SyntaxNode {}
}
