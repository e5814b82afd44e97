package tarn.query.engine.frozen;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.data.Schema;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.query.Aggregate;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.query.Op;
import tarn.api.query.ViewStates;
import tarn.columns.expression.Expressions;
import tarn.kit.schema.IdentifierRules;

/**
 * The columns in which a state table holds a view's partial groups. A column's name ends with its type, so that values
 * which were frozen before a column widened stay as they were.
 *
 * @param positions those of the group's aggregates among all of the view's
 */
record StateLayout(Fragment.Group group, List<Integer> positions) {
    /** The view's first bucket key, and the state table's time column. */
    static final Column BUCKET = new Column("bucket", ColumnType.TIMESTAMP);

    /** The {@code tsd_name} of the rows that a partial group sums up. */
    static final Column ORIGIN = new Column("origin", ColumnType.TEXT);

    /** The text of a {@link Freeze}; null in a partial group. */
    static final Column RECORD = new Column("freeze_record", ColumnType.TEXT);

    static StateLayout ofAll(Fragment.Group group) {
        return new StateLayout(
                group, IntStream.range(0, group.aggregates().size()).boxed().toList());
    }

    /** Where the keys, and then the states, are written. */
    List<Column> columns() {
        return stems().stream().map(stem -> variant(stem, stem.type())).toList();
    }

    /** How the keys, and then the states, are read from a state table. */
    List<Expr> values(Schema stored, String view) {
        List<Expr> values = new ArrayList<>();
        for (Column stem : stems()) {
            List<Expr> variants = Stream.of(ColumnType.values())
                    .map(type -> variant(stem, type))
                    .distinct()
                    .filter(stored.columns()::contains)
                    .map(column -> Expressions.convert(Expr.column(column), stem.type()))
                    .toList();
            if (variants.isEmpty()) {
                throw new TarnException(
                        ErrorCode.SQL_FAILURE,
                        "The frozen buckets of the view '%s' lack '%s', because a column or a function has changed its type. Leave that aggregate out of the query."
                                .formatted(view, stem.name()));
            }
            values.add(variants.size() == 1 ? variants.get(0) : new Expr.Call(Op.COALESCE, stem.type(), variants));
        }
        return values;
    }

    Expr.Bucket bucket() {
        return (Expr.Bucket) group.keys().get(ViewStates.bucketKey(group));
    }

    /** The identity of the column that the buckets divide; empty if they divide a computed time. */
    String bucketedColumn(Schema table) {
        return bucket().time() instanceof Expr.Ref time ? table.properties().identity(time.name()) : "";
    }

    private List<Column> stems() {
        List<Column> stems = new ArrayList<>();
        ViewStates.keyColumns(group).forEach(key -> stems.add(new Column(key.name(), key.type())));
        stems.set(ViewStates.bucketKey(group), BUCKET);
        for (int i = 0; i < positions.size(); i++) {
            Aggregate aggregate = group.aggregates().get(i);
            String kind = aggregate.overload() == null
                    ? aggregate.kind().name()
                    : aggregate.overload().signature().name();
            String suffix = "_" + kind
                    + (ViewStates.dependsOnType(aggregate)
                            ? "_" + aggregate.argument().type()
                            : "");
            ViewStates.stateColumns(positions.get(i), aggregate)
                    .forEach(state ->
                            stems.add(new Column(IdentifierRules.normalise(state.name() + suffix), state.type())));
        }
        return stems;
    }

    private static Column variant(Column stem, ColumnType type) {
        return stem.equals(BUCKET)
                ? BUCKET
                : new Column(stem.name() + "_" + type.name().toLowerCase(Locale.ROOT), type);
    }
}
