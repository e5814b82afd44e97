package tarn.kit.units;

import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;

/** How long a table or a view keeps its rows: the value of the setting {@code retention}. */
public record RetentionPeriod(long count, ChronoUnit unit) {
    private static final Duration LONGEST = ChronoUnit.MILLENNIA.getDuration();

    /**
     * Reads a whole number of seconds, minutes, hours, days, weeks, months or years.
     *
     * @throws TarnException {@code BAD_OPTION} for anything else
     */
    public static RetentionPeriod parse(String text) {
        return TimeSpan.parse(text)
                .filter(span -> span.hasCountBetween(1, Long.MAX_VALUE)
                        && span.hasUnitBetween(ChronoUnit.SECONDS, ChronoUnit.YEARS)
                        && span.toMillis() <= LONGEST.toMillis())
                .map(span -> new RetentionPeriod(span.count(), span.unit()))
                .orElseThrow(() -> new TarnException(
                        ErrorCode.BAD_OPTION,
                        ("'%s' is not a retention. Give a whole number of seconds, minutes, hours, days, weeks, months"
                                        + " or years, from 1 second to 1000 years, such as '30 days'.")
                                .formatted(text)));
    }

    /** The time before which rows have expired. Months and years go by the calendar, in UTC. */
    public long cutoffMicros(long nowMicros) {
        OffsetDateTime now = Instant.EPOCH.plus(nowMicros, ChronoUnit.MICROS).atOffset(ZoneOffset.UTC);
        return nowMicros - Duration.between(now.minus(count, unit), now).toSeconds() * 1_000_000;
    }

    /** Its length, with months and years at their average. */
    public Duration length() {
        return unit.getDuration().multipliedBy(count);
    }

    /** As it is saved and shown, such as {@code 30 days}. */
    public String text() {
        String plural = unit.name().toLowerCase(Locale.ROOT);
        return count + " " + (count == 1 ? plural.substring(0, plural.length() - 1) : plural);
    }
}
