package tarn.influx.decode;

import org.jspecify.annotations.Nullable;
import tarn.api.decode.ValueKind;

/**
 * Parses one point: {@code measurement[,tag=value…] field=value[,field=value…] [timestamp]}.
 *
 * <p>Outside strings, a backslash escapes only a comma, a space or an equals sign, and never another backslash. That is
 * how InfluxDB 1 and 2 read, and how Telegraf and the client libraries write.
 */
final class PointParser {
    /** The line goes on beyond the window, inside a string. */
    static final int INCOMPLETE = -1;

    /** Without a bound, one quote that is never closed would draw the rest of the body into memory. */
    static final int MAX_MULTILINE_STRING = 1 << 20;

    private static final int BROKEN = -2;
    private static final int MAX_TIMESTAMP_DIGITS = 19;
    private static final int MAX_EXCERPT = 40;

    private final LineWindow window;
    private final TimePrecision precision;
    private final int maxColumns;
    private final ParsedPoint point = new ParsedPoint();
    private char[] text = new char[0];
    private @Nullable String problem;
    private int lineCount;
    private boolean sawEscape;

    PointParser(LineWindow window, TimePrecision precision, int maxColumns) {
        this.window = window;
        this.precision = precision;
        this.maxColumns = maxColumns;
    }

    /** Parses the line at {@code start}, and returns where the next one begins, or {@link #INCOMPLETE}. */
    int parse(int start) {
        text = window.chars();
        problem = null;
        lineCount = 1;
        point.pairCount = 0;
        int first = skipBlanks(start);
        if (text[first] == '#' || atLineEnd(first)) {
            return nextLine(first);
        }
        int end = parsePoint(first);
        return end == BROKEN ? skipBrokenLine(first) : end;
    }

    /** It has no pairs after a comment or a blank line. */
    ParsedPoint point() {
        return point;
    }

    /** Why the line is broken, with the remedy; null if it is not. */
    @Nullable
    String problem() {
        return problem;
    }

    /** How many lines of text the point took. */
    int lineCount() {
        return lineCount;
    }

    private int parsePoint(int start) {
        int at = endOfName(start);
        while (text[at] == '=') {
            at = endOfName(at + 1);
        }
        if (at == start) {
            return broken("the measurement is missing. Begin the line with it");
        }
        point.measurementStart = start;
        point.measurementEnd = at;
        while (at >= 0 && text[at] == ',') {
            at = parseTag(at + 1);
        }
        if (at < 0) {
            return at;
        }
        point.tagCount = point.pairCount;
        at = skipBlanks(at);
        if (atLineEnd(at)) {
            return broken("there are no fields. Write: measurement,tag=value field=value timestamp");
        }
        at = parseField(at);
        while (at >= 0 && text[at] == ',') {
            at = parseField(at + 1);
        }
        return at < 0 ? at : parseTimestamp(skipBlanks(at));
    }

    private int parseTag(int start) {
        ParsedPoint.TagOrField tag = parseKey(start, "tag");
        if (tag == null) {
            return BROKEN;
        }
        sawEscape = false;
        tag.valueEnd = endOfName(tag.valueStart);
        tag.escaped = sawEscape;
        tag.kind = ValueKind.TEXT;
        if (text[tag.valueEnd] == '=') {
            return broken("the tag " + key(tag) + " has = in its value. Write \\=, or put a space before the fields");
        }
        return tag.valueEnd > tag.valueStart
                ? tag.valueEnd
                : broken("the tag " + key(tag) + " has no value. Leave it out");
    }

    private int parseField(int start) {
        ParsedPoint.TagOrField field = parseKey(start, "field");
        if (field == null) {
            return BROKEN;
        }
        if (text[field.valueStart] == '"') {
            return parseString(field);
        }
        int end = FieldValues.scan(text, field);
        if (end >= 0) {
            return end;
        }
        return FieldValues.endsValue(text, field.valueStart)
                ? broken("the field " + key(field) + " has no value. Leave it out")
                : broken("the field %s has the value %s, which is no number or boolean. Put text in double quotes"
                        .formatted(key(field), word(field.valueStart)));
    }

    private ParsedPoint.@Nullable TagOrField parseKey(int start, String what) {
        int end = endOfName(start);
        if (end == start || text[end] != '=') {
            broken(
                    "%s is not a %s. Write key=value, with a \\ before each space or comma that is part of a name or a tag"
                            .formatted(word(start), what));
            return null;
        }
        if (point.pairCount == maxColumns) {
            broken("there are more than " + maxColumns + " tags and fields. Send fewer, or raise tarn.limit.columns");
            return null;
        }
        ParsedPoint.TagOrField tagOrField = point.addPair();
        tagOrField.keyStart = start;
        tagOrField.keyEnd = end;
        tagOrField.valueStart = end + 1;
        return tagOrField;
    }

    private int parseString(ParsedPoint.TagOrField field) {
        int close = closingQuote(field.valueStart);
        if (close < 0) {
            return close == INCOMPLETE
                    ? INCOMPLETE
                    : broken("the string in the field " + key(field)
                            + " does not end with its value. Close it with \", and write \\\" for a quote inside it");
        }
        field.valueStart++;
        field.valueEnd = close;
        field.escaped = sawEscape;
        field.kind = ValueKind.TEXT;
        return close + 1;
    }

    private int parseTimestamp(int start) {
        point.hasTime = !atLineEnd(start);
        if (!point.hasTime) {
            return nextLine(start);
        }
        int digits = text[start] == '-' ? start + 1 : start;
        int at = digits;
        long size = 0;
        for (; text[at] >= '0' && text[at] <= '9'; at++) {
            size = 10 * size + (text[at] - '0');
        }
        if (at == digits || !FieldValues.endsValue(text, at) || at - digits > MAX_TIMESTAMP_DIGITS || size < 0) {
            return broken(word(start)
                    + " is not a timestamp. Give a whole number within 64 bits, and no space between fields");
        }
        int rest = skipBlanks(at);
        if (!atLineEnd(rest)) {
            return broken("the line goes on after its timestamp. Give each point a line of its own");
        }
        long timestamp = digits == start ? size : -size;
        problem = precision.problemWith(timestamp);
        point.micros = precision.toMicros(timestamp);
        return nextLine(rest);
    }

    /** A string that is whole is skipped with its line ends, so that no line of its text is taken for a point. */
    private int skipBrokenLine(int start) {
        lineCount = 1;
        int at = start;
        for (; text[at] != '\n'; at++) {
            if (text[at] == '=' && text[at + 1] == '"') {
                int close = closingQuote(at + 1);
                if (close == INCOMPLETE) {
                    return INCOMPLETE;
                }
                at = Math.max(at, close);
            }
        }
        return at + 1;
    }

    /**
     * Finds the end of a string, and counts its lines. A quote that no separator follows shows that the string was cut
     * off, and that the quote opens another on a later line.
     */
    private int closingQuote(int open) {
        sawEscape = false;
        int lineEnds = 0;
        for (int at = open + 1; lineEnds == 0 || at - open <= MAX_MULTILINE_STRING; at++) {
            char c = text[at];
            if (c == '"') {
                if (!FieldValues.endsValue(text, at + 1)) {
                    return BROKEN;
                }
                lineCount += lineEnds;
                return at;
            } else if (c == '\\' && (text[at + 1] == '"' || text[at + 1] == '\\')) {
                sawEscape = true;
                at++;
            } else if (c == '\n') {
                lineEnds++;
                if (at + 1 == window.end()) {
                    return window.exhausted() ? BROKEN : INCOMPLETE;
                }
            }
        }
        return BROKEN;
    }

    /** The next comma, space or equals sign that is not escaped, or the end of the line. */
    private int endOfName(int start) {
        char[] chars = text;
        for (int at = start; ; at++) {
            char c = chars[at];
            if (c > '=') {
                continue;
            }
            if (c == '\n') {
                return at;
            }
            if (c == ',' || c == ' ' || c == '=') {
                if (at == start || chars[at - 1] != '\\') {
                    return at;
                }
                sawEscape = true;
            }
        }
    }

    private int skipBlanks(int start) {
        int at = start;
        while (text[at] == ' ' || text[at] == '\t') {
            at++;
        }
        return at;
    }

    private boolean atLineEnd(int at) {
        return text[at] == '\n' || (text[at] == '\r' && text[at + 1] == '\n');
    }

    private int nextLine(int start) {
        int at = start;
        while (text[at] != '\n') {
            at++;
        }
        return at + 1;
    }

    private int broken(String why) {
        problem = why;
        return BROKEN;
    }

    private String key(ParsedPoint.TagOrField tagOrField) {
        return excerpt(tagOrField.keyStart, tagOrField.keyEnd);
    }

    private String word(int start) {
        return excerpt(start, FieldValues.endOfWord(text, start));
    }

    private String excerpt(int start, int end) {
        return "'" + new String(text, start, Math.min(end - start, MAX_EXCERPT))
                + (end - start > MAX_EXCERPT ? "…'" : "'");
    }
}
