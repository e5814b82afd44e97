package tarn.columns.expression;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import tarn.api.data.ColumnType;
import tarn.api.query.Expr;
import tarn.api.query.Op;

/** Takes expressions apart and puts them together. */
public final class Expressions {
    public static final Expr TRUE = new Expr.Literal(ColumnType.BOOL, true);
    public static final Expr FALSE = new Expr.Literal(ColumnType.BOOL, false);

    private Expressions() {}

    /** The parts of a condition that must all be true, in their order. Null has none. */
    public static List<Expr> conjuncts(@Nullable Expr condition) {
        List<Expr> parts = new ArrayList<>();
        if (condition != null && isCall(condition, Op.AND)) {
            condition.operands().forEach(operand -> parts.addAll(conjuncts(operand)));
        } else if (condition != null && !condition.equals(TRUE)) {
            parts.add(condition);
        }
        return parts;
    }

    /** Null if there are no conditions. */
    public static @Nullable Expr and(List<Expr> conditions) {
        List<Expr> distinct = List.copyOf(new LinkedHashSet<>(conditions));
        return switch (distinct.size()) {
            case 0 -> null;
            case 1 -> distinct.get(0);
            default -> new Expr.Call(Op.AND, ColumnType.BOOL, distinct);
        };
    }

    /** The value where all the conditions are true, and the other one elsewhere. */
    public static Expr when(List<Expr> conditions, Expr value, Expr otherwise) {
        Expr condition = and(conditions);
        return condition == null ? value : new Expr.Call(Op.CASE, value.type(), List.of(condition, value, otherwise));
    }

    public static Expr nullUnless(List<Expr> conditions, Expr value) {
        return when(conditions, value, new Expr.Literal(value.type(), null));
    }

    /** A value as another type, and null where it has no such value. */
    public static Expr convert(Expr value, ColumnType type) {
        return value.type() == type ? value : new Expr.Call(Op.CONVERT, type, List.of(value));
    }

    public static Expr isNotNull(Expr value) {
        return Expr.test(Op.NOT, Expr.test(Op.IS_NULL, value));
    }

    public static boolean isCall(Expr expr, Op op) {
        return expr instanceof Expr.Call call && call.op() == op;
    }

    public static boolean isCall(Expr expr, String function) {
        return expr instanceof Expr.FunctionCall call
                && call.overload().signature().name().equals(function);
    }

    public static boolean isComparison(Expr expr) {
        return expr instanceof Expr.Call call && VectorComparisons.outcomeMask(call.op()) != 0;
    }

    /** The same comparison with its sides exchanged. */
    public static Expr.Call mirror(Expr comparison) {
        Op mirrored = VectorComparisons.mirror(((Expr.Call) comparison).op());
        List<Expr> sides = comparison.operands();
        return new Expr.Call(mirrored, ColumnType.BOOL, List.of(sides.get(1), sides.get(0)));
    }

    /** The comparison that is true where the given one is false. */
    public static Op opposite(Op comparison) {
        return switch (comparison) {
            case GREATER_OR_EQUAL -> Op.LESS;
            case GREATER -> Op.LESS_OR_EQUAL;
            case LESS_OR_EQUAL -> Op.GREATER;
            case LESS -> Op.GREATER_OR_EQUAL;
            case EQUAL -> Op.NOT_EQUAL;
            case NOT_EQUAL -> Op.EQUAL;
            default -> throw new IllegalArgumentException(comparison + " is no comparison");
        };
    }

    /** Whether an expression or any part of it passes a test. */
    public static boolean contains(Expr expr, Predicate<Expr> test) {
        if (test.test(expr)) {
            return true;
        }
        for (Expr operand : expr.operands()) {
            if (contains(operand, test)) {
                return true;
            }
        }
        return false;
    }

    public static boolean reads(Expr expr, Set<Expr.Ref> columns) {
        return contains(expr, part -> part instanceof Expr.Ref column && columns.contains(column));
    }

    public static boolean anyReads(List<Expr> expressions, Set<Expr.Ref> columns) {
        return expressions.stream().anyMatch(expr -> reads(expr, columns));
    }

    public static Set<Expr.Ref> columnsOf(List<? extends Expr> expressions) {
        Set<Expr.Ref> columns = new LinkedHashSet<>();
        expressions.forEach(expr -> columns.addAll(ExpressionEvaluator.referencedColumns(expr)));
        return columns;
    }

    /** Whether it reads those columns only within the keys, and so has one value for all rows with equal keys. */
    public static boolean isFunctionOf(Expr expr, List<? extends Expr> keys, Set<Expr.Ref> columns) {
        if (keys.contains(expr)) {
            return true;
        }
        for (Expr operand : expr.operands()) {
            if (!isFunctionOf(operand, keys, columns)) {
                return false;
            }
        }
        return !(expr instanceof Expr.Ref column && columns.contains(column));
    }

    /** The same computation on changed operands; the same object if none changes. */
    public static Expr mapOperands(Expr expr, UnaryOperator<Expr> change) {
        List<Expr> operands = new ArrayList<>(expr.operands().size());
        boolean changed = false;
        for (Expr operand : expr.operands()) {
            Expr result = change.apply(operand);
            changed |= !result.equals(operand);
            operands.add(result);
        }
        return changed ? expr.withOperands(operands) : expr;
    }

    /** An expression with another part wherever it has this one. */
    public static Expr replace(Expr expr, Expr part, Expr replacement) {
        return expr.equals(part) ? replacement : mapOperands(expr, operand -> replace(operand, part, replacement));
    }

    public static List<Expr> map(List<? extends Expr> expressions, UnaryOperator<Expr> change) {
        List<Expr> changed = new ArrayList<>(expressions.size());
        expressions.forEach(expr -> changed.add(change.apply(expr)));
        return changed;
    }

    public static <T> List<T> concat(List<? extends T> first, List<? extends T> second) {
        List<T> both = new ArrayList<>(first);
        both.addAll(second);
        return both;
    }
}
