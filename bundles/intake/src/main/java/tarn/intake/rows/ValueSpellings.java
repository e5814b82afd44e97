package tarn.intake.rows;

import tarn.api.data.TableProperties;
import tarn.api.decode.ValueKind;
import tarn.columns.vector.NumberSpelling;

/** What the characters of a value spell. None of the methods takes padding. */
final class ValueSpellings {
    /** A float holds every integer of this many digits. */
    private static final int FLOAT_DIGITS = 15;

    private ValueSpellings() {}

    /** {@code INTEGER} or {@code DECIMAL} for a number, whether or not it is quoted, and otherwise another kind. */
    static ValueKind numberKind(ValueKind kind, char[] text, int offset, int length) {
        if (kind != ValueKind.TEXT && kind != ValueKind.UNTYPED) {
            return kind;
        }
        return switch (NumberSpelling.classify(text, offset, length)) {
            case INTEGER -> ValueKind.INTEGER;
            case DECIMAL -> ValueKind.DECIMAL;
            case NOT_A_NUMBER -> kind;
        };
    }

    /** Whether a number still spells one once it is stored as text, which NaN does not. */
    static boolean isNumberAsText(ValueKind kind, char[] text, int offset, int length) {
        if (!kind.isNumber() || NumberSpelling.classify(text, offset, length).isNumber()) {
            return true;
        }
        char[] stored = NumberSpelling.withSignedExponent(new String(text, offset, length))
                .toCharArray();
        return NumberSpelling.classify(stored, 0, stored.length).isNumber();
    }

    /** Whether an integer is within 64 bits, and some float equals it. */
    static boolean integerFitsFloat(char[] text, int offset, int length) {
        return length <= FLOAT_DIGITS
                || (NumberSpelling.fitsLong(text, offset, length)
                        && TableProperties.fitsFloat(NumberSpelling.toLong(text, offset, length)));
    }

    static boolean isBoolean(char[] text, int offset, int length) {
        return is("true", text, offset, length) || is("false", text, offset, length);
    }

    /** Whether it is NaN or an infinity, as programs print a failed reading. */
    static boolean isNotFinite(char[] text, int offset, int length) {
        int sign = text[offset] == '-' || text[offset] == '+' ? 1 : 0;
        return is("nan", text, offset + sign, length - sign)
                || is("inf", text, offset + sign, length - sign)
                || is("infinity", text, offset + sign, length - sign);
    }

    private static boolean is(String word, char[] text, int offset, int length) {
        if (length != word.length()) {
            return false;
        }
        for (int at = 0; at < length; at++) {
            // This bit is all that tells the cases of an ASCII letter apart.
            if ((text[offset + at] | 0x20) != word.charAt(at)) {
                return false;
            }
        }
        return true;
    }
}
