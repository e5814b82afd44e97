package tarn.query.engine.differential;

import java.util.List;
import java.util.stream.Collectors;

/** The text of an expression, and its type. */
record SqlValue(String sql, SampleType type) {
    static String list(List<SqlValue> values) {
        return values.stream().map(SqlValue::sql).collect(Collectors.joining(", "));
    }
}
