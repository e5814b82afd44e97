package tarn.columns.time;

import static tarn.columns.time.Timestamps.DAY;
import static tarn.columns.time.Timestamps.INVALID;

import java.time.LocalDate;

/**
 * Reads the numbers that can be taken for epochs without being told: those of this century, in any unit. A smaller one
 * is more often an uptime, a spreadsheet's days or a date without separators.
 */
final class EpochUnitDetector {
    private static final long START = LocalDate.of(2000, 1, 1).toEpochDay() * DAY;
    private static final long END = LocalDate.of(2100, 1, 1).toEpochDay() * DAY;

    /** An epoch before this is never doubted for being in the future, so that a node's wrong clock refuses nothing. */
    private static final long NEAR_FUTURE = LocalDate.of(2032, 1, 1).toEpochDay() * DAY;

    private static final long YEAR = 366 * DAY;

    private static final int MAX_DIGITS = 19;

    private EpochUnitDetector() {}

    /** The text is a number without padding. */
    static long parse(char[] text, int offset, int length, boolean isInteger) {
        if (text[offset] < '1') {
            return INVALID;
        }
        long micros = isInteger && length <= MAX_DIGITS
                ? Timestamps.fromEpoch(toLong(text, offset, length))
                : Timestamps.fromEpoch(new String(text, offset, length));
        if (micros < START || micros >= END) {
            return INVALID;
        }
        // 950301100000 is in 1995 as a date, and in 2000 as an epoch. 2603011000 and 2026030110 are years ahead.
        boolean mayBeDate = (text[offset] == '9' && length >= 12 && isInteger)
                || (micros > NEAR_FUTURE && micros > Timestamps.now() + YEAR);
        return mayBeDate && beginsWithDate(text, offset, offset + length) ? INVALID : micros;
    }

    /** A number past 64 bits comes out negative. */
    private static long toLong(char[] text, int offset, int length) {
        long value = 0;
        for (int at = offset; at < offset + length; at++) {
            value = value * 10 + (text[at] - '0');
        }
        return value;
    }

    private static boolean beginsWithDate(char[] text, int at, int end) {
        return isMonthDayHour(text, at + 2, end) || (isBetween(text, at, 20, 20) && isMonthDayHour(text, at + 4, end));
    }

    private static boolean isMonthDayHour(char[] text, int at, int end) {
        return at + 6 <= end
                && isBetween(text, at, 1, 12)
                && isBetween(text, at + 2, 1, 31)
                && isBetween(text, at + 4, 0, 23);
    }

    private static boolean isBetween(char[] text, int at, int min, int max) {
        int value = TimestampParser.twoDigits(text, at);
        return value >= min && value <= max;
    }
}
