package tarn.store.rows.postgres;

import java.math.BigDecimal;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.Optional;
import tarn.api.query.Expr;
import tarn.columns.time.TimeBuckets;
import tarn.columns.time.Timestamps;

/**
 * Fixed-width UTC intervals, none of which crosses a bucket boundary. PostgreSQL groups by bin and Tarn then maps each
 * bin to its bucket, so the server's time zone data is never used. In a fixed-offset zone the bins are usually the
 * buckets themselves.
 *
 * @param since the time before which the zone's offsets were too irregular for bins; earlier times are not binned
 */
record PostgresTimeBins(long width, long origin, long since) {
    private static final long REGULAR_OFFSET_STEP = 15 * Timestamps.MINUTE;
    private static final long MAX_WIDTH = 20_000 * Timestamps.DAY;

    /** Every zone follows a fixed yearly rule well before this. */
    private static final Instant RULES_STABLE_AT = Instant.parse("2090-01-01T00:00:00Z");

    /** The origin precedes every stored time, because some versions of date_bin are wrong for times before it. */
    private static final long BEFORE_ALL_DATA = -720_000 * Timestamps.DAY;

    static Optional<PostgresTimeBins> of(Expr.Bucket bucket) {
        TimeBuckets inUtc = TimeBuckets.of(
                new Expr.Bucket(bucket.time(), bucket.unit(), bucket.count(), ZoneOffset.UTC, bucket.offset()));
        boolean calendar = bucket.unit().compareTo(ChronoUnit.MONTHS) >= 0;
        long width = calendar ? Timestamps.DAY : inUtc.end(0) - inUtc.start(0);
        ZoneRules rules = bucket.zone().getRules();
        long offset = micros(rules.getOffset(RULES_STABLE_AT));
        if (rules.isFixedOffset()) {
            return width > MAX_WIDTH
                    ? Optional.empty()
                    : Optional.of(new PostgresTimeBins(width, inUtc.start(0) - offset, Long.MIN_VALUE));
        }
        width = gcd(gcd(width, Timestamps.DAY), gcd(offset, inUtc.start(0)));
        ZoneOffsetTransition change = rules.previousTransition(RULES_STABLE_AT);
        for (; change != null; change = rules.previousTransition(change.getInstant())) {
            long step = gcd(Timestamps.micros(change.getInstant()), micros(change.getOffsetBefore()));
            if (step % REGULAR_OFFSET_STEP != 0 || change.toEpochSecond() < 0) {
                return Optional.of(new PostgresTimeBins(width, 0, roundUp(change, width)));
            }
            width = gcd(width, step);
        }
        return Optional.of(new PostgresTimeBins(width, 0, Long.MIN_VALUE));
    }

    String toSql(String time) {
        String bin = "date_bin('%s seconds', %s, %s)"
                .formatted(
                        BigDecimal.valueOf(width, 6).stripTrailingZeros().toPlainString(),
                        time,
                        PostgresDialect.timestampLiteral(
                                BEFORE_ALL_DATA - Math.floorMod(BEFORE_ALL_DATA - origin, width)));
        return since == Long.MIN_VALUE
                ? bin
                : "(CASE WHEN %1$s >= %2$s THEN %3$s ELSE %1$s END)"
                        .formatted(time, PostgresDialect.timestampLiteral(since), bin);
    }

    private static long roundUp(ZoneOffsetTransition change, long width) {
        long time = Timestamps.micros(change.getInstant());
        return time + Math.floorMod(-time, width);
    }

    private static long micros(ZoneOffset offset) {
        return offset.getTotalSeconds() * Timestamps.SECOND;
    }

    private static long gcd(long a, long b) {
        return b == 0 ? Math.abs(a) : gcd(b, a % b);
    }
}
