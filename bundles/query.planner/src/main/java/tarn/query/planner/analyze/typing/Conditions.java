package tarn.query.planner.analyze.typing;

import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import tarn.api.data.ColumnType;
import tarn.api.plan.FilterNode;
import tarn.api.plan.PlanNode;
import tarn.api.query.Expr;
import tarn.api.query.Op;
import tarn.query.planner.syntax.SqlLiterals;

/** Takes conditions apart and puts them together. */
public final class Conditions {
    private Conditions() {}

    /** The parts that AND joins; none for null. */
    public static List<Expr> conjuncts(@Nullable Expr condition) {
        if (condition instanceof Expr.Call call && call.op() == Op.AND) {
            return call.arguments().stream()
                    .flatMap(part -> conjuncts(part).stream())
                    .toList();
        }
        return condition == null ? List.of() : List.of(condition);
    }

    public static Expr allOf(List<Expr> parts) {
        return switch (parts.size()) {
            case 0 -> SqlLiterals.TRUE;
            case 1 -> parts.get(0);
            default -> new Expr.Call(Op.AND, ColumnType.BOOL, parts);
        };
    }

    public static PlanNode filter(PlanNode input, List<Expr> parts) {
        return parts.isEmpty() ? input : new FilterNode(input, allOf(parts));
    }

    /** The comparison that says the same with its sides swapped. */
    public static Op mirror(Op op) {
        return switch (op) {
            case LESS -> Op.GREATER;
            case LESS_OR_EQUAL -> Op.GREATER_OR_EQUAL;
            case GREATER -> Op.LESS;
            case GREATER_OR_EQUAL -> Op.LESS_OR_EQUAL;
            default -> op;
        };
    }

    /** A condition as {@code a = b}, {@code a < b} or the like, turned so that its sides pass the two tests. */
    public static Optional<Expr.Call> asComparison(Expr condition, Predicate<Expr> left, Predicate<Expr> right) {
        if (!(condition instanceof Expr.Call call) || (call.op() != Op.EQUAL && mirror(call.op()) == call.op())) {
            return Optional.empty();
        }
        Expr first = call.arguments().get(0);
        Expr second = call.arguments().get(1);
        if (left.test(first) && right.test(second)) {
            return Optional.of(call);
        }
        return left.test(second) && right.test(first)
                ? Optional.of(new Expr.Call(mirror(call.op()), ColumnType.BOOL, List.of(second, first)))
                : Optional.empty();
    }
}
