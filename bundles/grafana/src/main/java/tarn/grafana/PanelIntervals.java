package tarn.grafana;

import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.LongStream;
import tarn.kit.units.TimeSpan;

/** Formats intervals as the first two arguments of {@code increments} and {@code period}, such as "minute, 5". */
final class PanelIntervals {
    private static final long DAY = 86_400;
    private static final long[] ROUND_SECONDS = {
        1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1_800, 3_600, 7_200, 10_800, 21_600, 43_200
    };
    private static final long MAX_COUNT = 999_999_999;

    private PanelIntervals() {}

    /** The payload's {@code interval}; empty if it is missing or {@code optimize}. */
    static Optional<String> fromPayload(PanelPayload payload, DashboardContext dashboard) {
        return payload.text("interval").filter(text -> !text.equals("optimize")).map(text -> {
            if (text.equals("dashboard")) {
                return ofSeconds(dashboard.intervalSeconds());
            }
            TimeSpan interval = TimeSpan.parse(text)
                    .filter(span -> span.hasCountBetween(0, MAX_COUNT)
                            && span.hasUnitBetween(ChronoUnit.SECONDS, ChronoUnit.YEARS))
                    .orElseThrow(() ->
                            PanelPayload.badOption("The payload's interval must be optimize, dashboard or a length"
                                    + " such as '5 minutes', not '" + text + "'."));
            String plural = interval.unit().name().toLowerCase(Locale.ROOT);
            return plural.substring(0, plural.length() - 1) + ", " + interval.count();
        });
    }

    /**
     * The narrowest width at which {@code points} buckets cover the range. Unless it must be exact, it is rounded up to
     * a usual step such as 5 minutes.
     */
    static String bucketWidthFor(long rangeSeconds, long points, boolean exact) {
        long minSeconds = (rangeSeconds - 1) / points + 1;
        long wholeDays = ((minSeconds - 1) / DAY + 1) * DAY;
        return ofSeconds(
                exact
                        ? minSeconds
                        : LongStream.of(ROUND_SECONDS)
                                .filter(step -> step >= minSeconds)
                                .findFirst()
                                .orElse(wholeDays));
    }

    private static String ofSeconds(long seconds) {
        if (seconds % DAY == 0) {
            return "day, " + seconds / DAY;
        }
        if (seconds % 3_600 == 0) {
            return "hour, " + seconds / 3_600;
        }
        return seconds % 60 == 0 ? "minute, " + seconds / 60 : "second, " + seconds;
    }
}
