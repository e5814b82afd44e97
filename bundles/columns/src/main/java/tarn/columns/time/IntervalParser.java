package tarn.columns.time;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.query.Interval;
import tarn.kit.units.TimeSpan;

/**
 * Reads a length of time as PostgreSQL does: {@code 1 hour 30 minutes}, {@code 5m}, {@code 01:30:00} or {@code PT5M}.
 */
public final class IntervalParser {
    private static final int MAX_LENGTH = 200;
    private static final long MAX_MONTHS = 12 * 10_000;
    private static final long MAX_MICROS = 3_660_000 * Timestamps.DAY;
    private static final String AMOUNT = "(?:\\d+\\.?\\d*|\\.\\d+)";
    private static final Pattern CLOCK =
            Pattern.compile("([+-]?) ?(\\d+):([0-5]?\\d)(?::([0-5]?\\d(?:\\.\\d*)?))?(?![\\d:.])");
    private static final Pattern YEARS_AND_MONTHS = Pattern.compile("([+-]?)(\\d+)-(1[01]|0?\\d)(?= |$)");
    private static final Pattern QUANTITY = Pattern.compile("([+-]?) ?(" + AMOUNT + ") ?([a-zµ]*)");
    private static final Pattern ISO_QUANTITY = Pattern.compile("([+-]?" + AMOUNT + ")([ymwdhs])");
    private static final Pattern CAPITAL_M = Pattern.compile("\\d ?M(?![A-Za-z])");

    private final String written;
    private BigDecimal months = BigDecimal.ZERO;
    private BigDecimal micros = BigDecimal.ZERO;

    private IntervalParser(String written) {
        this.written = written;
    }

    /** A number alone is seconds, and {@code m} is minutes. Also reads what {@link Interval#toString()} writes. */
    public static Interval parse(String text) {
        return new IntervalParser(text).read();
    }

    /** The unit with one of PostgreSQL's names, in lower case. */
    public static Optional<ChronoUnit> findUnit(String name) {
        return Optional.ofNullable(
                switch (name) {
                    case "us", "µs", "usec", "usecs", "microsecond", "microseconds" -> ChronoUnit.MICROS;
                    case "msec", "msecs" -> ChronoUnit.MILLIS;
                    case "secs" -> ChronoUnit.SECONDS;
                    case "m", "mins" -> ChronoUnit.MINUTES;
                    case "hr", "hrs" -> ChronoUnit.HOURS;
                    case "mon", "mons" -> ChronoUnit.MONTHS;
                    case "y", "yr", "yrs" -> ChronoUnit.YEARS;
                    case "decade", "decades" -> ChronoUnit.DECADES;
                    case "century", "centuries" -> ChronoUnit.CENTURIES;
                    case "millennium", "millennia", "millenniums" -> ChronoUnit.MILLENNIA;
                    default -> TimeSpan.parseUnit(name, Map.of()).orElse(null);
                });
    }

    /** The months in a unit that follows the calendar; 0 for a unit of fixed length. */
    public static long monthsIn(ChronoUnit unit) {
        return unit.getDuration().dividedBy(ChronoUnit.MONTHS.getDuration());
    }

    private Interval read() {
        if (written.length() > MAX_LENGTH) {
            throw notAnInterval();
        }
        String text = written.toLowerCase(Locale.ROOT)
                .replaceAll("^\\s*@|,(?!\\d)", " ")
                .strip()
                .replaceAll("\\s+", " ");
        boolean negated = text.endsWith(" ago") || text.startsWith("-p");
        if (text.startsWith("p") || text.startsWith("-p")) {
            readIso(text.substring(text.indexOf('p') + 1));
        } else if (CAPITAL_M.matcher(written).find()) {
            throw error("could be minutes or months. Write min or month.");
        } else {
            readWords(negated ? text.substring(0, text.length() - " ago".length()) : text);
        }
        if (months.abs().compareTo(BigDecimal.valueOf(MAX_MONTHS)) > 0
                || micros.abs().compareTo(BigDecimal.valueOf(MAX_MICROS)) > 0) {
            throw error("is more than 10,000 years. Use a shorter length of time.");
        }
        long sign = negated ? -1 : 1;
        return new Interval(
                sign * months.longValue(),
                sign * micros.setScale(0, RoundingMode.HALF_EVEN).longValue());
    }

    private void readWords(String text) {
        String rest = text;
        do {
            Matcher part = CLOCK.matcher(rest);
            if (part.lookingAt()) {
                add(part.group(1) + part.group(2), ChronoUnit.HOURS);
                add(part.group(1) + part.group(3), ChronoUnit.MINUTES);
                add(part.group(1) + Objects.requireNonNullElse(part.group(4), "0"), ChronoUnit.SECONDS);
            } else if (part.usePattern(YEARS_AND_MONTHS).lookingAt()) {
                add(part.group(1) + part.group(2), ChronoUnit.YEARS);
                add(part.group(1) + part.group(3), ChronoUnit.MONTHS);
            } else if (part.usePattern(QUANTITY).lookingAt()) {
                add(part.group(1) + part.group(2), unitOf(part.group(3), rest.substring(part.end())));
            } else {
                throw notAnInterval();
            }
            rest = rest.substring(part.end()).strip();
        } while (!rest.isEmpty());
    }

    /** A number without a unit is seconds at the end, and days before a time of day. */
    private ChronoUnit unitOf(String name, String following) {
        if (name.isEmpty() && following.isEmpty()) {
            return ChronoUnit.SECONDS;
        }
        if (name.isEmpty() && CLOCK.matcher(following).matches()) {
            return ChronoUnit.DAYS;
        }
        return findUnit(name).orElseThrow(this::notAnInterval);
    }

    private void readIso(String text) {
        Matcher part = ISO_QUANTITY.matcher(text);
        int timeMark = text.indexOf('t');
        int at = 0;
        do {
            at += at == timeMark ? 1 : 0;
            if (!part.region(at, text.length()).lookingAt()) {
                throw notAnInterval();
            }
            boolean inTime = timeMark >= 0 && at > timeMark;
            ChronoUnit unit = !inTime && part.group(2).equals("m")
                    ? ChronoUnit.MONTHS
                    : findUnit(part.group(2)).orElseThrow();
            if (unit.isTimeBased() != inTime) {
                throw notAnInterval();
            }
            add(part.group(1), unit);
            at = part.end();
        } while (at < text.length());
    }

    private void add(String number, ChronoUnit unit) {
        BigDecimal amount = new BigDecimal(number);
        if (unit == ChronoUnit.MONTHS) {
            BigDecimal whole = amount.setScale(0, RoundingMode.DOWN);
            months = months.add(whole);
            // As in PostgreSQL, a part of a month is that part of 30 days.
            micros = micros.add(amount.subtract(whole).multiply(BigDecimal.valueOf(30 * Timestamps.DAY)));
        } else if (monthsIn(unit) > 0) {
            months = months.add(
                    amount.multiply(BigDecimal.valueOf(monthsIn(unit))).setScale(0, RoundingMode.HALF_EVEN));
        } else {
            micros = micros.add(amount.multiply(BigDecimal.valueOf(TimeUnit.MICROSECONDS.convert(unit.getDuration()))));
        }
    }

    private TarnException notAnInterval() {
        return error(
                "is not a length of time. Write numbers with units, as in '1 hour 30 minutes', '100 ms' or '01:30:00'.");
    }

    private TarnException error(String problem) {
        String shown = written.length() > MAX_LENGTH ? written.substring(0, 40) + "…" : written;
        return new TarnException(ErrorCode.SQL_FAILURE, "'" + shown + "' " + problem);
    }
}
