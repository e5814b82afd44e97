package tarn.query.engine.series.held;

import java.util.ArrayList;
import java.util.List;
import tarn.api.data.ColumnType;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.plan.HeldValuesNode;
import tarn.api.plan.HeldValuesNode.HeldValue;
import tarn.api.query.Aggregate;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.query.Op;
import tarn.columns.expression.ExpressionEvaluator;
import tarn.columns.expression.Expressions;

/**
 * Takes a {@link HeldValuesNode} apart. Scans group by its series keys and then its buckets, and the node's own keys
 * are computed from those.
 */
final class HeldValuesLayout {
    private static final Expr MICROS_PER_SECOND = new Expr.Literal(ColumnType.FLOAT, 1e6);

    private final HeldValuesNode node;
    private final List<Expr> series = new ArrayList<>();
    private final List<Expr.Bucket> buckets = new ArrayList<>();
    private final List<Expr> resultKeys = new ArrayList<>();
    private final List<HeldSignal> signals;
    private final HoldBounds bounds;

    HeldValuesLayout(HeldValuesNode node) {
        this.node = node;
        signals = node.values().stream().map(HeldSignal::of).distinct().toList();
        bounds = HoldBounds.of(node.time(), node.bounds());
        node.keys().stream().filter(key -> !readsTime(key)).distinct().forEach(series::add);
        for (Expr key : node.keys()) {
            resultKeys.add(readsTime(key) ? overBuckets(key) : column(series.indexOf(key), key.type()));
        }
    }

    Expr time() {
        return node.time();
    }

    List<Expr> series() {
        return series;
    }

    List<Expr.Bucket> buckets() {
        return buckets;
    }

    List<HeldSignal> signals() {
        return signals;
    }

    HoldBounds bounds() {
        return bounds;
    }

    /** The time, then the columns of the arrival if there are any. */
    List<Expr> readingOrder() {
        return Expressions.concat(List.of(node.time()), node.arrival());
    }

    List<Expr> scanKeys() {
        return Expressions.concat(series, buckets);
    }

    Expr isInside() {
        return ReadingFilters.between(node.time(), bounds.first(), bounds.last());
    }

    /** What is read of the rows within the bounds: the node's own aggregates, then the spans. */
    Fragment.Group partials(Aggregate spanCall) {
        return new Fragment.Group(scanKeys(), Expressions.concat(node.aggregates(), List.of(spanCall)));
    }

    /** The node's keys, over a block that starts with the scan's keys. */
    List<Expr> resultKeys() {
        return resultKeys;
    }

    /** The last grouping: the node's own aggregates, then for each signal the sums of its time held and its amount. */
    Fragment.Group totals() {
        List<Aggregate> aggregates = new ArrayList<>(node.aggregates());
        for (HeldSignal signal : signals) {
            aggregates.add(new Aggregate(Aggregate.Kind.SUM, new Expr.Ref("held", ColumnType.INT), null));
            aggregates.add(new Aggregate(
                    Aggregate.Kind.SUM, new Expr.Ref("amount", signal.value().type()), null));
        }
        return new Fragment.Group(resultKeys, aggregates);
    }

    /** The node's columns, over a block of the results of {@link #totals}. */
    List<Expr> results() {
        List<Expr> results = new ArrayList<>();
        int passed = node.keys().size() + node.aggregates().size();
        for (int i = 0; i < passed; i++) {
            results.add(column(i, node.columns().get(i).type()));
        }
        for (HeldValue call : node.values()) {
            HeldSignal signal = HeldSignal.of(call);
            int position = passed + 2 * signals.indexOf(signal);
            Expr amount = column(position + 1, signal.value().type());
            Expr result = switch (call.function()) {
                case TIME_AVG -> divide(amount, column(position, ColumnType.FLOAT));
                case INTEGRAL, DURATION -> divide(amount, MICROS_PER_SECOND);
                case INCREASE -> amount;
            };
            results.add(
                    new Expr.Call(Op.CONVERT, node.columns().get(results.size()).type(), List.of(result)));
        }
        return results;
    }

    private boolean readsTime(Expr expr) {
        return Expressions.reads(expr, ExpressionEvaluator.referencedColumns(node.time()));
    }

    private Expr overBuckets(Expr expr) {
        if (expr instanceof Expr.Bucket bucket && bucket.time().equals(node.time())) {
            if (!buckets.contains(bucket)) {
                buckets.add(bucket);
            }
            return column(series.size() + buckets.indexOf(bucket), ColumnType.TIMESTAMP);
        }
        if (series.contains(expr)) {
            return column(series.indexOf(expr), expr.type());
        }
        if (expr instanceof Expr.Ref) {
            throw new TarnException(ErrorCode.SQL_FAILURE, """
                    Held values are split at the edges of buckets, and a key of GROUP BY reads the time in a way that has \
                    no known edges. Use a bucket in its place, such as time_bucket('1 minute', timestamp), and list the \
                    key's other columns in GROUP BY too.""");
        }
        return Expressions.mapOperands(expr, this::overBuckets);
    }

    private static Expr divide(Expr dividend, Expr divisor) {
        return new Expr.Call(Op.DIVIDE, ColumnType.FLOAT, List.of(dividend, divisor));
    }

    /** A column of a block that is read by position. */
    private static Expr column(int position, ColumnType type) {
        return new Expr.Ref(Integer.toString(position), type);
    }
}
