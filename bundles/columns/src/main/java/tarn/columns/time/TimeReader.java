package tarn.columns.time;

import static tarn.columns.time.TimeScanner.NONE;
import static tarn.columns.time.Timestamps.INVALID;

import java.math.BigDecimal;

/**
 * Reads times as senders write them, and never guesses: a value that could mean two times is {@code INVALID}. After
 * each value it tells more about that value, so it is not thread-safe.
 */
public final class TimeReader {
    private static final int ISO_DATE_LENGTH = "2026-03-01".length();
    private static final int MAX_LENGTH = 200;

    private final TimeFormat format;
    private final DateOrder order;
    private final Timestamps iso;
    private final TimeScanner in = new TimeScanner();
    private final TimeFields fields;
    private final SpelledTimeParser spelled;
    private TimeShape shape = TimeShape.OTHER;
    private DateOrder impliedOrder = DateOrder.UNKNOWN;
    private boolean hadTimeOfDay;

    /** What a value looked like. */
    public enum TimeShape {
        /** It matched the strftime codes of the format. */
        FORMATTED,
        NUMBER,
        /** A date that lacks only the order of day and month. */
        UNORDERED,
        /** A date whose year has two digits, and so could also be its day. */
        SHORT_YEAR,
        OTHER
    }

    /** @param settledOrder what the other dates of the body have shown. An order in the format overrides it. */
    public TimeReader(TimeOptions options, DateOrder settledOrder) {
        format = options.format();
        order = format.order.isSettled() ? format.order : settledOrder;
        iso = new Timestamps(options.zone());
        fields = new TimeFields(options.zone());
        spelled = new SpelledTimeParser(in, fields);
    }

    /**
     * Returns UTC microseconds, or {@code INVALID}.
     *
     * @param strict whether the format is meant for this value. If not, it may be meant for another column.
     */
    public long read(char[] text, int offset, int length, boolean strict) {
        impliedOrder = DateOrder.UNKNOWN;
        shape = TimeShape.OTHER;
        // Nearly every time is in ISO 8601, so that is tried before the scanner is set up.
        if (format.pattern == null
                && length > ISO_DATE_LENGTH
                && text[offset] > ' '
                && text[offset + length - 1] > ' ') {
            long micros = iso.parse(text, offset, length);
            if (micros != INVALID) {
                hadTimeOfDay = true;
                return micros;
            }
        }
        in.reset(text, offset, length);
        return in.atEnd() || in.remaining() > MAX_LENGTH
                ? INVALID
                : Timestamps.validOrInvalid(readTrimmed(text, in.position(), in.remaining(), strict));
    }

    /** The same for text that is known to be an optional sign and digits, which is faster. */
    public long readInteger(char[] text, int offset, int length, boolean strict) {
        long micros = format.isExplicit() ? INVALID : EpochUnitDetector.parse(text, offset, length, true);
        if (micros == INVALID) {
            return read(text, offset, length, strict);
        }
        impliedOrder = DateOrder.UNKNOWN;
        shape = TimeShape.NUMBER;
        hadTimeOfDay = true;
        return micros;
    }

    private long readTrimmed(char[] text, int offset, int length, boolean strict) {
        if (format.pattern != null) {
            long micros = format.pattern.parse(in, fields);
            if (micros != INVALID) {
                shape = TimeShape.FORMATTED;
                hadTimeOfDay = fields.hour != NONE;
                return micros;
            }
            in.moveTo(offset);
        }
        long micros = iso.parse(text, offset, length);
        if (micros != INVALID) {
            hadTimeOfDay = length > ISO_DATE_LENGTH;
            return micros;
        }
        return in.isNumberAhead() ? readNumber(text, offset, length, strict) : readSpelled(strict);
    }

    private long readNumber(char[] text, int offset, int length, boolean strict) {
        boolean isInteger = in.digitsAhead() == length;
        long micros = INVALID;
        if (!strict || !format.isExplicit()) {
            hadTimeOfDay = true;
            micros = EpochUnitDetector.parse(text, offset, length, isInteger);
            micros = micros == INVALID ? readSpelled(strict) : micros;
        }
        shape = TimeShape.NUMBER;
        if (micros == INVALID && format.unit != null) {
            BigDecimal count = new BigDecimal(text, offset, length);
            hadTimeOfDay = format.unit != NumericTimeUnit.SPREADSHEET_DAYS || !isInteger;
            return format.unit.toMicros(count, fields.clock());
        }
        return micros;
    }

    private long readSpelled(boolean strict) {
        if (!spelled.parse() || (spelled.isNumericYearLast() && strict && format.pattern != null)) {
            return INVALID;
        }
        hadTimeOfDay = fields.hour != NONE;
        if (spelled.hasShortYear()) {
            if (!format.order.isSettled()) {
                shape = spelled.mayBeClock() ? TimeShape.OTHER : TimeShape.SHORT_YEAR;
                return INVALID;
            }
            fields.year = TimeFields.fullYear(fields.year);
        }
        return spelled.isNumericYearLast() ? orderDayAndMonth() : fields.toMicros();
    }

    private long orderDayAndMonth() {
        int first = fields.day;
        int second = fields.month;
        DateOrder own = first > 12 ? DateOrder.DAY_FIRST : second > 12 ? DateOrder.MONTH_FIRST : DateOrder.UNKNOWN;
        if ((order.isSettled() ? order : own) == DateOrder.MONTH_FIRST) {
            fields.month = first;
            fields.day = second;
        }
        long micros = fields.toMicros();
        if (own == DateOrder.UNKNOWN && first != second && !order.isSettled()) {
            // A weekday may fit only the other order.
            shape = micros == INVALID && fields.weekday == NONE ? TimeShape.OTHER : TimeShape.UNORDERED;
            return INVALID;
        }
        impliedOrder = micros == INVALID ? DateOrder.UNKNOWN : own;
        return micros;
    }

    public TimeShape shape() {
        return shape;
    }

    /** Whether the last value, if it was a time or {@code UNORDERED}, was more than a date. */
    public boolean hadTimeOfDay() {
        return hadTimeOfDay;
    }

    /** The order of day and month, if the last value had a day over 12 to show it. */
    public DateOrder impliedOrder() {
        return impliedOrder;
    }

    /** Why the last value was {@code INVALID}, as a phrase that follows the quoted value. */
    public String whyInvalid() {
        if (format.isExplicit()) {
            return "is not a time in the time_format '" + format.name + "'; correct the one or the other";
        }
        return switch (shape) {
            case NUMBER ->
                "is neither plainly an epoch of this century nor a whole date; say what it is with time_format, such as"
                        + " epoch_s, epoch_ms, excel (a spreadsheet's days) or %y%m%d%H%M%S";
            case UNORDERED ->
                "is ambiguous, since day and month could be either way round; give the time_format day_first or"
                        + " month_first, or write it like 2026-03-01 10:00:00";
            case SHORT_YEAR ->
                "is ambiguous, since its year has two digits; give the time_format day_first or month_first, or codes"
                        + " such as %y/%m/%d %H:%M";
            case FORMATTED, OTHER ->
                format.order.isSettled()
                        ? "is not a valid time in the time_format " + format.name + "; correct the one or the other"
                        : "is not a valid time; write it like 2026-03-01T10:00:00Z, or give its time_format";
        };
    }
}
