package tarn.columns.time;

import static tarn.columns.time.TimeScanner.NONE;
import static tarn.columns.time.TimeScanner.isDigit;

/**
 * Finds the fields of a time as people and programs write it outside ISO 8601. The date stands before the time of day,
 * after it, or around it as in C's {@code Sun Mar 1 10:00:00 2026}. Choosing among several readings is left to the
 * caller.
 */
final class SpelledTimeParser {
    private static final int FIRST_COMPACT_YEAR = 1900;
    private static final int LAST_COMPACT_YEAR = 2099;

    private final TimeScanner in;
    private final TimeFields fields;
    private boolean numericYearLast;
    private boolean shortYear;
    private boolean mayBeClock;

    SpelledTimeParser(TimeScanner in, TimeFields fields) {
        this.in = in;
        this.fields = fields;
    }

    /** Returns whether all of the text has the shape of a date, with or without a time of day. */
    boolean parse() {
        fields.clear();
        numericYearLast = false;
        shortYear = false;
        mayBeClock = false;
        fields.weekday = in.weekday();
        if (fields.weekday != NONE) {
            in.skip('.');
            skipGap();
        }
        boolean read = isClockAhead()
                ? readClock() && skipGap() && readDate()
                : readDate() && (in.atEnd() || (fields.hour == NONE && readClockAfterDate()));
        return read && in.atEnd();
    }

    /** Whether the date was like {@code 03/04/2026}. Its first number is then in the field for the day. */
    boolean isNumericYearLast() {
        return numericYearLast;
    }

    /** Whether the last number of the date had two digits. It is then in the field for the year. */
    boolean hasShortYear() {
        return shortYear;
    }

    /** Whether the text was like {@code 10.15.30}, which is as likely a time of day or a version as a date. */
    boolean mayBeClock() {
        return mayBeClock;
    }

    private boolean readDate() {
        return switch (in.digitsAhead()) {
            case 0 -> readMonthNameFirst();
            case 1, 2 -> readYearLast();
            case 4 -> readYearFirst();
            case 8, 12, 14, 17 -> readCompact();
            default -> false;
        };
    }

    private boolean readMonthNameFirst() {
        fields.month = in.month();
        if (fields.month == NONE) {
            return false;
        }
        skipDateSeparator();
        fields.day = in.digitsAhead() > 2 ? NONE : in.number(1, 2);
        skipOrdinalSuffix();
        skipDateSeparator();
        return fields.day != NONE && (!isClockAhead() || (readClock() && skipGap())) && readYear();
    }

    private boolean readYearLast() {
        fields.day = in.number(1, 2);
        skipOrdinalSuffix();
        int separator = skipDateSeparator();
        fields.month = in.month();
        if (fields.month != NONE) {
            skipDateSeparator();
            return (!isClockAhead() || (readClock() && skipGap())) && readYear();
        }
        numericYearLast = true;
        fields.month = in.number(1, 2);
        if (separator == NONE || separator == ',' || fields.month == NONE || skipDateSeparator() != separator) {
            return false;
        }
        boolean hasYear = readYear();
        mayBeClock = shortYear && separator != '/' && fields.hour == NONE && in.atEnd();
        return hasYear;
    }

    private boolean readYear() {
        int digits = in.digitsAhead();
        shortYear = digits == 2;
        fields.year = in.number(2, 4);
        return shortYear || digits == 4;
    }

    private boolean readYearFirst() {
        fields.year = in.number(4, 4);
        if (in.skip('年')) {
            fields.month = in.number(1, 2);
            fields.day = in.skip('月') ? in.number(1, 2) : NONE;
            return in.skip('日');
        }
        int separator = in.skip(':') ? ':' : skipDateSeparator();
        fields.month = in.month();
        if (fields.month != NONE) {
            skipDateSeparator();
        } else {
            fields.month = in.number(1, 2);
            if (separator == NONE || separator == ',' || in.skipOneOf("-/._:") != separator) {
                return false;
            }
            in.skipSpaces();
        }
        fields.day = in.digitsAhead() > 2 ? NONE : in.number(1, 2);
        if (separator == '.') {
            in.skip('.');
        }
        return fields.day != NONE;
    }

    private boolean readCompact() {
        int digits = in.digitsAhead();
        fields.year = in.number(4, 4);
        fields.month = in.number(2, 2);
        fields.day = in.number(2, 2);
        // Twelve digits may also be a year of two digits and a time with seconds, unless that gives no month.
        boolean twoReadings = digits == 12 && fields.year % 100 <= 12;
        return !twoReadings
                && fields.year >= FIRST_COMPACT_YEAR
                && fields.year <= LAST_COMPACT_YEAR
                && (digits == 8 || readCompactClock());
    }

    private boolean readClockAfterDate() {
        // Without its seconds, "2026-03-01-05:00" is a date with an offset in XML Schema.
        if (in.skip('-')) {
            return (in.digitsAhead() == 6 || in.peek(5) == in.peek(2)) && readClock();
        }
        if (in.skipOneOf("T_:") == NONE) {
            skipGap();
        }
        return readClock();
    }

    private boolean isClockAhead() {
        int digits = in.digitsAhead();
        return digits >= 1 && digits <= 2 && in.peek(digits) == ':';
    }

    private boolean readClock() {
        if (in.digitsAhead() == 6) {
            return readCompactClock();
        }
        fields.hour = in.number(1, 2);
        int separator = in.skipOneOf(":.-");
        boolean hasSeconds = false;
        if (separator != NONE) {
            fields.minute = in.number(2, 2);
            hasSeconds = in.skip((char) separator);
            if (hasSeconds) {
                readSeconds();
            }
        }
        int end = in.position();
        in.skipSpaces();
        fields.meridiem = in.meridiem();
        if (fields.meridiem == NONE) {
            in.moveTo(end);
        }
        readZone();
        // "10.50" and "10" after a date are more likely readings than times.
        return fields.hour != NONE && (separator == ':' || hasSeconds || fields.meridiem != NONE);
    }

    private boolean readCompactClock() {
        fields.hour = in.number(2, 2);
        fields.minute = in.number(2, 2);
        if (in.digitsAhead() > 0) {
            readSeconds();
        }
        if (in.digitsAhead() == 3) {
            fields.micro = in.fraction();
        }
        readZone();
        return true;
    }

    private void readSeconds() {
        fields.second = in.number(2, 2);
        char mark = in.peek(0);
        // Some loggers put a colon before the milliseconds.
        if ((mark == '.' || mark == ',' || (mark == ':' && isDigit(in.peek(3)) && !isDigit(in.peek(4))))
                && isDigit(in.peek(1))) {
            in.skip(mark);
            fields.micro = in.fraction();
        }
    }

    private void readZone() {
        int start = in.position();
        in.skipSpaces();
        if (!fields.readZone(in)) {
            in.moveTo(start);
        } else if (fields.hasOffset()) {
            skipZoneRemark();
        }
    }

    /** After the offset, JavaScript adds {@code (Central European Time)}, and Go adds {@code CET m=+0.001}. */
    private void skipZoneRemark() {
        int start = in.position();
        in.skipSpaces();
        if (in.peek(0) == '(' && in.peek(in.remaining() - 1) == ')') {
            in.moveTo(in.position() + in.remaining());
            return;
        }
        if (in.skipOneOf("+-") == NONE ? !in.zoneName().isEmpty() : in.number(2, 4) != NONE) {
            if (in.skip(" m=")) {
                in.skipOneOf("+-");
                in.fraction();
                in.skip('.');
                in.fraction();
            }
        }
        if (!in.atEnd()) {
            in.moveTo(start);
        }
    }

    /** Skips the spaces and words between a date and a time of day, and returns whether there were any. */
    private boolean skipGap() {
        int start = in.position();
        in.skip(',');
        in.skipSpaces();
        if (in.skip("at ") || in.skip("- ")) {
            in.skipSpaces();
        }
        return in.position() > start;
    }

    /** Skips a mark and any spaces after it, and returns the mark. */
    private int skipDateSeparator() {
        int mark = in.skipOneOf("-/._,");
        in.skipSpaces();
        return mark;
    }

    private void skipOrdinalSuffix() {
        if (in.skip("st") || in.skip("nd") || in.skip("rd") || in.skip("th")) {
            in.skip(" of");
        }
    }
}
