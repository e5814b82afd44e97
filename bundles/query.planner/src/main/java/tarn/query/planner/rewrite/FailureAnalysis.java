package tarn.query.planner.rewrite;

import java.util.List;
import java.util.Objects;
import java.util.Set;
import tarn.api.data.ColumnType;
import tarn.api.query.Expr;
import tarn.columns.expression.Expressions;

/**
 * Tells which expressions can raise an error. Those must not move to where they would meet rows that the statement has
 * excluded.
 */
public final class FailureAnalysis {
    /** Built-in functions that have a value for every argument. */
    private static final Set<String> TOTAL_FUNCTIONS = Set.of(
            "ceil",
            "date_part",
            "ends_with",
            "epoch",
            "floor",
            "greatest",
            "least",
            "length",
            "sign",
            "sqrt",
            "starts_with",
            "strftime",
            "strpos",
            "to_char",
            "to_timestamp",
            "trim");

    private FailureAnalysis() {}

    /** The overflow of a float is left out: readings come nowhere near it, and such conditions are worth moving. */
    public static boolean canFail(Expr expr) {
        return Expressions.contains(expr, FailureAnalysis::failsByItself);
    }

    public static boolean anyCanFail(List<Expr> expressions) {
        return expressions.stream().anyMatch(FailureAnalysis::canFail);
    }

    private static boolean failsByItself(Expr expr) {
        if (expr instanceof Expr.FunctionCall call) {
            String name = call.overload().signature().name();
            return !TOTAL_FUNCTIONS.contains(name) && !name.startsWith("try_");
        }
        return expr instanceof Expr.Call call
                && call.type() == ColumnType.INT
                && switch (call.op()) {
                    case ADD, MULTIPLY, NEGATE, ABS, ROUND -> true;
                    case SUBTRACT -> call.arguments().get(0).type() != ColumnType.TIMESTAMP;
                    case DIVIDE ->
                        !(call.arguments().get(1) instanceof Expr.Literal divisor)
                                || Objects.equals(divisor.value(), -1L);
                    default -> false;
                };
    }
}
