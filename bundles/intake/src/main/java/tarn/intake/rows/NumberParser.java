package tarn.intake.rows;

import com.fasterxml.jackson.core.io.NumberInput;
import tarn.api.decode.ValueKind;

/** Parses numbers from character arrays without allocating. */
public final class NumberParser {
    private static final int SAFE_DIGITS = 18;
    private static final int MAX_LENGTH = 400;
    private static final double[] POWERS_OF_TEN = {
        1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15
    };

    private NumberParser() {}

    /** Returns {@code INTEGER} or {@code DECIMAL} for a finite number, and otherwise {@code TEXT}. */
    public static ValueKind classify(char[] text, int offset, int length) {
        if (length > MAX_LENGTH) {
            return ValueKind.TEXT;
        }
        int end = offset + length;
        int start = skipSign(text, offset, end);
        int at = skipDigits(text, start, end);
        int digits = at - start;
        if (at == end) {
            return digits == 0 || (digits > SAFE_DIGITS && !isFinite(text, offset, length))
                    ? ValueKind.TEXT
                    : ValueKind.INTEGER;
        }
        if (text[at] == '.') {
            int fraction = at + 1;
            at = skipDigits(text, fraction, end);
            digits += at - fraction;
        }
        if (digits > 0 && at < end && (text[at] == 'e' || text[at] == 'E')) {
            int exponent = skipSign(text, at + 1, end);
            at = skipDigits(text, exponent, end);
            digits = at > exponent ? digits : 0;
        }
        return digits > 0 && at == end && isFinite(text, offset, length) ? ValueKind.DECIMAL : ValueKind.TEXT;
    }

    /** Whether an integer fits in 64 bits. */
    static boolean fitsLong(char[] text, int offset, int length) {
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
    static long toLong(char[] text, int offset, int length) {
        int end = offset + length;
        long value = 0;
        for (int at = skipSign(text, offset, end); at < end; at++) {
            value = value * 10 + (text[at] - '0');
        }
        return text[offset] == '-' ? -value : value;
    }

    /** The nearest double, which is not finite for NaN, an infinity or a number out of range. */
    static double toDouble(char[] text, int offset, int length) {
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
        // The parser lets NaN and the infinities through, in several spellings, all of which end in a letter.
        return text[offset + length - 1] > '9' ? Double.NaN : NumberInput.parseDouble(text, offset, length, true);
    }

    static boolean isFinite(char[] text, int offset, int length) {
        return Double.isFinite(toDouble(text, offset, length));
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
