package tarn.query.engine.join;

import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tarn.api.data.ColumnType;
import tarn.api.query.Expr;
import tarn.api.query.Op;
import tarn.columns.expression.ExpressionEvaluator;

/** Takes conditions apart and puts them together. */
public final class Conditions {
    public static final Expr TRUE = new Expr.Literal(ColumnType.BOOL, true);

    private Conditions() {}

    /** The parts that must all be true. Null has none. */
    public static List<Expr> conjuncts(@Nullable Expr condition) {
        if (condition instanceof Expr.Call call && call.op() == Op.AND) {
            return call.arguments().stream()
                    .flatMap(part -> conjuncts(part).stream())
                    .toList();
        }
        return condition == null || condition.equals(TRUE) ? List.of() : List.of(condition);
    }

    /** The AND of some conditions; null if there are none. */
    public static @Nullable Expr allOf(List<Expr> conditions) {
        return conditions.isEmpty() ? null : combine(Op.AND, conditions);
    }

    /** The AND or the OR of at least one condition. */
    static Expr combine(Op op, List<Expr> conditions) {
        return conditions.size() == 1 ? conditions.get(0) : new Expr.Call(op, ColumnType.BOOL, conditions);
    }

    /** The comparison that holds if the operands change places. */
    public static Op mirror(Op comparison) {
        return switch (comparison) {
            case LESS -> Op.GREATER;
            case LESS_OR_EQUAL -> Op.GREATER_OR_EQUAL;
            case GREATER -> Op.LESS;
            case GREATER_OR_EQUAL -> Op.LESS_OR_EQUAL;
            default -> comparison;
        };
    }

    /** The comparison that is true where this one is false. */
    static Op negate(Op comparison) {
        return switch (comparison) {
            case EQUAL -> Op.NOT_EQUAL;
            case NOT_EQUAL -> Op.EQUAL;
            case LESS -> Op.GREATER_OR_EQUAL;
            case LESS_OR_EQUAL -> Op.GREATER;
            case GREATER -> Op.LESS_OR_EQUAL;
            default -> Op.LESS;
        };
    }

    /** Whether an expression reads some of these columns and no others. */
    static boolean readsOnly(Expr value, List<Expr.Ref> columns) {
        Set<Expr.Ref> read = ExpressionEvaluator.referencedColumns(value);
        return !read.isEmpty() && columns.containsAll(read);
    }
}
