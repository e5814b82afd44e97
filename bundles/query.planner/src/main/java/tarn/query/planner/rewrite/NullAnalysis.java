package tarn.query.planner.rewrite;

import java.util.List;
import java.util.Set;
import tarn.api.query.Expr;
import tarn.api.query.Op;
import tarn.columns.expression.Expressions;

/** Tells what an expression comes to in a row where some columns are all null, as an outer join makes them. */
public final class NullAnalysis {
    private NullAnalysis() {}

    /** Whether the condition cannot be true in such a row. */
    public static boolean rejects(Expr condition, Set<Expr.Ref> nulls) {
        boolean and = Expressions.isCall(condition, Op.AND);
        if (and || Expressions.isCall(condition, Op.OR)) {
            for (Expr operand : condition.operands()) {
                if (rejects(operand, nulls) == and) {
                    return and;
                }
            }
            return !and;
        }
        if (Expressions.isCall(condition, Op.NOT)
                && Expressions.isCall(condition.operands().get(0), Op.IS_NULL)) {
            return isNull(condition.operands().get(0).operands().get(0), nulls);
        }
        return isNull(condition, nulls);
    }

    public static boolean anyRejects(List<Expr> conditions, Set<Expr.Ref> nulls) {
        return conditions.stream().anyMatch(condition -> rejects(condition, nulls));
    }

    /** Whether the value is certainly null in such a row. */
    public static boolean isNull(Expr value, Set<Expr.Ref> nulls) {
        if (value instanceof Expr.Ref column) {
            return nulls.contains(column);
        }
        if (value instanceof Expr.Literal literal) {
            return literal.value() == null;
        }
        List<Expr> operands = value.operands();
        if (!(value instanceof Expr.Call call)) {
            return value instanceof Expr.Bucket && isNull(operands.get(0), nulls);
        }
        return switch (call.op()) {
            case IS_NULL -> false;
            case AND, OR, COALESCE -> countNull(operands, nulls) == operands.size();
            case IN -> isNull(operands.get(0), nulls);
            case CASE -> isNullInEveryBranch(operands, nulls);
            default -> countNull(operands, nulls) > 0;
        };
    }

    private static int countNull(List<Expr> values, Set<Expr.Ref> nulls) {
        int count = 0;
        for (Expr value : values) {
            count += isNull(value, nulls) ? 1 : 0;
        }
        return count;
    }

    private static boolean isNullInEveryBranch(List<Expr> operands, Set<Expr.Ref> nulls) {
        for (int i = 0; i + 1 < operands.size(); i += 2) {
            if (!rejects(operands.get(i), nulls) && !isNull(operands.get(i + 1), nulls)) {
                return false;
            }
        }
        return operands.size() % 2 == 0 || isNull(operands.get(operands.size() - 1), nulls);
    }
}
