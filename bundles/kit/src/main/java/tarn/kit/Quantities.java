package tarn.kit;

import java.time.Duration;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Numbers with units, as commands spell them. */
public final class Quantities {
    private static final Pattern AMOUNT = Pattern.compile("(\\d{1,10}(?:\\.\\d{1,6})?)\\s*([a-z]*)");

    private Quantities() {}

    /** A bare number is seconds. */
    public static Optional<Duration> duration(String text) {
        return scaled(text, unit -> switch (unit) {
                    case "ms", "millisecond", "milliseconds" -> 1L;
                    case "", "s", "sec", "second", "seconds" -> 1_000L;
                    case "min", "minute", "minutes" -> 60_000L;
                    case "h", "hour", "hours" -> 3_600_000L;
                    case "d", "day", "days" -> 86_400_000L;
                    case "w", "week", "weeks" -> 604_800_000L;
                    default -> 0L;
                })
                // Callers count in nanoseconds, which hold 292 years.
                .filter(millis -> millis <= Duration.ofDays(36_500).toMillis())
                .map(Duration::ofMillis);
    }

    /** A bare number is bytes, and a KB is 1,024 of them. */
    public static Optional<Long> bytes(String text) {
        return scaled(text, unit -> switch (unit) {
            case "", "b", "byte", "bytes" -> 1L;
            case "k", "kb", "kib" -> 1L << 10;
            case "m", "mb", "mib" -> 1L << 20;
            case "g", "gb", "gib" -> 1L << 30;
            default -> 0L;
        });
    }

    /** As {@code HH:MM:SS}; the hours may pass 24. */
    public static String clock(Duration time) {
        return String.format(Locale.ROOT, "%02d:%02d:%02d", time.toHours(), time.toMinutesPart(), time.toSecondsPart());
    }

    private static Optional<Long> scaled(String text, Function<String, Long> sizeOfUnit) {
        Matcher amount = AMOUNT.matcher(text.strip().toLowerCase(Locale.ROOT));
        long unit = amount.matches() ? sizeOfUnit.apply(amount.group(2)) : 0;
        return unit == 0 ? Optional.empty() : Optional.of(Math.round(Double.parseDouble(amount.group(1)) * unit));
    }
}
