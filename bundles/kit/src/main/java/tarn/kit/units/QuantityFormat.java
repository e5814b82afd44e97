package tarn.kit.units;

import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Parses and prints durations and sizes, as commands spell them. */
public final class QuantityFormat {
    private static final Pattern SIZE = Pattern.compile("(\\d{1,10}(?:\\.\\d{1,6})?)\\s*([a-z]*)");

    private QuantityFormat() {}

    /** A bare number is seconds. */
    public static Optional<Duration> parseDuration(String text) {
        return TimeSpan.parse(text, Map.of("", ChronoUnit.SECONDS))
                .filter(span -> span.amount().signum() >= 0 && span.hasUnitBetween(ChronoUnit.MILLIS, ChronoUnit.WEEKS))
                .map(TimeSpan::toMillis)
                // Callers count in nanoseconds, which hold 292 years.
                .filter(millis -> millis <= Duration.ofDays(36_500).toMillis())
                .map(Duration::ofMillis);
    }

    /** A bare number is bytes, and a KB is 1,024 of them. */
    public static Optional<Long> parseBytes(String text) {
        Matcher size = SIZE.matcher(text.strip().toLowerCase(Locale.ROOT));
        long unit = size.matches() ? bytesPerUnit(size.group(2)) : 0;
        return unit == 0 ? Optional.empty() : Optional.of(Math.round(Double.parseDouble(size.group(1)) * unit));
    }

    /** As {@code HH:MM:SS}; the hours may pass 24. */
    public static String formatClock(Duration time) {
        return String.format(Locale.ROOT, "%02d:%02d:%02d", time.toHours(), time.toMinutesPart(), time.toSecondsPart());
    }

    /** With one decimal in the largest unit that fits, such as {@code 1.5GB}. */
    public static String formatBytes(long bytes) {
        int power = Math.min(3, (63 - Long.numberOfLeadingZeros(Math.max(1, bytes))) / 10);
        String number = String.format(Locale.ROOT, "%.1f", bytes / (double) (1L << (10 * power)));
        return number.replace(".0", "") + List.of("B", "KB", "MB", "GB").get(power);
    }

    /** 0 for an unknown unit. */
    private static long bytesPerUnit(String unit) {
        return switch (unit) {
            case "", "b", "byte", "bytes" -> 1L;
            case "k", "kb", "kib" -> 1L << 10;
            case "m", "mb", "mib" -> 1L << 20;
            case "g", "gb", "gib" -> 1L << 30;
            case "t", "tb", "tib" -> 1L << 40;
            default -> 0L;
        };
    }
}
