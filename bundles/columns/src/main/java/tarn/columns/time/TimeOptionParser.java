package tarn.columns.time;

import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.kit.units.TimeSpan;

/** Parses a point in time that is given as a command option. */
public final class TimeOptionParser {
    private static final long MAX_UNITS_AGO = 99_999;

    private TimeOptionParser() {}

    /** Reads {@code now()}, a time ago such as {@code -3d} or {@code -12h}, or a time in the node's zone. */
    public static long parse(String text) {
        Optional<TimeSpan> ago = text.startsWith("-") ? TimeSpan.parse(text.substring(1)) : Optional.empty();
        if (ago.isPresent()
                && ago.get().hasCountBetween(0, MAX_UNITS_AGO)
                && ago.get().hasUnitBetween(ChronoUnit.HOURS, ChronoUnit.DAYS)) {
            return Timestamps.now() - TimeUnit.MILLISECONDS.toMicros(ago.get().toMillis());
        }
        long micros = text.equals("now()") ? Timestamps.now() : new Timestamps(ZoneId.systemDefault()).parse(text);
        if (micros == Timestamps.INVALID) {
            throw new TarnException(
                    ErrorCode.BAD_OPTION, "'" + text + "' is not a time. Write 2026-03-01 10:00, -3d or -12h.");
        }
        return micros;
    }
}
