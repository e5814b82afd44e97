package tarn.grafana;

import java.time.Instant;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;

/** Writes names and values so that they stay names and values in a statement. */
final class Sql {
    private Sql() {}

    static String name(String name) {
        return '"' + name.replace("\"", "\"\"") + '"';
    }

    static String time(Instant time) {
        return "'" + time + "'";
    }

    static String value(Column column, String text) {
        boolean bare = column.type() == ColumnType.BOOL
                ? text.matches("true|false")
                : !column.type().text() && text.matches("-?\\d+(\\.\\d+)?([eE][+-]?\\d+)?");
        return bare ? text : "'" + text.replace("'", "''") + "'";
    }
}
