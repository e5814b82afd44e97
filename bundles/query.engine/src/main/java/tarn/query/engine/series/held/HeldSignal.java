package tarn.query.engine.series.held;

import org.jspecify.annotations.Nullable;
import tarn.api.data.ColumnType;
import tarn.api.plan.HeldValuesNode.HeldFunction;
import tarn.api.plan.HeldValuesNode.HeldValue;
import tarn.api.query.Expr;
import tarn.api.query.Op;
import tarn.columns.expression.Expressions;

/**
 * The readings that held values are computed from. Calls such as {@code time_avg(x)} and {@code integral(x)} share one.
 *
 * @param value a float, or for a counter also an integer
 * @param input what spans are made from: the value, or a counter's text, whose digits must be checked
 * @param counter whether its amount is the sum of its rises. Otherwise it is the sum of values times microseconds.
 * @param failedPoll as in {@link HeldValue}. A counter has none, since it goes on counting while it cannot be read.
 */
record HeldSignal(
        Expr value,
        Expr input,
        boolean counter,
        long maxHold,
        @Nullable Expr failedPoll) {
    static HeldSignal of(HeldValue call) {
        boolean counter = call.function() == HeldFunction.INCREASE;
        Expr argument = call.argument();
        ColumnType type = counter && argument.type() == ColumnType.INT ? ColumnType.INT : ColumnType.FLOAT;
        Expr value = Expressions.convert(argument, type);
        return new HeldSignal(
                value,
                counter && argument.type().text() ? argument : value,
                counter,
                call.maxHoldMicros(),
                counter ? null : call.failedPoll());
    }

    /** True in the rows that are not skipped. */
    Expr isReading() {
        return failedPoll == null ? isPresent(value) : Expr.test(Op.OR, isPresent(value), failedPoll);
    }

    /** Asks about columns where that is the same, because stores know from their summaries which columns have nulls. */
    private static Expr isPresent(Expr expr) {
        if (expr instanceof Expr.Literal literal) {
            return new Expr.Literal(ColumnType.BOOL, literal.value() != null);
        }
        return expr instanceof Expr.Call call && isNullOnlyForNulls(call)
                ? ReadingFilters.allOf(
                        call.arguments().stream().map(HeldSignal::isPresent).toList())
                : Expressions.isNotNull(expr);
    }

    private static boolean isNullOnlyForNulls(Expr.Call call) {
        boolean text = call.arguments().get(0).type().text();
        return switch (call.op()) {
            case EQUAL, NOT_EQUAL, LESS, LESS_OR_EQUAL, GREATER, GREATER_OR_EQUAL ->
                text == call.arguments().get(1).type().text();
            case CONVERT -> !text && call.type() == ColumnType.FLOAT;
            case NOT, NEGATE, ABS -> !text;
            default -> false;
        };
    }
}
