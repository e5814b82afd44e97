package tarn.msgclient;

import java.time.ZoneOffset;
import java.util.Objects;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tarn.api.data.ColumnType;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.load.Mapping;
import tarn.columns.time.Timestamps;
import tarn.kit.Bring;
import tarn.kit.Names;
import tarn.kit.TypeNames;
import tarn.kit.Words;

/** What inline mappings and mapping policies spell alike: names, types, sources and defaults. */
final class Rules {
    private static final Pattern BRING = Pattern.compile("(?is)\\s*bring(?=[\\s\\[])(.*)");

    private Rules() {}

    /** The expression in {@code bring …}; empty for any other text. */
    static Optional<String> brought(String text) {
        Matcher bring = BRING.matcher(text);
        return bring.matches() ? Optional.of(checked(bring.group(1).strip())) : Optional.empty();
    }

    static String checked(String expression) {
        Bring.parse(expression);
        return expression;
    }

    /** The path to one key, whatever it holds. */
    static String pathTo(String key) {
        return checked("[" + Words.quote(key) + "]");
    }

    /** The expression for a database's or a table's name, which is brought or else fixed. Empty stays empty. */
    static String name(String text, UnaryOperator<String> check) {
        return text.isEmpty() ? "" : brought(text).orElseGet(() -> Words.quote(check.apply(text)));
    }

    static String column(String name) {
        String column = Names.column(name);
        if (column.isEmpty()) {
            throw refusal("A column has no name.");
        }
        return column;
    }

    static ColumnType type(String column, String name) {
        return TypeNames.find(name)
                .orElseThrow(() -> refusal("Column '" + column + "' has the unknown type '" + name
                        + "'. Use str, int, float, bool or timestamp."));
    }

    /** A fixed value or {@code now()}, refused here if it would make every row bad. */
    static Mapping.Fallback fallback(String column, @Nullable ColumnType type, @Nullable Object value) {
        String text = Objects.toString(value, "");
        boolean now = text.equalsIgnoreCase("now()") || (type == ColumnType.TIMESTAMP && text.equalsIgnoreCase("now"));
        if (type != null
                && !text.isEmpty()
                && !(now ? type == ColumnType.TIMESTAMP || type.text() : fits(type, text))) {
            throw refusal("Column '" + column + "' has the type " + type.sqlName() + ", which '" + text
                    + "' is not. To take the value from the message, write: bring [key]");
        }
        return now ? new Mapping.Now() : new Mapping.Constant(value);
    }

    private static boolean fits(ColumnType type, String text) {
        return switch (type) {
            case BOOL -> text.matches("(?i)true|false|0|1");
            case INT -> text.matches("[-+]?\\d+(\\.0*)?");
            case FLOAT -> text.matches("[-+]?(\\d+\\.?\\d*|\\.\\d+)([eE][-+]?\\d+)?");
            case TIMESTAMP -> new Timestamps(ZoneOffset.UTC).parseOrEpoch(text) != Timestamps.INVALID;
            case NUMERIC_TEXT, TEXT -> true;
        };
    }

    static TarnException refusal(String why) {
        return new TarnException(ErrorCode.BAD_MSG_CLIENT, why);
    }
}
