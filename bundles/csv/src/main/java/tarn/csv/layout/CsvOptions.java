package tarn.csv.layout;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tarn.api.decode.InputOptions;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;

/**
 * What the sender says about a file. Whatever is not given is found from the file.
 *
 * @param headerLine from 1; 0 if not given
 * @param columns names for a file without a header, or in place of those at {@code headerLine}
 */
public record CsvOptions(
        @Nullable Character separator, @Nullable DecimalMark decimal, int headerLine, List<String> columns) {
    public static final String SEPARATOR = "separator";
    public static final String DECIMAL = "decimal";
    static final String HEADER_LINE = "header_line";
    static final String COLUMNS = "columns";
    public static final Set<String> NAMES = Set.of(SEPARATOR, DECIMAL, HEADER_LINE, COLUMNS);
    static final int MAX_HEADER_LINE = 1_000;

    private static final Map<String, Character> SEPARATOR_NAMES =
            Map.of("comma", ',', "semicolon", ';', "tab", '\t', "pipe", '|', "space", ' ');

    public static CsvOptions of(InputOptions given) {
        return new CsvOptions(
                given.find(SEPARATOR).map(CsvOptions::parseSeparator).orElse(null),
                given.find(DECIMAL).map(CsvOptions::parseDecimal).orElse(null),
                given.find(HEADER_LINE).map(CsvOptions::parseHeaderLine).orElse(0),
                given.find(COLUMNS).map(CsvOptions::parseColumns).orElse(List.of()));
    }

    /** Whether the file's first line is a row. */
    boolean hasNoHeader() {
        return headerLine == 0 && !columns.isEmpty();
    }

    public static String nameOf(char separator) {
        return SEPARATOR_NAMES.entrySet().stream()
                .filter(named -> named.getValue() == separator)
                .map(Map.Entry::getKey)
                .findFirst()
                .orElse(String.valueOf(separator));
    }

    static boolean canSeparate(char c) {
        return !Character.isLetterOrDigit(c) && !Character.isSurrogate(c) && "\"\r\n".indexOf(c) < 0;
    }

    private static char parseSeparator(String value) {
        Character named = SEPARATOR_NAMES.get(value.equals("\\t") ? "tab" : value.toLowerCase(Locale.ROOT));
        if (named != null) {
            return named;
        }
        if (value.length() != 1 || !canSeparate(value.charAt(0))) {
            throw badOption(SEPARATOR, value, "comma, semicolon, tab, pipe, space, or one character such as ;");
        }
        return value.charAt(0);
    }

    private static DecimalMark parseDecimal(String value) {
        return switch (value.toLowerCase(Locale.ROOT)) {
            case ".", "point", "dot", "period" -> DecimalMark.POINT;
            case ",", "comma" -> DecimalMark.COMMA;
            default -> throw badOption(DECIMAL, value, "point or comma");
        };
    }

    private static int parseHeaderLine(String value) {
        int line = value.matches("[0-9]{1,9}") ? Integer.parseInt(value) : 0;
        if (line < 1 || line > MAX_HEADER_LINE) {
            throw badOption(HEADER_LINE, value, "a line's number, from 1 to " + MAX_HEADER_LINE);
        }
        return line;
    }

    private static List<String> parseColumns(String value) {
        List<String> names =
                Arrays.stream(value.split(",", -1)).map(String::strip).toList();
        if (names.contains("")) {
            throw badOption(COLUMNS, value, "a name for each column, such as timestamp,flow");
        }
        return names;
    }

    private static TarnException badOption(String option, String value, String expected) {
        return new TarnException(
                ErrorCode.BAD_OPTION, "The option " + option + " cannot be '" + value + "'. Give " + expected + ".");
    }
}
