package tarn.columns.time;

import static tarn.columns.time.Timestamps.SECOND;

import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import org.jspecify.annotations.Nullable;

/**
 * Converts between UTC and a zone's wall clock, both in microseconds. It caches the period between two offset changes,
 * so nearly every call costs two comparisons. Not thread-safe.
 */
public final class ZoneClock {
    private final ZoneRules rules;
    private long offset;
    private long from;
    private long until;
    private long wallFrom;
    private long wallUntil;

    public ZoneClock(ZoneId zone) {
        rules = zone.getRules();
    }

    /** What is added to UTC to get the wall clock at an instant. */
    public long offsetAt(long micros) {
        if (micros < from || micros >= until) {
            loadPeriod(micros);
        }
        return offset;
    }

    /** The instant at which the offset last changed; {@code Long.MIN_VALUE} if it never has. */
    public long lastChange(long micros) {
        offsetAt(micros);
        return from;
    }

    /** The instant at which the offset next changes; {@code Long.MAX_VALUE} if it never will. */
    public long nextChange(long micros) {
        offsetAt(micros);
        return until;
    }

    /** A repeated wall time means its first occurrence. A skipped one moves forward by the length of the gap. */
    public long toUtc(long wall) {
        if (wall < wallFrom || wall >= wallUntil) {
            LocalDateTime time = LocalDateTime.ofEpochSecond(Math.floorDiv(wall, SECOND), 0, ZoneOffset.UTC);
            ZoneOffsetTransition change = rules.getTransition(time);
            loadPeriod(
                    (change == null ? time.toEpochSecond(rules.getOffset(time)) : change.toEpochSecond() - 1) * SECOND);
        }
        return wall - offset;
    }

    /** The first instant at which the wall clock shows this time or a later one. */
    long firstInstantAtOrAfter(long wall) {
        long micros = toUtc(wall);
        return Math.min(micros, until);
    }

    private void loadPeriod(long micros) {
        Instant second = Instant.ofEpochSecond(Math.floorDiv(micros, SECOND));
        ZoneOffsetTransition before = rules.previousTransition(second.plusSeconds(1));
        ZoneOffsetTransition after = rules.nextTransition(second);
        offset = rules.getOffset(second).getTotalSeconds() * SECOND;
        from = before == null ? Long.MIN_VALUE : before.toEpochSecond() * SECOND;
        until = after == null ? Long.MAX_VALUE : after.toEpochSecond() * SECOND;
        wallFrom = from + greaterOffset(before);
        wallUntil = until + greaterOffset(after);
    }

    private static long greaterOffset(@Nullable ZoneOffsetTransition change) {
        if (change == null) {
            return 0;
        }
        int before = change.getOffsetBefore().getTotalSeconds();
        return Math.max(before, change.getOffsetAfter().getTotalSeconds()) * SECOND;
    }
}
