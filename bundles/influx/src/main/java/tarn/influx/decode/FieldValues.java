package tarn.influx.decode;

import java.util.Set;
import java.util.regex.Pattern;
import tarn.api.decode.ValueKind;

/** Recognises the values of fields that are not in quotes. */
final class FieldValues {
    private static final Set<String> BOOLEANS =
            Set.of("t", "T", "true", "True", "TRUE", "f", "F", "false", "False", "FALSE");

    /** InfluxDB refuses these, but devices print them for a failed reading, which must not cost the other fields. */
    private static final Pattern NOT_FINITE = Pattern.compile("(?i)[+-]?(nan|inf|infinity)");

    private static final int LONGEST_WORD = "-infinity".length();

    private FieldValues() {}

    /** Reads the value that begins at the pair's {@code valueStart}. Returns where it ends, or -1 if it is no value. */
    static int scan(char[] text, ParsedPoint.TagOrField field) {
        int start = field.valueStart;
        int digitsStart = text[start] == '-' || text[start] == '+' ? start + 1 : start;
        int at = skipDigits(text, digitsStart);
        boolean hasDigits = at > digitsStart;
        if (hasDigits && (text[at] == 'i' || (text[at] == 'u' && text[start] != '-'))) {
            field.kind = ValueKind.INTEGER;
            field.valueEnd = at;
            return endsValue(text, at + 1) ? at + 1 : -1;
        }
        if (text[at] == '.') {
            int fraction = at + 1;
            at = skipDigits(text, fraction);
            hasDigits |= at > fraction;
        }
        if (!hasDigits) {
            return scanWord(text, field);
        }
        if (text[at] == 'e' || text[at] == 'E') {
            int exponent = text[at + 1] == '-' || text[at + 1] == '+' ? at + 2 : at + 1;
            at = skipDigits(text, exponent);
            if (at == exponent) {
                return -1;
            }
        }
        field.kind = ValueKind.DECIMAL;
        field.valueEnd = at;
        return endsValue(text, at) ? at : -1;
    }

    static boolean endsValue(char[] text, int at) {
        char c = text[at];
        return c == ',' || c == ' ' || c == '\n' || c == '\t' || (c == '\r' && text[at + 1] == '\n');
    }

    static int endOfWord(char[] text, int start) {
        int at = start;
        while (!endsValue(text, at)) {
            at++;
        }
        return at;
    }

    private static int scanWord(char[] text, ParsedPoint.TagOrField field) {
        field.valueEnd = endOfWord(text, field.valueStart);
        int length = field.valueEnd - field.valueStart;
        if (length > LONGEST_WORD) {
            return -1;
        }
        String word = new String(text, field.valueStart, length);
        field.kind = BOOLEANS.contains(word) ? ValueKind.BOOL : ValueKind.DECIMAL;
        return field.kind == ValueKind.BOOL || NOT_FINITE.matcher(word).matches() ? field.valueEnd : -1;
    }

    private static int skipDigits(char[] text, int start) {
        int at = start;
        while (text[at] >= '0' && text[at] <= '9') {
            at++;
        }
        return at;
    }
}
