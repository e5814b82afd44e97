package tarn.api.plan;

import java.util.List;
import java.util.function.UnaryOperator;
import tarn.api.query.Expr;

/**
 * Adds a row for each bucket in a range that a series lacks, with nulls outside its keys. Then it adds a column for
 * each fill. The result has no order.
 *
 * @param bucket the input's column that holds the start of each row's bucket
 * @param buckets says where buckets start; its time is not read
 * @param from the range's first instant, a constant
 * @param until the first instant after the range, a constant
 */
public record GapFillNode(
        PlanNode input,
        List<Expr.Ref> series,
        Expr.Ref bucket,
        Expr.Bucket buckets,
        Expr from,
        Expr until,
        List<Fill> fills)
        implements PlanNode {
    /** A call of {@code locf} or {@code interpolate}. */
    public record Fill(FillMethod method, Expr value, Expr.Ref column) {}

    /** How a gap gets its value. */
    public enum FillMethod {
        LOCF,
        INTERPOLATE
    }

    @Override
    public List<Expr.Ref> columns() {
        return PlanLists.concat(input.columns(), PlanLists.map(fills, Fill::column));
    }

    @Override
    public List<PlanNode> inputs() {
        return List.of(input);
    }

    @Override
    public GapFillNode withInputs(List<PlanNode> replaced) {
        return new GapFillNode(replaced.get(0), series, bucket, buckets, from, until, fills);
    }

    @Override
    public GapFillNode mapExpressions(UnaryOperator<Expr> change) {
        return new GapFillNode(
                input,
                PlanLists.map(series, key -> (Expr.Ref) change.apply(key)),
                (Expr.Ref) change.apply(bucket),
                buckets,
                change.apply(from),
                change.apply(until),
                PlanLists.map(fills, fill -> new Fill(fill.method, change.apply(fill.value), fill.column)));
    }
}
