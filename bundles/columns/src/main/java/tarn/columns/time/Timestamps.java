package tarn.columns.time;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Parses, converts and prints timestamps, which are UTC microseconds since 1970. An instance works in one zone and
 * caches the last date and offset, so it is not thread-safe.
 */
public final class Timestamps {
    /** The result of parsing anything that is not a time between the years 1 and 9999. */
    public static final long INVALID = Long.MIN_VALUE;

    public static final int MAX_PRINTED_BYTES = 32;

    public static final long SECOND = 1_000_000;
    public static final long MINUTE = 60 * SECOND;
    public static final long HOUR = 60 * MINUTE;
    public static final long DAY = 24 * HOUR;

    private static final long EARLIEST = LocalDate.of(1, 1, 1).toEpochDay() * DAY;
    private static final long LATEST = LocalDate.of(10_000, 1, 1).toEpochDay() * DAY - 1;

    /** An epoch below this is in seconds; each further factor of 1000 is the next finer unit. */
    private static final long EPOCH_SECONDS_LIMIT = 100_000_000_000L;

    private static final Pattern EPOCH = Pattern.compile("-?\\d{1,19}(\\.\\d{1,30})?([eE]\\+?\\d{1,2})?");
    private static final Pattern YEAR_LAST = Pattern.compile("\\d{1,2}[/.-]\\d{1,2}[/.-](\\d{4}|\\d{2})([ T,].*)?");

    private final ZoneId zone;
    private final ZoneClock clock;
    private final TimestampParser parser;
    private @Nullable TimeReader reader;
    private long printedDay = Long.MIN_VALUE;
    private byte[] printedDate = {};

    /** The zone applies to text without an offset, and to the output of {@link #print} and {@link #format}. */
    public Timestamps(ZoneId zone) {
        this.zone = zone;
        clock = new ZoneClock(zone);
        parser = new TimestampParser(clock);
    }

    /** Parses ISO 8601, RFC 3339, RFC 1123, {@code 2026/03/01 10:00:00} or a date alone, but not an epoch number. */
    public long parse(char[] text, int offset, int length) {
        return validOrInvalid(parser.parse(text, offset, offset + length));
    }

    public long parse(String text) {
        return parse(text.toCharArray(), 0, text.length());
    }

    /**
     * Also accepts whatever {@link TimeReader} can read in only one way, and an epoch of any size. Use it only for text
     * that is known to be a time.
     */
    public long parseOrEpoch(String text) {
        long micros = parse(text);
        if (micros == INVALID) {
            if (reader == null) {
                reader = new TimeReader(TimeOptions.in(zone), DateOrder.UNKNOWN);
            }
            micros = reader.read(text.toCharArray(), 0, text.length(), true);
        }
        return micros == INVALID ? fromEpoch(text.strip()) : micros;
    }

    /** Says why some text was {@link #INVALID}, as a phrase that follows the quoted text. */
    public static String whyInvalid(String text) {
        return YEAR_LAST.matcher(text.strip()).matches()
                ? "is ambiguous, since day and month could be either way round; write it like 2026-03-01 10:00:00"
                : "is not a valid time; write it like 2026-03-01T10:00:00Z";
    }

    /** Converts an epoch in seconds, milliseconds, microseconds or nanoseconds. Its magnitude decides the unit. */
    public static long fromEpoch(long epoch) {
        long size = epoch == Long.MIN_VALUE ? Long.MAX_VALUE : Math.abs(epoch);
        if (size < EPOCH_SECONDS_LIMIT) {
            return validOrInvalid(epoch * SECOND);
        }
        if (size < EPOCH_SECONDS_LIMIT * 1_000) {
            return validOrInvalid(epoch * 1_000);
        }
        return validOrInvalid(size < EPOCH_SECONDS_LIMIT * 1_000_000 ? epoch : Math.floorDiv(epoch, 1_000));
    }

    /** Converts an epoch that may have a fraction. It takes text, because a double would round the last digit. */
    public static long fromEpoch(String number) {
        if (!EPOCH.matcher(number).matches()) {
            return INVALID;
        }
        BigDecimal epoch = new BigDecimal(number);
        int wholeDigits = epoch.precision() - epoch.scale();
        if (wholeDigits > 19) {
            return INVALID;
        }
        int shift = wholeDigits <= 11 ? 6 : wholeDigits <= 14 ? 3 : wholeDigits <= 17 ? 0 : -3;
        return validOrInvalid(
                epoch.movePointRight(shift).setScale(0, RoundingMode.FLOOR).longValue());
    }

    /** Whether a time is between the years 1 and 9999. */
    public static boolean isValid(long micros) {
        return micros >= EARLIEST && micros <= LATEST;
    }

    public static long micros(Instant instant) {
        return instant.getEpochSecond() * SECOND + instant.getNano() / 1_000;
    }

    public static Instant instant(long micros) {
        return Instant.EPOCH.plus(micros, ChronoUnit.MICROS);
    }

    public static long now() {
        return micros(Instant.now());
    }

    /** A time as {@code 2026-03-01T10:00:00.000000Z}. */
    public static String formatUtc(long micros) {
        byte[] text = new byte[MAX_PRINTED_BYTES];
        return new String(text, 0, new Timestamps(ZoneOffset.UTC).printUtc(micros, text, 0), US_ASCII);
    }

    /** A time as {@code 2026-03-01 10:00:00.000000} in this zone. */
    public String format(long micros) {
        byte[] text = new byte[MAX_PRINTED_BYTES];
        return new String(text, 0, print(micros, text, 0), US_ASCII);
    }

    /** Writes {@code 2026-03-01 10:00:00.000000} in this zone, and returns the position after it. */
    public int print(long micros, byte[] out, int at) {
        return printWallTime(micros + clock.offsetAt(micros), ' ', out, at);
    }

    /** Writes {@code 2026-03-01T10:00:00.000000Z}, and returns the position after it. */
    public int printUtc(long micros, byte[] out, int at) {
        int end = printWallTime(micros, 'T', out, at);
        out[end] = 'Z';
        return end + 1;
    }

    private int printWallTime(long wall, char timeSeparator, byte[] out, int from) {
        long day = Math.floorDiv(wall, DAY);
        if (day != printedDay) {
            printedDate = LocalDate.ofEpochDay(day).toString().getBytes(US_ASCII);
            printedDay = day;
        }
        System.arraycopy(printedDate, 0, out, from, printedDate.length);
        int at = from + printedDate.length;
        long time = wall - day * DAY;
        int seconds = (int) (time / SECOND);
        int fraction = (int) (time - seconds * SECOND);
        out[at] = (byte) timeSeparator;
        printTwoDigits(seconds / 3_600, out, at + 1);
        out[at + 3] = ':';
        printTwoDigits(seconds / 60 % 60, out, at + 4);
        out[at + 6] = ':';
        printTwoDigits(seconds % 60, out, at + 7);
        out[at + 9] = '.';
        printTwoDigits(fraction / 10_000, out, at + 10);
        printTwoDigits(fraction / 100 % 100, out, at + 12);
        printTwoDigits(fraction % 100, out, at + 14);
        return at + 16;
    }

    private static void printTwoDigits(int value, byte[] out, int at) {
        int tens = (value * 103) >> 10;
        out[at] = (byte) ('0' + tens);
        out[at + 1] = (byte) ('0' + value - tens * 10);
    }

    /** A leap second is clamped to the last microsecond of its minute. */
    static long wallTime(long midnight, int hour, int minute, long microsOfMinute) {
        return midnight + hour * HOUR + minute * MINUTE + Math.min(microsOfMinute, MINUTE - 1);
    }

    static long validOrInvalid(long micros) {
        return isValid(micros) ? micros : INVALID;
    }
}
