package tarn.columns.time;

import static tarn.columns.time.Timestamps.DAY;
import static tarn.columns.time.Timestamps.INVALID;
import static tarn.columns.time.Timestamps.SECOND;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.LocalDate;

/** What a time that is sent as a number counts. */
enum NumericTimeUnit {
    SECONDS(BigDecimal.valueOf(SECOND)),
    MILLISECONDS(BigDecimal.valueOf(1_000)),
    MICROSECONDS(BigDecimal.ONE),
    NANOSECONDS(new BigDecimal("0.001")),
    /** Days on the wall clock, as Excel and LibreOffice count them. */
    SPREADSHEET_DAYS(BigDecimal.valueOf(DAY));

    private static final long SPREADSHEET_ORIGIN = LocalDate.of(1899, 12, 30).toEpochDay() * DAY;

    /** Excel counts a 29 February 1900, so the two programs disagree before this day. */
    private static final long FIRST_SPREADSHEET_DAY = 61;

    private static final int MAX_MICROS_DIGITS = 18;

    private final BigDecimal microsEach;

    NumericTimeUnit(BigDecimal microsEach) {
        this.microsEach = microsEach;
    }

    long toMicros(BigDecimal count, ZoneClock clock) {
        BigDecimal micros = count.multiply(microsEach);
        if (micros.precision() - micros.scale() > MAX_MICROS_DIGITS) {
            return INVALID;
        }
        if (this != SPREADSHEET_DAYS) {
            return micros.setScale(0, RoundingMode.FLOOR).longValue();
        }
        // A fraction of a day is rarely exact, and a spreadsheet shows nothing finer than a millisecond.
        long sinceOrigin = micros.setScale(-3, RoundingMode.HALF_UP).longValue();
        return sinceOrigin < FIRST_SPREADSHEET_DAY * DAY ? INVALID : clock.toUtc(SPREADSHEET_ORIGIN + sinceOrigin);
    }
}
