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
    private static final Set<String> TOTAL_FUNCTIONS = names("""
        bitand bitor bitxor btrim cardinality cast_text ceil date_part ends_with epoch floor greatest \
        json_typeof least left length ln log10 ltrim right rtrim sign sqrt starts_with strftime strpos \
        to_char to_timestamp trim trunc""");

    /** Those that fail for a wrong pattern, position or zone, and so for all rows or none if that is a constant. */
    private static final Set<String> TOTAL_IN_FIRST_ARGUMENT = names("""
        from_wall_clock get_bit json_array_length json_extract json_extract_path json_extract_path_text \
        json_value regexp_like shift_left shift_right split_part substr substring to_wall_clock""");

    private FailureAnalysis() {}

    /** The overflow of a float is left out: readings come nowhere near it, and such conditions are worth moving. */
    public static boolean canFail(Expr expr) {
        return Expressions.contains(expr, FailureAnalysis::failsByItself);
    }

    private static Set<String> names(String list) {
        return Set.of(list.split(" "));
    }

    public static boolean anyCanFail(List<Expr> expressions) {
        return expressions.stream().anyMatch(FailureAnalysis::canFail);
    }

    private static boolean failsByItself(Expr expr) {
        if (expr instanceof Expr.FunctionCall call) {
            String name = call.overload().signature().name();
            boolean total = TOTAL_FUNCTIONS.contains(name)
                    || name.startsWith("try_")
                    || (TOTAL_IN_FIRST_ARGUMENT.contains(name)
                            && call.operands().stream().skip(1).allMatch(Expr.Literal.class::isInstance));
            return !total;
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
