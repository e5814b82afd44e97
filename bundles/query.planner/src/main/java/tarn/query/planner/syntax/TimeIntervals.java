package tarn.query.planner.syntax;

import java.time.DateTimeException;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import tarn.columns.time.Timestamps;
import tarn.kit.units.TimeSpan;

/** Parses and applies SQL intervals. Months and years follow the calendar; the other units have a fixed length. */
public final class TimeIntervals {
    private static final long MAX_COUNT = 999_999_999;

    /** As in AnyLog, t is a minute and m is a month. */
    private static final Map<String, ChronoUnit> SQL_UNITS =
            Map.of("t", ChronoUnit.MINUTES, "m", ChronoUnit.MONTHS, "y", ChronoUnit.YEARS);

    private static final Set<ChronoUnit> UNITS = Set.of(
            ChronoUnit.SECONDS,
            ChronoUnit.MINUTES,
            ChronoUnit.HOURS,
            ChronoUnit.DAYS,
            ChronoUnit.WEEKS,
            ChronoUnit.MONTHS,
            ChronoUnit.YEARS);

    private TimeIntervals() {}

    public static boolean isUnit(String word) {
        return findUnit(word).isPresent();
    }

    private static Optional<ChronoUnit> findUnit(String word) {
        return TimeSpan.parseUnit(word, SQL_UNITS).filter(UNITS::contains);
    }

    /** Reads text such as {@code 3d} or {@code -1 hour}. */
    public static Optional<SyntaxNode.Interval> tryParse(String text) {
        return TimeSpan.parse(text, SQL_UNITS)
                .filter(span -> span.hasCountBetween(-MAX_COUNT, MAX_COUNT) && UNITS.contains(span.unit()))
                .map(span -> new SyntaxNode.Interval(span.count(), span.unit()));
    }

    public static SyntaxNode.Interval parse(String text) {
        return tryParse(text)
                .orElseThrow(
                        () -> SqlErrors.syntaxError(
                                SqlErrors.quote(text)
                                        + " is not a length of time. Write a whole number and a unit from second to year, as in 90 minutes."));
    }

    /** Reads the first two arguments of {@code increments} or {@code period}. */
    public static SyntaxNode.Interval fromArguments(SyntaxNode.Call call) {
        String word = unitWord(call.arguments().get(0));
        ChronoUnit unit = findUnit(word)
                .orElseThrow(() -> SqlErrors.semanticError(SqlErrors.quote(word) + " is not a unit of " + call.name()
                        + "(). Use second, minute, hour, day, week, month or year."));
        long count = requirePositive(call.arguments().get(1), "The number of units in " + call.name() + "()");
        if (count > 10_000 * micros(ChronoUnit.YEARS) / micros(unit)) {
            throw SqlErrors.semanticError(call.name() + "() spans more than 10,000 years. Use fewer units.");
        }
        return new SyntaxNode.Interval(count, unit);
    }

    /** A unit may be written as a name or as a string. */
    private static String unitWord(SyntaxNode argument) {
        if (argument instanceof SyntaxNode.Constant constant) {
            return String.valueOf(constant.value().value()).toLowerCase(Locale.ROOT);
        }
        return argument instanceof SyntaxNode.Name name ? name.name() : "";
    }

    public static long requirePositive(SyntaxNode number, String what) {
        if (number instanceof SyntaxNode.Constant constant
                && constant.value().value() instanceof Long count
                && count > 0) {
            return count;
        }
        throw SqlErrors.semanticError(what + " must be a whole number, 1 or more.");
    }

    private static boolean followsCalendar(ChronoUnit unit) {
        return unit == ChronoUnit.MONTHS || unit == ChronoUnit.YEARS;
    }

    public static long shift(long micros, long count, ChronoUnit unit, ZoneId zone) {
        try {
            return followsCalendar(unit)
                    ? Timestamps.micros(Timestamps.instant(micros)
                            .atZone(zone)
                            .plus(count, unit)
                            .toInstant())
                    : Math.addExact(micros, Math.multiplyExact(count, micros(unit)));
        } catch (ArithmeticException | DateTimeException tooFar) {
            throw SqlErrors.semanticError(count + " " + unit.toString().toLowerCase(Locale.ROOT)
                    + " is out of range. Use a shorter length of time.");
        }
    }

    /**
     * The bucket width that divides a range into about {@code points} buckets, rounded to the largest unit that fits.
     */
    public static SyntaxNode.Interval bucketWidthFor(long rangeMicros, long points) {
        long width = rangeMicros / points;
        ChronoUnit unit = UNITS.stream()
                .filter(candidate -> micros(candidate) <= width)
                .max(Comparator.naturalOrder())
                .orElse(ChronoUnit.SECONDS);
        return new SyntaxNode.Interval(Math.max(1, Math.round((double) width / micros(unit))), unit);
    }

    private static long micros(ChronoUnit unit) {
        return TimeUnit.MICROSECONDS.convert(unit.getDuration());
    }
}
