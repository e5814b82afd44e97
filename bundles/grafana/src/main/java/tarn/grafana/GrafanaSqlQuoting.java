package tarn.grafana;

import java.time.Instant;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;

/** Writes names and values so that they stay names and values in a statement. */
final class GrafanaSqlQuoting {
    private GrafanaSqlQuoting() {}

    static String identifier(String name) {
        return '"' + name.replace("\"", "\"\"") + '"';
    }

    static String timeLiteral(Instant time) {
        return "'" + time + "'";
    }

    static String literal(Column column, String text) {
        boolean bare = column.type() == ColumnType.BOOL
                ? text.matches("true|false")
                : !column.type().text() && text.matches("-?\\d+(\\.\\d+)?([eE][+-]?\\d+)?");
        return bare ? text : "'" + text.replace("'", "''") + "'";
    }
}
