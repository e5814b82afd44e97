package tarn.intake.rows;

import java.nio.CharBuffer;
import java.util.regex.Pattern;
import tarn.api.data.TableProperties;
import tarn.api.decode.ValueKind;
import tarn.columns.vector.NumberSpelling;

/** What the characters of a value spell. None of the methods takes padding. */
final class ValueSpellings {
    /** A float holds every integer of this many digits. */
    private static final int FLOAT_DIGITS = 15;

    private static final Pattern SHORT_COMPACT_TIME =
            Pattern.compile("\\d\\d(0[1-9]|1[0-2])(0[1-9]|[12]\\d|3[01])([01]\\d|2[0-3])([0-5]\\d){2}");

    private static final int SHORT_COMPACT_DIGITS = 12;
    private static final int SPREADSHEET_DAY_DIGITS = 5;

    /** 2000-01-01 and 2100-01-01, as a spreadsheet counts days. */
    private static final int FIRST_SPREADSHEET_DAY = 36_526;

    private static final int END_SPREADSHEET_DAY = 73_051;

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

    /** Whether it could be a time such as 260301100000. Few counters of twelve digits could. */
    static boolean isShortCompactTime(char[] text, int offset, int length) {
        return length == SHORT_COMPACT_DIGITS
                && SHORT_COMPACT_TIME
                        .matcher(CharBuffer.wrap(text, offset, length))
                        .matches();
    }

    /** Whether a number could be a spreadsheet's day of this century, such as 46082.5. */
    static boolean isSpreadsheetDay(char[] text, int offset, int length) {
        int digits = SPREADSHEET_DAY_DIGITS;
        if ((length != digits && (length < digits || text[offset + digits] != '.'))
                || NumberSpelling.classify(text, offset, digits) != NumberSpelling.NumberForm.INTEGER) {
            return false;
        }
        long day = NumberSpelling.toLong(text, offset, digits);
        return day >= FIRST_SPREADSHEET_DAY && day < END_SPREADSHEET_DAY;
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
