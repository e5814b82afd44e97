package tarn.columns.time;

import java.util.List;

/** A cursor over the text of a time. A method that does not find what it reads returns {@link #NONE}, and stays put. */
final class TimeScanner {
    static final int NONE = -1;

    private static final List<String> MONTHS = List.of(
            "january",
            "february",
            "march",
            "april",
            "may",
            "june",
            "july",
            "august",
            "september",
            "october",
            "november",
            "december");
    private static final List<String> WEEKDAYS =
            List.of("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday");

    private char[] text = {};
    private int at;
    private int end;

    /** Starts on some text, less the spaces around it. */
    void reset(char[] newText, int offset, int length) {
        text = newText;
        at = offset;
        end = offset + length;
        skipSpaces();
        while (end > at && isSpace(text[end - 1])) {
            end--;
        }
    }

    int position() {
        return at;
    }

    void moveTo(int position) {
        at = position;
    }

    int remaining() {
        return end - at;
    }

    boolean atEnd() {
        return at == end;
    }

    /** The character this far ahead, or 0 past the end. */
    char peek(int ahead) {
        return at + ahead < end ? text[at + ahead] : 0;
    }

    boolean skip(char wanted) {
        boolean found = at < end && text[at] == wanted;
        at += found ? 1 : 0;
        return found;
    }

    /** Skips some lower-case text, in whatever case it is written. */
    boolean skip(String wanted) {
        boolean found = matchingLength(wanted) == wanted.length();
        at += found ? wanted.length() : 0;
        return found;
    }

    /** Skips one of some characters, and returns it. */
    int skipOneOf(String choices) {
        return at < end && choices.indexOf(text[at]) >= 0 ? text[at++] : NONE;
    }

    boolean skipSpaces() {
        int start = at;
        while (at < end && isSpace(text[at])) {
            at++;
        }
        return at > start;
    }

    int digitsAhead() {
        int count = 0;
        while (isDigit(peek(count))) {
            count++;
        }
        return count;
    }

    /** Whether the rest is a number, with an exponent of at most two digits. */
    boolean isNumberAhead() {
        int start = at;
        skip('-');
        boolean isNumber = fraction() != NONE
                && (!skip('.') || fraction() != NONE)
                && (!(skip("e+") || skip("e")) || number(1, 2) != NONE)
                && atEnd();
        at = start;
        return isNumber;
    }

    /** Reads as many digits as there are, up to a limit of at most 9. */
    int number(int minDigits, int maxDigits) {
        int value = 0;
        int count = 0;
        for (; count < maxDigits && isDigit(peek(count)); count++) {
            value = value * 10 + peek(count) - '0';
        }
        if (count < minDigits) {
            return NONE;
        }
        at += count;
        return value;
    }

    /** Reads the digits after a decimal point as microseconds, and cuts finer ones. */
    int fraction() {
        if (!isDigit(peek(0))) {
            return NONE;
        }
        int micros = 0;
        for (int weight = 100_000; isDigit(peek(0)); weight /= 10) {
            micros += weight * (text[at++] - '0');
        }
        return micros;
    }

    /** Reads a month's English name or its abbreviation. January is 1. */
    int month() {
        return name(MONTHS);
    }

    /** Reads a weekday's English name or its abbreviation. Monday is 1. */
    int weekday() {
        return name(WEEKDAYS);
    }

    /** Reads AM as 0 and PM as 12. */
    int meridiem() {
        int start = at;
        int hours = skip("am") || skip("a.m.") ? 0 : skip("pm") || skip("p.m.") ? 12 : NONE;
        if (isLetter(peek(0))) {
            at = start;
            return NONE;
        }
        return hours;
    }

    /** Reads a word such as {@code CET} or {@code America/New_York}. It is empty if there is none. */
    String zoneName() {
        int start = at;
        boolean region = false;
        while (isLetter(peek(0)) || (at > start && isLetter(peek(1)) && (region ? "/_-" : "/").indexOf(peek(0)) >= 0)) {
            region |= text[at++] == '/';
        }
        return at == start ? "" : new String(text, start, at - start);
    }

    private int name(List<String> names) {
        for (int index = 0; index < names.size() && isLetter(peek(0)); index++) {
            int length = matchingLength(names.get(index));
            if (length >= 3 && !isLetter(peek(length))) {
                at += length;
                return index + 1;
            }
        }
        return NONE;
    }

    private int matchingLength(String lowerCase) {
        int length = 0;
        while (length < lowerCase.length() && Character.toLowerCase(peek(length)) == lowerCase.charAt(length)) {
            length++;
        }
        return length;
    }

    static boolean isDigit(char c) {
        return c >= '0' && c <= '9';
    }

    /** Browsers and Java put a no-break space before AM and PM. */
    static boolean isSpace(char c) {
        return c == ' ' || (c >= '\t' && c <= '\r') || c == '\u00a0' || c == '\u202f';
    }

    private static boolean isLetter(char c) {
        return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
    }
}
