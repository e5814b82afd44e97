package tarn.store.rows.sql;

import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Builds the subqueries that use the time index to find when a column's first or last value was recorded. Finding the
 * first or last row that passes the filter may be slow, so a WITH clause does it once per end. Each column's search for
 * a non-null value starts from that row.
 */
final class FirstLastTimeSql {
    private final String table;
    private final String time;
    private final List<String> conditions;
    private final Set<TimeEnd> used = EnumSet.noneOf(TimeEnd.class);

    enum TimeEnd {
        EARLIEST("tarn$earliest", ">=", "NULLS FIRST"),
        LATEST("tarn$latest", "<=", "DESC NULLS LAST");

        private final String cteName;
        private final String inwards;
        private final String order;

        TimeEnd(String cteName, String inwards, String order) {
            this.cteName = cteName;
            this.inwards = inwards;
            this.order = order;
        }
    }

    FirstLastTimeSql(String table, String time, List<String> conditions) {
        this.table = table;
        this.time = time;
        this.conditions = List.copyOf(conditions);
    }

    /** A subquery for the time of the first or last non-null value. The statement must include {@link #withClause}. */
    String timeOf(String value, TimeEnd end) {
        used.add(end);
        return searchSql(
                end, "%s %s (SELECT * FROM %s) AND %s IS NOT NULL".formatted(time, end.inwards, end.cteName, value));
    }

    String withClause() {
        return used.stream()
                .map(end -> end.cteName + " AS MATERIALIZED " + searchSql(end, time + " IS NOT NULL"))
                .collect(Collectors.joining(", ", "WITH ", " "));
    }

    private String searchSql(TimeEnd end, String first) {
        List<String> all = new ArrayList<>(List.of(first));
        all.addAll(conditions);
        return "(SELECT %1$s FROM %2$s WHERE %3$s ORDER BY %1$s %4$s LIMIT 1)"
                .formatted(time, table, SqlExpressionTranslator.join("AND", all), end.order);
    }
}
