package tarn.query.engine.view;

import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.query.MaterializedView;

/**
 * The options of AnyLog's {@code set aggregations}, which a materialized view serves.
 *
 * @param intervals how many of the latest buckets are shown
 * @param named whether it has a {@code target_table}, and so keeps all its buckets
 */
public record Aggregation(String timeColumn, String valueColumn, long seconds, long intervals, boolean named) {
    /** The view's columns, named as in AnyLog's tables of aggregates. */
    private static final List<Column> COLUMNS = List.of(
            new Column("timestamp", ColumnType.TIMESTAMP),
            new Column("min_val", ColumnType.FLOAT),
            new Column("max_val", ColumnType.FLOAT),
            new Column("avg_val", ColumnType.FLOAT),
            new Column("events", ColumnType.INT));

    /** Empty for a view that SQL made. */
    public static Optional<Aggregation> of(MaterializedView view) {
        String[] words = view.aggregation().split(" ", -1);
        return view.aggregation().matches("\\S+ \\S+ \\d{1,9} \\d{1,9} \\S+")
                ? Optional.of(new Aggregation(
                        words[0],
                        words[1],
                        Long.parseLong(words[2]),
                        Long.parseLong(words[3]),
                        Boolean.parseBoolean(words[4])))
                : Optional.empty();
    }

    /** How long a view's frozen buckets are kept; empty for ever. AnyLog keeps only the intervals that it shows. */
    static String retentionOfStates(MaterializedView view) {
        return of(view).filter(options -> !options.named && view.retention().isEmpty())
                .map(options -> options.seconds * (options.intervals + 1) + " seconds")
                .orElse(view.retention());
    }

    /** The view, without an id. Its table need not exist yet. */
    public MaterializedView toView(String dbms, String table, String name) {
        String query = ("select time_bucket('%1$d seconds', \"%2$s\"), min(\"%3$s\"), max(\"%3$s\"), avg(\"%3$s\"),"
                        + " count(\"%3$s\") from \"%4$s\" group by 1")
                .formatted(seconds, timeColumn, valueColumn, table);
        return new MaterializedView(
                dbms,
                name,
                "",
                table,
                List.of(new Column(timeColumn, ColumnType.TIMESTAMP), new Column(valueColumn, ColumnType.FLOAT)),
                COLUMNS,
                query,
                ZoneId.systemDefault(),
                "",
                0,
                String.join(
                        " ",
                        timeColumn,
                        valueColumn,
                        Long.toString(seconds),
                        Long.toString(intervals),
                        Boolean.toString(named)));
    }
}
