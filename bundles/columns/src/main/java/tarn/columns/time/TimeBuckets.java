package tarn.columns.time;

import static tarn.columns.time.Timestamps.DAY;
import static tarn.columns.time.Timestamps.HOUR;

import java.time.LocalDate;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.query.Expr;
import tarn.api.query.Interval;

/**
 * Computes the buckets of {@link Expr.Bucket}: equal steps of a zone's wall clock, counted from 1970-01-01, or for
 * weeks from the Monday before it, and moved by an offset on that clock. Buckets of an hour or less also end where the
 * UTC offset changes, so the two passes of a repeated hour are separate. Not thread-safe.
 */
public final class TimeBuckets {
    private static final LocalDate EPOCH = LocalDate.EPOCH;
    private static final long MONDAY = -3 * DAY;
    private static final long MAX_WIDTH = 3_660_000 * DAY;
    private static final List<ChronoUnit> FIXED_UNITS = List.of(
            ChronoUnit.WEEKS,
            ChronoUnit.DAYS,
            ChronoUnit.HOURS,
            ChronoUnit.MINUTES,
            ChronoUnit.SECONDS,
            ChronoUnit.MILLIS,
            ChronoUnit.MICROS);

    private final ZoneClock clock;
    private final long months;
    private final long width;
    private final long origin;
    private final long originMonth;

    private long cachedFrom;
    private long cachedUntil;
    private long cachedStart;

    public TimeBuckets(ChronoUnit unit, long count, ZoneId zone) {
        this(unit, count, zone, Interval.ZERO);
    }

    private TimeBuckets(ChronoUnit unit, long count, ZoneId zone, Interval offset) {
        long unitMicros = micros(unit);
        if (count < 1 || unitMicros < 1 || count > MAX_WIDTH / unitMicros) {
            throw new TarnException(
                    ErrorCode.BAD_OPTION,
                    "Cannot make buckets of " + count + " " + unit.name().toLowerCase(Locale.ROOT)
                            + ". Give a count of at least 1, and a width of at most 10,000 years.");
        }
        clock = new ZoneClock(zone);
        months = count * IntervalParser.monthsIn(unit);
        width = count * unitMicros;
        origin = (unit == ChronoUnit.WEEKS ? MONDAY : 0) + offset.micros();
        originMonth = offset.months();
    }

    public static TimeBuckets of(Expr.Bucket bucket) {
        return new TimeBuckets(bucket.unit(), bucket.count(), bucket.zone(), bucket.offset());
    }

    /**
     * The one expression for buckets of a width: it has the largest unit that fits, and the least offset.
     *
     * @param edge where some bucket starts, counted from 1970-01-01 00:00 on the zone's clock
     */
    public static Expr.Bucket canonical(Expr time, Interval width, ZoneId zone, Interval edge) {
        if (Math.min(width.months(), width.micros()) != 0 || width.equals(Interval.ZERO)) {
            throw new TarnException(
                    ErrorCode.SQL_FAILURE,
                    "A bucket's width must be more than zero, and cannot mix months or years with shorter units. Write it like '15 minutes' or '3 months'.");
        }
        if (width.months() > 0) {
            ChronoUnit unit = width.months() % 12 == 0 ? ChronoUnit.YEARS : ChronoUnit.MONTHS;
            Interval offset = new Interval(Math.floorMod(edge.months(), width.months()), edge.micros());
            return new Expr.Bucket(
                    time, unit, width.months() / IntervalParser.monthsIn(unit), zone.normalized(), offset);
        }
        if (edge.months() != 0) {
            throw new TarnException(
                    ErrorCode.SQL_FAILURE,
                    "Only buckets of months or years can be offset by months. Give the offset in days or hours.");
        }
        long offset = Math.floorMod(edge.micros(), width.micros());
        ChronoUnit unit = FIXED_UNITS.stream()
                .filter(candidate ->
                        width.micros() % micros(candidate) == 0 && (candidate != ChronoUnit.WEEKS || offset != 0))
                .findFirst()
                .orElseThrow();
        long fromOrigin = unit == ChronoUnit.WEEKS ? Math.floorMod(offset - MONDAY, width.micros()) : offset;
        return new Expr.Bucket(
                time, unit, width.micros() / micros(unit), zone.normalized(), new Interval(0, fromOrigin));
    }

    private static long micros(ChronoUnit unit) {
        return TimeUnit.MICROSECONDS.convert(unit.getDuration());
    }

    /** The first instant of the bucket that holds a time. */
    public long start(long micros) {
        if (micros < cachedFrom || micros >= cachedUntil) {
            locate(micros);
        }
        return cachedStart;
    }

    /**
     * The first later instant that is in another bucket. A range lies in one bucket if {@code max < end(min)}.
     * Comparing the starts is not enough, because a clock that is set back can return to an earlier bucket.
     */
    public long end(long micros) {
        long start = start(micros);
        long end = cachedUntil;
        while (end == clock.nextChange(end - 1) && start(end) == start) {
            end = cachedUntil;
        }
        return end;
    }

    /** The index of the first time after {@code times[from]} that may be in another bucket, or {@code to}. */
    public int runEnd(long[] times, int from, int to) {
        start(times[from]);
        long first = cachedFrom;
        long span = cachedUntil - 1 - first;
        int at = from + 1;
        for (; at < to; at++) {
            long distance = times[at] - first;
            if ((distance | (span - distance)) < 0) {
                break;
            }
        }
        return at;
    }

    /** Caches a time's bucket, and the part of that bucket around the time in which the offset is constant. */
    private void locate(long micros) {
        long offset = clock.offsetAt(micros);
        long wall = micros + offset;
        long wallStart;
        long wallEnd;
        if (months == 0) {
            wallStart = wall - Math.floorMod(wall - origin, width);
            wallEnd = wallStart + width;
        } else {
            LocalDate date = LocalDate.ofEpochDay(Math.floorDiv(wall - origin, DAY));
            long month = (date.getYear() - EPOCH.getYear()) * 12L + date.getMonthValue() - 1;
            LocalDate first = EPOCH.plusMonths(month - Math.floorMod(month - originMonth, months));
            wallStart = first.toEpochDay() * DAY + origin;
            wallEnd = first.plusMonths(months).toEpochDay() * DAY + origin;
        }
        cachedFrom = Math.max(wallStart - offset, clock.lastChange(micros));
        cachedUntil = Math.min(wallEnd - offset, clock.nextChange(micros));
        cachedStart = width <= HOUR ? cachedFrom : clock.firstInstantAtOrAfter(wallStart);
    }
}
