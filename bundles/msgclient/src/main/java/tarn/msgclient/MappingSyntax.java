package tarn.msgclient;

import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tarn.api.data.ColumnType;
import tarn.api.decode.InputOptions;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.load.RowMapping;
import tarn.columns.time.Timestamps;
import tarn.kit.command.CommandTokenizer;
import tarn.kit.json.BringExpression;
import tarn.kit.schema.ColumnTypeNames;
import tarn.kit.schema.IdentifierRules;

/** Parses what inline mappings and mapping policies have in common: names, types, expressions and defaults. */
final class MappingSyntax {
    private static final Pattern BRING = Pattern.compile("(?is)\\s*bring(?=[\\s\\[])(.*)");

    private static final Pattern PATH = Pattern.compile("\\[[\\p{L}_][^\\[\\]]*+](\\[[^\\[\\]]++])*+");

    /** The options of the input formats that a policy or a topic can give. */
    static final List<String> INPUT_OPTIONS = List.of(
            "separator",
            "decimal",
            "precision",
            InputOptions.TIME_FORMAT,
            InputOptions.TIMEZONE,
            InputOptions.ENCODING);

    private MappingSyntax() {}

    /**
     * The expression in {@code bring …}, or text that calls a function such as {@code topic(1)}; empty for any other.
     */
    static Optional<String> parseBring(String text) {
        Matcher bring = BRING.matcher(text);
        if (bring.matches()) {
            return Optional.of(validateExpression(bring.group(1).strip()));
        }
        return BringExpression.callsFunction(text) ? Optional.of(validateExpression(text.strip())) : Optional.empty();
    }

    /** Whether text is written like {@code [a][0]}. */
    static boolean looksLikePath(String text) {
        return PATH.matcher(text.strip()).matches();
    }

    /** The input options that have a value. */
    static Map<String, String> inputOptions(UnaryOperator<String> valueOf) {
        return INPUT_OPTIONS.stream()
                .filter(option -> !valueOf.apply(option).isEmpty())
                .collect(Collectors.toMap(option -> option, valueOf));
    }

    static String validateExpression(String expression) {
        BringExpression.parse(expression);
        return expression;
    }

    /** The expression that selects one key, whatever characters it holds. */
    static String pathTo(String key) {
        return validateExpression("[" + CommandTokenizer.quote(key) + "]");
    }

    /**
     * The expression for a database's or table's name, given as an expression or as a constant. Empty stays empty.
     */
    static String nameExpression(String text, UnaryOperator<String> check) {
        if (text.isEmpty() || looksLikePath(text)) {
            return text;
        }
        return parseBring(text).orElseGet(() -> CommandTokenizer.quote(check.apply(text)));
    }

    static String columnName(String name) {
        String column = IdentifierRules.column(name);
        if (column.isEmpty()) {
            throw invalidClient("A column has no name.");
        }
        return column;
    }

    static ColumnType parseType(String column, String name) {
        return ColumnTypeNames.find(name)
                .orElseThrow(() -> invalidClient("Column '" + column + "' has the unknown type '" + name
                        + "'. Use str, int, float, bool or timestamp."));
    }

    /** Parses a constant or {@code now()}, and refuses a value that would get every row rejected. */
    static RowMapping.MissingValue parseFallback(String column, @Nullable ColumnType type, @Nullable Object value) {
        String text = Objects.toString(value, "");
        boolean now = text.equalsIgnoreCase("now()") || (type == ColumnType.TIMESTAMP && text.equalsIgnoreCase("now"));
        if (type != null
                && !text.isEmpty()
                && !(now ? type == ColumnType.TIMESTAMP || type.text() : isValidFor(type, text))) {
            throw invalidClient("Column '" + column + "' has the type " + type.sqlName() + ", which '" + text
                    + "' is not. To take the value from the message, write: bring [key]");
        }
        return now ? new RowMapping.Now() : new RowMapping.Constant(value);
    }

    private static boolean isValidFor(ColumnType type, String text) {
        return switch (type) {
            case BOOL -> text.matches("(?i)true|false|0|1");
            case INT -> text.matches("[-+]?\\d+(\\.0*)?");
            case FLOAT -> text.matches("[-+]?(\\d+\\.?\\d*|\\.\\d+)([eE][-+]?\\d+)?");
            case TIMESTAMP -> new Timestamps(ZoneOffset.UTC).parseOrEpoch(text) != Timestamps.INVALID;
            case NUMERIC_TEXT, TEXT -> true;
        };
    }

    static TarnException invalidClient(String reason) {
        return new TarnException(ErrorCode.BAD_MSG_CLIENT, reason);
    }
}
