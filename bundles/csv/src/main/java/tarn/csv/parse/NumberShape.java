package tarn.csv.parse;

/** How a cell spells a number, whatever the file's decimal mark turns out to be. */
public enum NumberShape {
    NOT_A_NUMBER,
    /** Digits and marks that make no number, such as the list {@code 1,2,3} or an IP address. */
    CODE,
    /** {@code 1234} or {@code 1e3}. */
    WHOLE,
    /** {@code 1'234}, or the same with a no-break space. */
    WHOLE_IN_GROUPS,
    /** {@code 555 123 456}, which may be a telephone number. */
    WHOLE_WITH_SPACES,
    /** {@code 1.5} or {@code 0.125}. */
    POINT,
    /** {@code 1,234.5}. */
    POINT_IN_GROUPS,
    /** {@code 1,5} or {@code 1.234,5}. */
    COMMA,
    /** {@code 1.234}: a fraction or a thousand. */
    ONE_POINT,
    /** {@code 1,234}: likewise. */
    ONE_COMMA,
    /** {@code 1.234.567}. */
    POINTS,
    /** {@code 1,234,567}. */
    COMMAS;

    public static final int MAX_LENGTH = 64;
    public static final char MINUS_SIGN = '\u2212';

    private static final int GROUP = 3;
    private static final int ADDRESS_MARKS = 3;
    private static final int MAX_ADDRESS_PART = 255;

    public boolean isNumber() {
        return this != NOT_A_NUMBER && this != CODE;
    }

    public static NumberShape of(String cell) {
        return cell.length() > MAX_LENGTH ? NOT_A_NUMBER : of(cell.toCharArray(), 0, cell.length());
    }

    public static NumberShape of(char[] text, int offset, int length) {
        int end = offset + length;
        int start = offset;
        while (start < end && text[start] == ' ') {
            start++;
        }
        while (start < end && text[end - 1] == ' ') {
            end--;
        }
        if (start < end && (text[start] == '-' || text[start] == '+' || text[start] == MINUS_SIGN)) {
            start++;
        }
        int marks = 0;
        int lastMark = -1;
        int at = start;
        for (; at < end; at++) {
            char c = text[at];
            if (!isDigit(c)) {
                if (c != '.' && c != ',' && !isGroupSpace(c)) {
                    break;
                }
                marks++;
                lastMark = at;
            }
        }
        if (at - start == marks || length > MAX_LENGTH || (at < end && !isExponent(text, at, end))) {
            return NOT_A_NUMBER;
        }
        return marks == 0 ? WHOLE : ofMarked(text, start, lastMark, at, marks, at < end);
    }

    /** Whether a character can only group thousands. */
    public static boolean isGroupSpace(char c) {
        return c == ' ' || c == '\'' || c == '\u00A0' || c == '\u202F' || c == '\u2009' || c == '\u2019';
    }

    private static NumberShape ofMarked(char[] text, int start, int lastMark, int end, int marks, boolean exponent) {
        char mark = text[lastMark];
        boolean whole = !exponent && isGrouped(text, start, end);
        if (isGroupSpace(mark)) {
            return !whole ? CODE : mark == ' ' ? WHOLE_WITH_SPACES : WHOLE_IN_GROUPS;
        } else if (whole && marks == 1) {
            return mark == '.' ? ONE_POINT : ONE_COMMA;
        } else if (whole) {
            return mark == ',' ? COMMAS : marks == ADDRESS_MARKS && isAddress(text, start, end) ? CODE : POINTS;
        } else if (marks > 1 && (!isGrouped(text, start, lastMark) || text[lastMark - GROUP - 1] == mark)) {
            return CODE;
        } else if (mark == ',') {
            return lastMark + 1 < end ? COMMA : CODE;
        }
        return marks == 1 ? POINT : POINT_IN_GROUPS;
    }

    /** Whether one to three digits are followed by groups of three, each behind the same mark. */
    private static boolean isGrouped(char[] text, int start, int end) {
        int firstMark = start + (end - start) % (GROUP + 1);
        if (firstMark == start || firstMark == end || text[start] == '0' || isDigit(text[firstMark])) {
            return false;
        }
        for (int at = start; at < end; at++) {
            if ((end - at) % (GROUP + 1) == 0 ? text[at] != text[firstMark] : !isDigit(text[at])) {
                return false;
            }
        }
        return true;
    }

    private static boolean isAddress(char[] text, int start, int end) {
        int part = 0;
        for (int at = start; at < end && part <= MAX_ADDRESS_PART; at++) {
            part = text[at] == '.' ? 0 : part * 10 + text[at] - '0';
        }
        return part <= MAX_ADDRESS_PART;
    }

    private static boolean isExponent(char[] text, int from, int end) {
        int digits = from + 1 < end && (text[from + 1] == '-' || text[from + 1] == '+') ? from + 2 : from + 1;
        int at = digits;
        while (at < end && isDigit(text[at])) {
            at++;
        }
        return (text[from] == 'e' || text[from] == 'E') && at == end && at > digits;
    }

    private static boolean isDigit(char c) {
        return c >= '0' && c <= '9';
    }
}
