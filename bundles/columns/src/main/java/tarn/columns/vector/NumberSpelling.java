package tarn.columns.vector;

import com.fasterxml.jackson.core.io.NumberInput;

/**
 * The rule for which text spells a number, in loading and in queries. It is a finite decimal such as {@code 007},
 * {@code .097} or {@code 9.5e+00}. An exponent counts only with a point or a sign, because {@code 03E2} is more likely
 * a hexadecimal id. The methods on character arrays take no padding, and do not allocate.
 */
public final class NumberSpelling {
    /** Longer text is not a number. */
    public static final int MAX_LENGTH = 400;

    public static final int MAX_EXPONENT_DIGITS = 4;

    private static final int SAFE_DIGITS = 18;
    private static final double[] POWERS_OF_TEN = {
        1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15
    };

    private NumberSpelling() {}

    /** What some text spells. */
    public enum NumberForm {
        /** Only digits and a sign. It may not fit in 64 bits. */
        INTEGER,
        DECIMAL,
        NOT_A_NUMBER;

        public boolean isNumber() {
            return this != NOT_A_NUMBER;
        }
    }

    public static NumberForm classify(char[] text, int offset, int length) {
        if (length > MAX_LENGTH) {
            return NumberForm.NOT_A_NUMBER;
        }
        int end = offset + length;
        int start = skipSign(text, offset, end);
        int at = skipDigits(text, start, end);
        int digits = at - start;
        if (at == end) {
            return digits == 0 || (digits > SAFE_DIGITS && !isFinite(text, offset, length))
                    ? NumberForm.NOT_A_NUMBER
                    : NumberForm.INTEGER;
        }
        boolean hasPoint = text[at] == '.';
        if (hasPoint) {
            int fraction = at + 1;
            at = skipDigits(text, fraction, end);
            digits += at - fraction;
        }
        boolean spelled = digits > 0
                && (at == end
                        || (isExponent(text, at, end, hasPoint || start > offset) && isFinite(text, offset, length)));
        return spelled && (digits <= SAFE_DIGITS || isFinite(text, offset, length))
                ? NumberForm.DECIMAL
                : NumberForm.NOT_A_NUMBER;
    }

    private static boolean isExponent(char[] text, int mark, int end, boolean mayBeUnsigned) {
        int start = skipSign(text, mark + 1, end);
        return isExponentMark(text[mark])
                && (mayBeUnsigned || start > mark + 1)
                && start < end
                && end - start <= MAX_EXPONENT_DIGITS
                && skipDigits(text, start, end) == end;
    }

    /** Whether an integer fits in 64 bits. */
    public static boolean fitsLong(char[] text, int offset, int length) {
        if (length <= SAFE_DIGITS) {
            return true;
        }
        int end = offset + length;
        int at = skipSign(text, offset, end);
        while (at < end - 1 && text[at] == '0') {
            at++;
        }
        return NumberInput.inLongRange(text, at, end - at, text[offset] == '-');
    }

    /** The value of an integer that {@link #fitsLong}. */
    public static long toLong(char[] text, int offset, int length) {
        int end = offset + length;
        long value = 0;
        for (int at = skipSign(text, offset, end); at < end; at++) {
            value = value * 10 + (text[at] - '0');
        }
        return text[offset] == '-' ? -value : value;
    }

    /**
     * The nearest double, which is not finite for NaN, an infinity or a number out of range. The text is a number by
     * {@link #classify} or by the grammar of a format such as JSON.
     */
    public static double toDouble(char[] text, int offset, int length) {
        if (length >= POWERS_OF_TEN.length) {
            return parseDouble(text, offset, length);
        }
        // Up to 15 digits and their power of ten are both exact doubles, so one division rounds correctly.
        int end = offset + length;
        int point = end - 1;
        long digits = 0;
        for (int at = skipSign(text, offset, end); at < end; at++) {
            char c = text[at];
            if (c == '.') {
                point = at;
            } else if (c > '9') {
                return parseDouble(text, offset, length);
            } else {
                digits = digits * 10 + (c - '0');
            }
        }
        double magnitude = digits / POWERS_OF_TEN[end - 1 - point];
        return text[offset] == '-' ? -magnitude : magnitude;
    }

    private static double parseDouble(char[] text, int offset, int length) {
        // Decoders let NaN and the infinities through, in several spellings, all of which end in a letter.
        return text[offset + length - 1] > '9' ? Double.NaN : NumberInput.parseDouble(text, offset, length, true);
    }

    public static boolean isFinite(char[] text, int offset, int length) {
        return Double.isFinite(toDouble(text, offset, length));
    }

    /** Strips the ASCII white space with which devices pad numbers to a fixed width. */
    public static String withoutPadding(String text) {
        int from = 0;
        int to = text.length();
        while (from < to && isPadding(text.charAt(from))) {
            from++;
        }
        while (from < to && isPadding(text.charAt(to - 1))) {
            to--;
        }
        return text.substring(from, to);
    }

    /** Respells a bare number such as JSON's {@code 1e3} as {@code 1e+3}, so that it is still a number as text. */
    public static String withSignedExponent(String number) {
        char[] text = number.toCharArray();
        int mark = skipDigits(text, 0, text.length);
        boolean unsigned = mark > 0
                && mark + 1 < text.length
                && isExponentMark(text[mark])
                && skipDigits(text, mark + 1, text.length) == text.length;
        return unsigned ? number.substring(0, mark + 1) + "+" + number.substring(mark + 1) : number;
    }

    private static boolean isPadding(char c) {
        return c == ' ' || (c >= '\t' && c <= '\r');
    }

    private static boolean isExponentMark(char c) {
        return c == 'e' || c == 'E';
    }

    private static int skipSign(char[] text, int at, int end) {
        return at < end && (text[at] == '-' || text[at] == '+') ? at + 1 : at;
    }

    private static int skipDigits(char[] text, int from, int end) {
        int at = from;
        while (at < end && text[at] >= '0' && text[at] <= '9') {
            at++;
        }
        return at;
    }
}
