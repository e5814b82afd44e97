package tarn.columns.expression;

import java.util.ArrayList;
import java.util.List;
import tarn.api.query.Expr;
import tarn.api.query.Op;

/** Puts expressions in the form that stores prune by: constants folded and on the right, and AND and OR flat. */
public final class ExpressionSimplifier {
    private ExpressionSimplifier() {}

    public static Expr simplify(Expr expr) {
        return expr.operands().isEmpty()
                ? expr
                : simplifyTop(Expressions.mapOperands(expr, ExpressionSimplifier::simplify));
    }

    /** For an expression whose operands are simple already. */
    public static Expr simplifyTop(Expr expr) {
        List<Expr> operands = expr.operands();
        if (operands.stream().allMatch(Expr.Literal.class::isInstance)) {
            return ConstantFolder.fold(expr);
        }
        if (Expressions.isCall(expr, Op.AND) || Expressions.isCall(expr, Op.OR)) {
            return flatten((Expr.Call) expr);
        }
        if (Expressions.isCall(expr, Op.NOT) && Expressions.isCall(operands.get(0), Op.NOT)) {
            return operands.get(0).operands().get(0);
        }
        return Expressions.isComparison(expr) && operands.get(0) instanceof Expr.Literal
                ? Expressions.mirror(expr)
                : expr;
    }

    private static Expr flatten(Expr.Call call) {
        Expr decisive = call.op() == Op.AND ? Expressions.FALSE : Expressions.TRUE;
        Expr neutral = call.op() == Op.AND ? Expressions.TRUE : Expressions.FALSE;
        List<Expr> parts = new ArrayList<>();
        for (Expr operand : call.arguments()) {
            if (operand.equals(decisive)) {
                return decisive;
            }
            if (Expressions.isCall(operand, call.op())) {
                parts.addAll(operand.operands());
            } else if (!operand.equals(neutral)) {
                parts.add(operand);
            }
        }
        return parts.size() == 1 ? parts.get(0) : call.withOperands(parts);
    }
}
