package tarn.store.rows.postgres;

import java.math.BigDecimal;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.Optional;
import tarn.api.query.Expr;
import tarn.columns.time.Buckets;
import tarn.columns.time.Timestamps;

/**
 * Equal steps of UTC, none of which crosses the edge of a bucket. PostgreSQL groups by these and Tarn then finds each one's
 * bucket, so the server's time zone data plays no part. In a zone that keeps one offset they are mostly the buckets
 * themselves.
 *
 * @param since the time before which a zone's offsets were too odd for bins, and rows are left as they are
 */
record Bins(long width, long origin, long since) {
    private static final long REGULAR = 15 * Timestamps.MINUTE;
    private static final long WIDEST = 20_000 * Timestamps.DAY;

    /** Every zone repeats its yearly rule well before this. */
    private static final Instant SETTLED = Instant.parse("2090-01-01T00:00:00Z");

    /** Before any stored time, since some versions of date_bin are wrong about times before the origin. */
    private static final long LONG_AGO = -720_000 * Timestamps.DAY;

    static Optional<Bins> of(Expr.Bucket bucket) {
        Buckets inUtc = new Buckets(bucket.unit(), bucket.count(), ZoneOffset.UTC);
        boolean calendar = bucket.unit().compareTo(ChronoUnit.MONTHS) >= 0;
        long width = calendar ? Timestamps.DAY : inUtc.end(0) - inUtc.start(0);
        ZoneRules rules = bucket.zone().getRules();
        long offset = micros(rules.getOffset(SETTLED));
        if (rules.isFixedOffset()) {
            return width > WIDEST
                    ? Optional.empty()
                    : Optional.of(new Bins(width, inUtc.start(0) - offset, Long.MIN_VALUE));
        }
        width = gcd(gcd(width, Timestamps.DAY), offset);
        ZoneOffsetTransition change = rules.previousTransition(SETTLED);
        for (; change != null; change = rules.previousTransition(change.getInstant())) {
            long step = gcd(Timestamps.micros(change.getInstant()), micros(change.getOffsetBefore()));
            if (step % REGULAR != 0 || change.toEpochSecond() < 0) {
                return Optional.of(new Bins(width, 0, roundUp(change, width)));
            }
            width = gcd(width, step);
        }
        return Optional.of(new Bins(width, 0, Long.MIN_VALUE));
    }

    String sql(String time) {
        String bin = "date_bin('%s seconds', %s, %s)"
                .formatted(
                        BigDecimal.valueOf(width, 6).stripTrailingZeros().toPlainString(),
                        time,
                        PostgresDialect.timestamp(LONG_AGO - Math.floorMod(LONG_AGO - origin, width)));
        return since == Long.MIN_VALUE
                ? bin
                : "(CASE WHEN %1$s >= %2$s THEN %3$s ELSE %1$s END)"
                        .formatted(time, PostgresDialect.timestamp(since), bin);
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
