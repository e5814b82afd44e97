package tarn.kit.units;

import java.math.BigDecimal;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A length of time as it was written, such as {@code 90 minutes} or {@code -3d}. The unit is kept, because months and
 * years have no fixed length. Each caller checks that it can use the amount and the unit.
 */
public record TimeSpan(BigDecimal amount, ChronoUnit unit) {
    private static final Pattern AMOUNT_AND_UNIT = Pattern.compile("([+-]?\\d{1,10}(?:\\.\\d{1,6})?)\\s*([a-z]*)");

    /** Reads a number and a unit, in any case. Empty if the text is anything else. */
    public static Optional<TimeSpan> parse(String text) {
        return parse(text, Map.of());
    }

    /**
     * The same, with more names for units.
     *
     * @param extraUnits by lower-case name; the empty name gives the unit of a bare number
     */
    public static Optional<TimeSpan> parse(String text, Map<String, ChronoUnit> extraUnits) {
        Matcher parts = AMOUNT_AND_UNIT.matcher(text.strip().toLowerCase(Locale.ROOT));
        return parts.matches()
                ? parseUnit(parts.group(2), extraUnits).map(unit -> new TimeSpan(new BigDecimal(parts.group(1)), unit))
                : Optional.empty();
    }

    /**
     * The unit with a lower-case name. {@code m} could be a minute or a month, so only {@code extraUnits} can define
     * it.
     */
    public static Optional<ChronoUnit> parseUnit(String name, Map<String, ChronoUnit> extraUnits) {
        return Optional.ofNullable(
                switch (name) {
                    case "ms", "millisecond", "milliseconds" -> ChronoUnit.MILLIS;
                    case "s", "sec", "second", "seconds" -> ChronoUnit.SECONDS;
                    case "min", "minute", "minutes" -> ChronoUnit.MINUTES;
                    case "h", "hour", "hours" -> ChronoUnit.HOURS;
                    case "d", "day", "days" -> ChronoUnit.DAYS;
                    case "w", "week", "weeks" -> ChronoUnit.WEEKS;
                    case "month", "months" -> ChronoUnit.MONTHS;
                    case "year", "years" -> ChronoUnit.YEARS;
                    default -> extraUnits.get(name);
                });
    }

    /** Whether the amount is written without a fraction, and lies between two inclusive bounds. */
    public boolean hasCountBetween(long min, long max) {
        return amount.scale() == 0 && count() >= min && count() <= max;
    }

    /** Whether the unit lies between two inclusive bounds. */
    public boolean hasUnitBetween(ChronoUnit shortest, ChronoUnit longest) {
        return unit.compareTo(shortest) >= 0 && unit.compareTo(longest) <= 0;
    }

    /** The amount, without its fraction. */
    public long count() {
        return amount.longValue();
    }

    /** The length to the nearest millisecond. A month or a year has its average length. */
    public long toMillis() {
        return Math.round(amount.doubleValue() * unit.getDuration().toMillis());
    }
}
