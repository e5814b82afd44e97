package tarn.query.engine.join;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import tarn.api.data.ColumnType;
import tarn.api.query.Expr;
import tarn.api.query.Op;
import tarn.columns.expression.ExpressionEvaluator;
import tarn.columns.expression.Expressions;
import tarn.columns.expression.VectorComparisons;

/**
 * A comparison of a value of a join's left side with one of its right side. Both are text, both are floats, or both are
 * held as longs.
 *
 * @param exact false if it may also be true where the condition that it stands for is not
 */
record JoinComparison(Expr left, Op op, Expr right, boolean exact) {
    /** The comparison that a condition is. It is null for the same rows as the condition. */
    static Optional<JoinComparison> of(Expr condition, List<Expr.Ref> leftColumns, List<Expr.Ref> rightColumns) {
        if (!(condition instanceof Expr.Call call)) {
            return Optional.empty();
        }
        boolean negated = call.op() == Op.NOT;
        if (!((negated ? call.arguments().get(0) : call) instanceof Expr.Call comparison)
                || VectorComparisons.outcomeMask(comparison.op()) == 0) {
            return Optional.empty();
        }
        Op op = negated ? Expressions.opposite(comparison.op()) : comparison.op();
        Expr first = comparison.arguments().get(0);
        Expr second = comparison.arguments().get(1);
        if (readsOnly(first, leftColumns) && readsOnly(second, rightColumns)) {
            return Optional.of(inOneType(first, op, second));
        }
        if (readsOnly(second, leftColumns) && readsOnly(first, rightColumns)) {
            return Optional.of(inOneType(second, VectorComparisons.mirror(op), first));
        }
        return Optional.empty();
    }

    /** The bound of a range that may be open, as in {@code t < stop or stop is null}. */
    static Optional<JoinComparison> ofOpenBound(
            Expr condition, List<Expr.Ref> leftColumns, List<Expr.Ref> rightColumns) {
        if (!(condition instanceof Expr.Call call
                && call.op() == Op.OR
                && call.arguments().size() == 2)) {
            return Optional.empty();
        }
        return call.arguments().stream()
                .flatMap(part -> of(part, leftColumns, rightColumns).stream())
                .filter(JoinComparison::isRangeBound)
                .flatMap(bound -> bound.openWhereNull(call.arguments()).stream())
                .findFirst();
    }

    /** An open end lies beyond all values. So does a null on the other side, which only an open end lets pass. */
    private Optional<JoinComparison> openWhereNull(List<Expr> alternatives) {
        boolean leftIsOpen = alternatives.contains(Expr.test(Op.IS_NULL, left));
        if (!leftIsOpen && !alternatives.contains(Expr.test(Op.IS_NULL, right))) {
            return Optional.empty();
        }
        boolean greatest = leftIsOpen == leftIsGreater();
        Op inclusive = leftIsGreater() ? Op.GREATER_OR_EQUAL : Op.LESS_OR_EQUAL;
        return Optional.of(new JoinComparison(orExtreme(left, greatest), inclusive, orExtreme(right, greatest), false));
    }

    private static Expr orExtreme(Expr value, boolean greatest) {
        Object extreme = value.type() == ColumnType.FLOAT
                ? (Object) (greatest ? Double.MAX_VALUE : -Double.MAX_VALUE)
                : (Object) (greatest ? Long.MAX_VALUE : Long.MIN_VALUE);
        return new Expr.Call(Op.COALESCE, value.type(), List.of(value, new Expr.Literal(value.type(), extreme)));
    }

    /** Unlike values are compared as floats. Those that differ may then be equal, but never change their order. */
    private static JoinComparison inOneType(Expr left, Op op, Expr right) {
        if (left.type().text() == right.type().text()
                && (left.type() == ColumnType.FLOAT) == (right.type() == ColumnType.FLOAT)) {
            return new JoinComparison(left, op, right, true);
        }
        Op inclusive = op == Op.LESS ? Op.LESS_OR_EQUAL : op == Op.GREATER ? Op.GREATER_OR_EQUAL : op;
        return new JoinComparison(
                Expressions.convert(left, ColumnType.FLOAT),
                inclusive,
                Expressions.convert(right, ColumnType.FLOAT),
                false);
    }

    /** Whether an expression reads some of these columns and no others. */
    static boolean readsOnly(Expr value, List<Expr.Ref> columns) {
        Set<Expr.Ref> read = ExpressionEvaluator.referencedColumns(value);
        return !read.isEmpty() && columns.containsAll(read);
    }

    /** Whether an {@link IntervalIndex} can search by it. */
    boolean isRangeBound() {
        return VectorComparisons.isOrdering(op) && !left.type().text() && left.type() != ColumnType.BOOL;
    }

    boolean callsFunction() {
        return Expressions.contains(Expr.test(op, left, right), Expr.FunctionCall.class::isInstance);
    }

    boolean leftIsGreater() {
        return op == Op.GREATER || op == Op.GREATER_OR_EQUAL;
    }

    boolean isStrict() {
        return op == Op.LESS || op == Op.GREATER;
    }
}
