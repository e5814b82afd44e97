package tarn.columns.time;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Random;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tarn.api.data.ColumnType;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.query.Expr;
import tarn.api.query.Interval;
import tarn.columns.testing.NaiveExpressions;

class TimeBucketsTest {
    private static final Expr TIME = new Expr.Ref("t", ColumnType.TIMESTAMP);
    private static final List<ChronoUnit> UNITS = List.of(
            ChronoUnit.SECONDS,
            ChronoUnit.MINUTES,
            ChronoUnit.HOURS,
            ChronoUnit.DAYS,
            ChronoUnit.WEEKS,
            ChronoUnit.MONTHS,
            ChronoUnit.YEARS);

    @ParameterizedTest
    @CsvSource({
        "MINUTES, 90, utc, 2026-03-01T10:29:00Z, 2026-03-01T09:00:00Z, 2026-03-01T10:30:00Z",
        "WEEKS, 1, utc, 2026-03-01T10:00:00Z, 2026-02-23T00:00:00Z, 2026-03-02T00:00:00Z",
        "MONTHS, 3, utc, 2026-03-01T10:00:00Z, 2026-01-01T00:00:00Z, 2026-04-01T00:00:00Z",
        "DAYS, 1, utc, 1969-12-31T23:59:59Z, 1969-12-31T00:00:00Z, 1970-01-01T00:00:00Z",
        "MONTHS, 1, Asia/Shanghai, 2026-01-31T17:00:00Z, 2026-01-31T16:00:00Z, 2026-02-28T16:00:00Z",
        "HOURS, 1, Asia/Kathmandu, 2026-03-01T10:00:00Z, 2026-03-01T09:15:00Z, 2026-03-01T10:15:00Z",
        "DAYS, 1, pt, 2026-03-08T09:00:00Z, 2026-03-08T08:00:00Z, 2026-03-09T07:00:00Z",
        "HOURS, 1, Europe/Berlin, 2026-10-25T00:30:00Z, 2026-10-25T00:00:00Z, 2026-10-25T01:00:00Z",
        "HOURS, 1, Europe/Berlin, 2026-10-25T01:30:00Z, 2026-10-25T01:00:00Z, 2026-10-25T02:00:00Z",
        "HOURS, 2, Europe/Berlin, 2026-10-25T00:30:00Z, 2026-10-25T00:00:00Z, 2026-10-25T03:00:00Z",
        "DAYS, 1, America/Sao_Paulo, 2018-11-04T12:00:00Z, 2018-11-04T03:00:00Z, 2018-11-05T02:00:00Z"
    })
    void bucketsFollowTheZonesClock(
            ChronoUnit unit, long count, String zone, Instant time, Instant start, Instant end) {
        TimeBuckets buckets = new TimeBuckets(unit, count, TimeZoneNames.resolve(zone));

        assertEquals(start, Timestamps.instant(buckets.start(Timestamps.micros(time))));
        assertEquals(end, Timestamps.instant(buckets.end(Timestamps.micros(time))));
    }

    @Test
    void everyZoneAgreesWithJavaTimeAroundItsChanges() {
        Random random = new Random(1);
        for (String name : new TreeSet<>(ZoneId.getAvailableZoneIds())) {
            ZoneId zone = ZoneId.of(name);
            for (int round = 0; round < 8; round++) {
                ChronoUnit unit = UNITS.get(random.nextInt(UNITS.size()));
                long count = List.of(1, 1, 2, 5, 7, 45, 90).get(random.nextInt(7));
                Instant near = Instant.ofEpochSecond(random.nextLong(-1_000_000_000, 2_000_000_000));
                var change = zone.getRules().nextTransition(near);
                long centre = Timestamps.micros(change == null ? near : change.getInstant());
                long months = unit.compareTo(ChronoUnit.MONTHS) >= 0 ? random.nextInt(5) : 0;
                Interval offset = round % 2 == 0
                        ? Interval.ZERO
                        : new Interval(months, random.nextInt(-9, 40) * 10 * Timestamps.MINUTE);
                Expr.Bucket bucket = new Expr.Bucket(TIME, unit, count, zone, offset);
                TimeBuckets buckets = TimeBuckets.of(bucket);
                for (int i = 0; i < 6; i++) {
                    long time = centre + random.nextInt(-18, 18) * 10 * Timestamps.MINUTE - random.nextInt(2);
                    long start = NaiveExpressions.bucketStart(bucket, time);
                    long end = buckets.end(time);
                    String which = bucket + " at " + Timestamps.instant(time);
                    assertEquals(start, buckets.start(time), which);
                    assertTrue(start <= time && time < end, which);
                    assertEquals(start, NaiveExpressions.bucketStart(bucket, end - 1), which);
                    assertNotEquals(start, NaiveExpressions.bucketStart(bucket, end), which);
                }
            }
        }
    }

    @ParameterizedTest
    @CsvSource({
        "60 minutes, 2 days, HOURS, 1, 0",
        "1500 ms, 0, MILLIS, 1500, 0",
        "1 day, -18 hours, DAYS, 1, 6 hours",
        "1 week, 0, DAYS, 7, 0",
        "7 days, 4 days, WEEKS, 1, 0",
        "12 months, 30 years 3 months, YEARS, 1, 3 months"
    })
    void equalBucketsHaveOneForm(String width, String edge, ChronoUnit unit, long count, String offset) {
        assertEquals(
                new Expr.Bucket(TIME, unit, count, ZoneOffset.UTC, IntervalParser.parse(offset)),
                TimeBuckets.canonical(
                        TIME, IntervalParser.parse(width), ZoneId.of("Etc/UTC"), IntervalParser.parse(edge)));
    }

    @ParameterizedTest
    @ValueSource(longs = {0, -1, Long.MAX_VALUE})
    void impossibleWidthsAreRefused(long count) {
        TarnException failure =
                assertThrows(TarnException.class, () -> new TimeBuckets(ChronoUnit.DAYS, count, ZoneOffset.UTC));

        assertEquals(ErrorCode.BAD_OPTION, failure.code());
    }
}
