package tarn.query.functions.format;

import java.time.ZonedDateTime;
import java.time.temporal.ChronoField;
import java.time.temporal.IsoFields;
import java.time.temporal.JulianFields;
import java.util.function.ToLongFunction;

/** The fields of PostgreSQL's time patterns that are numbers. Where one name starts another, the longer comes first. */
enum TimePatternField {
    YYYY(4, ZonedDateTime::getYear),
    YYY(3, time -> time.getYear() % 1_000),
    YY(2, time -> time.getYear() % 100),
    Y(1, time -> time.getYear() % 10),
    IYYY(4, time -> time.get(IsoFields.WEEK_BASED_YEAR)),
    IYY(3, time -> time.get(IsoFields.WEEK_BASED_YEAR) % 1_000),
    IY(2, time -> time.get(IsoFields.WEEK_BASED_YEAR) % 100),
    IW(2, time -> time.get(IsoFields.WEEK_OF_WEEK_BASED_YEAR)),
    IDDD(
            3,
            time -> (time.get(IsoFields.WEEK_OF_WEEK_BASED_YEAR) - 1) * 7L
                    + time.getDayOfWeek().getValue()),
    ID(1, time -> time.getDayOfWeek().getValue()),
    I(1, time -> time.get(IsoFields.WEEK_BASED_YEAR) % 10),
    CC(2, time -> (time.getYear() + 99) / 100),
    Q(1, time -> time.get(IsoFields.QUARTER_OF_YEAR)),
    MM(2, ZonedDateTime::getMonthValue),
    WW(2, time -> time.get(ChronoField.ALIGNED_WEEK_OF_YEAR)),
    W(1, time -> time.get(ChronoField.ALIGNED_WEEK_OF_MONTH)),
    DDD(3, ZonedDateTime::getDayOfYear),
    DD(2, ZonedDateTime::getDayOfMonth),
    D(1, time -> time.getDayOfWeek().getValue() % 7 + 1),
    J(1, time -> time.getLong(JulianFields.JULIAN_DAY)),
    HH24(2, ZonedDateTime::getHour),
    HH12(2, time -> time.get(ChronoField.CLOCK_HOUR_OF_AMPM)),
    HH(2, time -> time.get(ChronoField.CLOCK_HOUR_OF_AMPM)),
    MI(2, ZonedDateTime::getMinute),
    SSSSS(1, time -> time.get(ChronoField.SECOND_OF_DAY)),
    SSSS(1, time -> time.get(ChronoField.SECOND_OF_DAY)),
    SS(2, ZonedDateTime::getSecond),
    MS(3),
    US(6),
    FF1(1),
    FF2(2),
    FF3(3),
    FF4(4),
    FF5(5),
    FF6(6);

    private final int digits;

    @SuppressWarnings("ImmutableEnumChecker") // The functions have no state.
    private final ToLongFunction<ZonedDateTime> value;

    TimePatternField(int digits, ToLongFunction<ZonedDateTime> value) {
        this.digits = digits;
        this.value = value;
    }

    /** A fraction of the second. */
    TimePatternField(int digits) {
        this(digits, time -> time.getNano() / (long) Math.pow(10, 9 - digits));
    }

    int digits() {
        return digits;
    }

    boolean isFraction() {
        return compareTo(MS) >= 0;
    }

    long of(ZonedDateTime time) {
        return value.applyAsLong(time);
    }
}
