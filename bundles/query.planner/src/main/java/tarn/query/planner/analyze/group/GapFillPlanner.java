package tarn.query.planner.analyze.group;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tarn.api.data.ColumnType;
import tarn.api.error.TarnException;
import tarn.api.plan.GapFillNode;
import tarn.api.plan.PlanNode;
import tarn.api.query.Expr;
import tarn.api.query.Op;
import tarn.columns.expression.ConstantFolder;
import tarn.query.planner.analyze.bind.GroupingColumns;
import tarn.query.planner.analyze.bind.TimeBounds;
import tarn.query.planner.syntax.SqlErrors;
import tarn.query.planner.syntax.SqlLiterals;

/** Plans {@code time_bucket_gapfill}. Each end of its range is the call's argument, or else the tightest in WHERE. */
final class GapFillPlanner {
    private static final int MAX_BOUNDS = 32;

    private final GroupingColumns grouping;
    private final Expr.Bucket buckets;
    private final Expr.Ref bucket;
    private final List<Expr.Ref> series;
    private final Expr from;
    private final Expr until;

    /** @param boundsOf finds the bounds that WHERE puts on a time */
    GapFillPlanner(GroupingColumns grouping, Map<Expr, Expr.Ref> keyColumns, Function<Expr, TimeBounds> boundsOf) {
        GroupingColumns.GapFillCall call = grouping.gapFill();
        if (call == null || !keyColumns.containsKey(call.buckets())) {
            throw missingKey();
        }
        this.grouping = grouping;
        this.buckets = call.buckets();
        this.bucket = Objects.requireNonNull(keyColumns.get(buckets));
        this.series = keyColumns.values().stream()
                .filter(column -> !column.equals(bucket))
                .toList();
        TimeBounds where = boundsOf.apply(buckets.time());
        // A period() that finds no row is false, and has no range to fill.
        boolean empty = where.rest().contains(SqlLiterals.FALSE);
        this.from = end(
                call.start(), where.limits(Op.GREATER_OR_EQUAL, Op.EQUAL), where.limits(Op.GREATER), Op.GREATER, empty);
        this.until =
                end(call.finish(), where.limits(Op.LESS), where.limits(Op.LESS_OR_EQUAL, Op.EQUAL), Op.LESS, empty);
    }

    static TarnException missingKey() {
        return SqlErrors.semanticError(
                "time_bucket_gapfill() must be a key of GROUP BY, and locf() and interpolate() need it there."
                        + " Write: select time_bucket_gapfill('1 hour', timestamp) as t, locf(avg(value)) … group by t."
                        + " To cast or format the bucket, do so in an outer query.");
    }

    /** @param justBefore the limits that are one microsecond before the end */
    private static Expr end(@Nullable Expr given, List<Expr> exact, List<Expr> justBefore, Op tighter, boolean empty) {
        if (given != null) {
            return ConstantFolder.fold(given);
        }
        Stream<Expr> moved = justBefore.stream()
                .map(limit -> new Expr.Call(Op.ADD, ColumnType.TIMESTAMP, List.of(limit, SqlLiterals.integer(1))));
        List<Expr> limits =
                Stream.concat(exact.stream(), moved).map(ConstantFolder::fold).toList();
        if (limits.isEmpty() && !empty) {
            throw SqlErrors.semanticError("time_bucket_gapfill() has no " + (tighter == Op.GREATER ? "start" : "end")
                    + " for its range. Bound the time on both sides in WHERE, as in timestamp >= now() - 1 day and timestamp < now(),"
                    + " or give the start and the finish as its last arguments.");
        }
        if (limits.size() > MAX_BOUNDS) {
            throw SqlErrors.semanticError("With time_bucket_gapfill(), WHERE may bound each end of the time "
                    + MAX_BOUNDS + " times at most.");
        }
        return limits.isEmpty() ? SqlLiterals.time(0) : tightest(limits, tighter);
    }

    /** Halving keeps the expression small, since each choice repeats both of its candidates. */
    private static Expr tightest(List<Expr> limits, Op tighter) {
        if (limits.size() == 1) {
            return limits.get(0);
        }
        Expr one = tightest(limits.subList(0, limits.size() / 2), tighter);
        Expr other = tightest(limits.subList(limits.size() / 2, limits.size()), tighter);
        return ConstantFolder.fold(
                new Expr.Call(Op.CASE, ColumnType.TIMESTAMP, List.of(Expr.test(tighter, one, other), one, other)));
    }

    List<Expr> range() {
        return List.of(from, until);
    }

    /** @param values those of the fills, over the groups */
    PlanNode plan(PlanNode groups, List<Expr> values) {
        List<GapFillNode.Fill> fills = new ArrayList<>();
        for (GapFillNode.Fill fill : grouping.fills()) {
            fills.add(new GapFillNode.Fill(fill.method(), values.get(fills.size()), fill.column()));
        }
        return new GapFillNode(groups, series, bucket, buckets, from, until, fills);
    }
}
