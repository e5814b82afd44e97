package tarn.grafana;

import java.time.Instant;
import java.util.regex.Pattern;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;

/** Quotes identifiers and literals, so that text from a request cannot change the structure of a statement. */
final class GrafanaSqlQuoting {
    private static final Pattern NUMBER = Pattern.compile("-?\\d+(\\.\\d+)?([eE][+-]?\\d+)?");

    private GrafanaSqlQuoting() {}

    static String identifier(String name) {
        return quote(name, '"');
    }

    static String timeLiteral(Instant time) {
        return "'" + time + "'";
    }

    static String literal(Column column, String text) {
        boolean bare = column.type() == ColumnType.BOOL
                ? text.matches("true|false")
                : !column.type().text() && isNumber(text);
        return bare ? text : quote(text, '\'');
    }

    private static boolean isNumber(String text) {
        return NUMBER.matcher(text).matches();
    }

    private static String quote(String text, char quote) {
        String mark = String.valueOf(quote);
        return mark + text.replace(mark, mark + mark) + mark;
    }
}
