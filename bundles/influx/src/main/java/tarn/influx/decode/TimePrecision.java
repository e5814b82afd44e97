package tarn.influx.decode;

import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;

/** The unit of a body's timestamps, under the names that InfluxDB 1, 2 and 3 have for it. */
public enum TimePrecision {
    NANOSECOND(1, "ns", "n", "nanosecond"),
    MICROSECOND(1_000, "us", "u", "µ", "µs", "microsecond"),
    MILLISECOND(1_000_000, "ms", "millisecond"),
    SECOND(1_000_000_000, "s", "second"),
    MINUTE(60_000_000_000L, "m"),
    HOUR(3_600_000_000_000L, "h"),
    /** Told by each timestamp's size, with InfluxDB 3's bounds. */
    AUTO(1, "auto"),
    /** Nanoseconds, as InfluxDB 1 and 2 assume, unless the sender has plainly forgotten to name a coarser unit. */
    UNSTATED(1, "unstated");

    private static final long AUTO_BOUND = 5_000_000_000L;
    private static final long YEAR_2000 = 946_684_800L;
    private static final long YEAR_2100 = 4_102_444_800L;

    private final long nanos;
    private final long greatest;

    @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
    private final List<String> names;

    TimePrecision(long nanos, String... names) {
        this.nanos = nanos;
        this.greatest = Long.MAX_VALUE / nanos;
        this.names = List.of(names);
    }

    public static TimePrecision named(String name) {
        String lowerCase = name.strip().toLowerCase(Locale.ROOT);
        for (TimePrecision precision : values()) {
            if (precision.names.contains(lowerCase)) {
                return precision;
            }
        }
        throw new TarnException(
                ErrorCode.BAD_OPTION, "The precision '" + name + "' is unknown. Give ns, us, ms, s, m, h or auto.");
    }

    public String shortName() {
        return names.get(0);
    }

    /** Why a timestamp cannot be read in this precision; null if it can. */
    @Nullable
    String problemWith(long timestamp) {
        TimePrecision unit = unitOf(timestamp);
        if (Math.abs(timestamp) > unit.greatest) {
            return "the timestamp %d is not between 1677 and 2262 with precision=%s. Give the precision that it has"
                    .formatted(timestamp, shortName());
        }
        if (this == UNSTATED && bySize(timestamp) != NANOSECOND) {
            TimePrecision likely = bySize(timestamp);
            long seconds = timestamp * likely.nanos / SECOND.nanos;
            if (seconds >= YEAR_2000 && seconds < YEAR_2100) {
                return "the timestamp %d is in 1970 as nanoseconds, the default. Give precision=%s, or ns if that is meant"
                        .formatted(timestamp, likely.shortName());
            }
        }
        return null;
    }

    long toMicros(long timestamp) {
        return Math.floorDiv(timestamp * unitOf(timestamp).nanos, MICROSECOND.nanos);
    }

    private TimePrecision unitOf(long timestamp) {
        return this == AUTO ? bySize(timestamp) : this;
    }

    private static TimePrecision bySize(long timestamp) {
        long size = Math.abs(timestamp);
        if (size >= AUTO_BOUND * 1_000_000) {
            return NANOSECOND;
        }
        return size >= AUTO_BOUND * 1_000 ? MICROSECOND : size >= AUTO_BOUND ? MILLISECOND : SECOND;
    }
}
