package tarn.query.planner.rewrite;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import tarn.api.data.ColumnType;
import tarn.api.plan.JoinNode;
import tarn.api.plan.JoinNode.JoinKey;
import tarn.api.query.Expr;
import tarn.api.query.Op;
import tarn.columns.expression.Expressions;

/** Finds the conditions that a join can answer by hashing. */
public final class Equalities {
    private Equalities() {}

    /** The sides of an equality between a value of the left columns and one of the right. Their types may differ. */
    public static Optional<JoinKey> asKey(Expr condition, Set<Expr.Ref> left, Set<Expr.Ref> right) {
        boolean plain = Expressions.isCall(condition, Op.EQUAL);
        List<Expr> sides = plain
                ? condition.operands()
                : equalityOfNotDistinct(condition).map(Expr::operands).orElse(List.of());
        for (int i = 0; i < sides.size(); i++) {
            if (readsOnly(sides.get(i), left, right) && readsOnly(sides.get(1 - i), right, left)) {
                return Optional.of(new JoinKey(sides.get(i), sides.get(1 - i), !plain));
            }
        }
        return Optional.empty();
    }

    /** Whether two values are equal exactly when they are the same key. */
    public static boolean haveKeyTypes(Expr one, Expr other) {
        return one.type() == other.type() || (one.type().text() && other.type().text());
    }

    public static List<Expr> leftsOf(List<JoinKey> keys) {
        return keys.stream().map(JoinKey::left).toList();
    }

    public static List<Expr> rightsOf(List<JoinKey> keys) {
        return keys.stream().map(JoinKey::right).toList();
    }

    /** The join with its equalities as keys. */
    public static JoinNode withKeys(JoinNode join) {
        Set<Expr.Ref> left = Plans.columnSet(join.left());
        Set<Expr.Ref> right = Plans.columnSet(join.right());
        Set<JoinKey> keys = new LinkedHashSet<>(join.keys());
        List<Expr> residual = new ArrayList<>();
        for (Expr condition : Expressions.conjuncts(join.condition())) {
            JoinKey key = asKey(condition, left, right).orElse(null);
            if (key != null && haveKeyTypes(key.left(), key.right())) {
                keys.add(key);
                continue;
            }
            // Equal numbers are equal as floats. The condition stays, for the large integers that only seem so.
            if (key != null && isNumberOrText(key.left()) && isNumberOrText(key.right())) {
                keys.add(new JoinKey(
                        Expressions.convert(key.left(), ColumnType.FLOAT),
                        Expressions.convert(key.right(), ColumnType.FLOAT),
                        key.nullsMatch()));
            }
            residual.add(condition);
        }
        return new JoinNode(
                join.kind(),
                join.left(),
                join.right(),
                List.copyOf(keys),
                Expressions.and(residual),
                join.mark(),
                false);
    }

    private static boolean isNumberOrText(Expr value) {
        return value.type().numeric() || value.type().text();
    }

    private static boolean readsOnly(Expr value, Set<Expr.Ref> side, Set<Expr.Ref> otherSide) {
        return Expressions.reads(value, side) && !Expressions.reads(value, otherSide);
    }

    /**
     * The {@code a = b} in {@code coalesce(a = b, a is null and b is null)}, or in the same with OR.
     */
    public static Optional<Expr> equalityOfNotDistinct(Expr condition) {
        List<Expr> parts = condition.operands();
        if (!(Expressions.isCall(condition, Op.COALESCE) || Expressions.isCall(condition, Op.OR))
                || parts.size() != 2
                || !Expressions.isCall(parts.get(0), Op.EQUAL)) {
            return Optional.empty();
        }
        List<Expr> sides = parts.get(0).operands();
        Set<Expr> nullTests = Set.copyOf(Expressions.map(sides, side -> Expr.test(Op.IS_NULL, side)));
        return nullTests.equals(Set.copyOf(Expressions.conjuncts(parts.get(1))))
                ? Optional.of(parts.get(0))
                : Optional.empty();
    }
}
