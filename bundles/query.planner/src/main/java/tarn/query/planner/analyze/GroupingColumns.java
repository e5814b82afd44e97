package tarn.query.planner.analyze;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import tarn.api.data.ColumnType;
import tarn.api.query.Aggregate;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.query.planner.syntax.SqlErrors;

/** The group keys and aggregates of a query. After the merge they are its columns: the keys, then the aggregates. */
final class GroupingColumns {
    static final Map<String, Aggregate.Kind> AGGREGATE_FUNCTIONS = Map.of(
            "count", Aggregate.Kind.COUNT,
            "min", Aggregate.Kind.MIN,
            "max", Aggregate.Kind.MAX,
            "sum", Aggregate.Kind.SUM,
            "avg", Aggregate.Kind.AVG,
            "stddev", Aggregate.Kind.STDDEV,
            "first", Aggregate.Kind.FIRST,
            "last", Aggregate.Kind.LAST);

    private final List<Expr> keys;
    private final Map<Aggregate, Expr> aggregateColumns = new LinkedHashMap<>();

    GroupingColumns(List<Expr> keys) {
        this.keys = keys.stream().distinct().toList();
    }

    private static Expr columnAt(int position, ColumnType type) {
        return new Expr.Ref("#" + position, type);
    }

    List<Expr> keys() {
        return keys;
    }

    boolean hasAggregates() {
        return !aggregateColumns.isEmpty();
    }

    Fragment.Group shape() {
        return new Fragment.Group(keys, List.copyOf(aggregateColumns.keySet()));
    }

    /** Returns the merged column that holds an aggregate. An aggregate that is written twice is computed once. */
    Expr addAggregate(Aggregate aggregate) {
        return aggregateColumns.computeIfAbsent(
                aggregate, added -> columnAt(keys.size() + aggregateColumns.size(), added.resultType()));
    }

    /** Rewrites an expression to read the merged columns in place of the table's. */
    Expr rewriteOverMergedRows(Expr value) {
        int key = keys.indexOf(value);
        if (key >= 0) {
            return columnAt(key, value.type());
        }
        if (value instanceof Expr.Call call) {
            return new Expr.Call(
                    call.op(), call.type(), TypeCoercion.map(call.arguments(), this::rewriteOverMergedRows));
        }
        if (value instanceof Expr.Bucket bucket) {
            return new Expr.Bucket(rewriteOverMergedRows(bucket.time()), bucket.unit(), bucket.count(), bucket.zone());
        }
        if (value instanceof Expr.Ref column && !aggregateColumns.containsValue(column)) {
            throw SqlErrors.semanticError(
                    "Column '%s' has many values in a group. Add it to GROUP BY, or use an aggregate such as max(%1$s) or last(%1$s)."
                            .formatted(column.name()));
        }
        return value;
    }
}
