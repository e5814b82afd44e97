package tarn.query.engine.series.held;

import java.util.List;
import tarn.api.data.ColumnType;
import tarn.api.query.Expr;
import tarn.api.query.Op;
import tarn.columns.expression.ConstantFolder;
import tarn.columns.expression.Expressions;

/**
 * The time bounds of WHERE. Whether a bound includes its instant matters to rows only: {@code BETWEEN} two full hours
 * clips a stretch to whole hours.
 *
 * @param from where stretches are clipped
 * @param first the earliest time of a row within the bounds
 * @param last the latest
 */
record HoldBounds(long from, long until, long first, long last) {
    private static final long MIN = Long.MIN_VALUE;
    private static final long MAX = Long.MAX_VALUE;

    static HoldBounds of(Expr time, List<Expr> conditions) {
        HoldBounds bounds = new HoldBounds(MIN, MAX, MIN, MAX);
        for (Expr condition : conditions) {
            HoldBounds other = of(time, condition);
            bounds = new HoldBounds(
                    Math.max(bounds.from, other.from),
                    Math.min(bounds.until, other.until),
                    Math.max(bounds.first, other.first),
                    Math.min(bounds.last, other.last));
        }
        return bounds;
    }

    private static HoldBounds of(Expr time, Expr condition) {
        if (condition instanceof Expr.Call call && call.op() == Op.AND) {
            return of(time, call.arguments());
        }
        if (!(condition instanceof Expr.Call call)) {
            // The optimizer has folded a comparison with null, or one of a constant time.
            return Boolean.TRUE.equals(ConstantFolder.valueOf(condition)) ? of(time, List.of()) : none();
        }
        Expr.Call comparison = call.arguments().get(0).equals(time) ? call : Expressions.mirror(call);
        Expr constant = new Expr.Call(
                Op.CONVERT, ColumnType.TIMESTAMP, List.of(comparison.arguments().get(1)));
        if (!(ConstantFolder.valueOf(constant) instanceof Long at)) {
            return none();
        }
        return switch (comparison.op()) {
            case EQUAL -> new HoldBounds(at, at, at, at);
            case LESS -> new HoldBounds(MIN, at, MIN, at - 1);
            case LESS_OR_EQUAL -> new HoldBounds(MIN, at, MIN, at);
            case GREATER -> new HoldBounds(at, MAX, at + 1, MAX);
            case GREATER_OR_EQUAL -> new HoldBounds(at, MAX, at, MAX);
            default -> throw new IllegalArgumentException("Not a bound of the time: " + condition);
        };
    }

    private static HoldBounds none() {
        return new HoldBounds(0, 0, 0, -1);
    }

    boolean contains(long time) {
        return time >= first && time <= last;
    }

    boolean isEmpty() {
        return first > last;
    }
}
