package tarn.columns.time;

import static tarn.columns.time.Timestamps.DAY;
import static tarn.columns.time.Timestamps.HOUR;

import java.time.LocalDate;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.query.Expr;

/**
 * Computes the buckets of {@code increments}: equal steps of a zone's wall clock, counted from 1970-01-01, or for weeks
 * from the Monday before it. Buckets of an hour or less also end where the UTC offset changes, so the two passes of a
 * repeated hour are separate. Not thread-safe.
 */
public final class TimeBuckets {
    private static final LocalDate EPOCH = LocalDate.EPOCH;
    private static final long MONDAY = -3 * DAY;
    private static final long MAX_WIDTH = 3_660_000 * DAY;

    private final ZoneClock clock;
    private final long months;
    private final long width;
    private final long origin;

    private long cachedFrom;
    private long cachedUntil;
    private long cachedStart;

    public TimeBuckets(ChronoUnit unit, long count, ZoneId zone) {
        long unitMicros = TimeUnit.MICROSECONDS.convert(unit.getDuration());
        if (count < 1 || unitMicros < 1 || count > MAX_WIDTH / unitMicros) {
            throw new TarnException(
                    ErrorCode.BAD_OPTION,
                    "Cannot make buckets of " + count + " " + unit.name().toLowerCase(Locale.ROOT)
                            + ". Give a count of at least 1, and a width of at most 10,000 years.");
        }
        clock = new ZoneClock(zone);
        months = unit == ChronoUnit.YEARS ? count * 12 : unit == ChronoUnit.MONTHS ? count : 0;
        width = count * unitMicros;
        origin = unit == ChronoUnit.WEEKS ? MONDAY : 0;
    }

    public static TimeBuckets of(Expr.Bucket bucket) {
        return new TimeBuckets(bucket.unit(), bucket.count(), bucket.zone());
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
            LocalDate date = LocalDate.ofEpochDay(Math.floorDiv(wall, DAY));
            long month = (date.getYear() - EPOCH.getYear()) * 12L + date.getMonthValue() - 1;
            LocalDate first = EPOCH.plusMonths(month - Math.floorMod(month, months));
            wallStart = first.toEpochDay() * DAY;
            wallEnd = first.plusMonths(months).toEpochDay() * DAY;
        }
        cachedFrom = Math.max(wallStart - offset, clock.lastChange(micros));
        cachedUntil = Math.min(wallEnd - offset, clock.nextChange(micros));
        cachedStart = width <= HOUR ? cachedFrom : clock.firstInstantAtOrAfter(wallStart);
    }
}
