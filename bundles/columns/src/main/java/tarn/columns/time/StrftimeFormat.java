package tarn.columns.time;

import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.IsoFields;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;

/** Prints times in the notation of C's {@code strftime}, with English names. Not thread-safe. */
public final class StrftimeFormat {
    private static final Pattern DIRECTIVE_OR_TEXT = Pattern.compile("%(-?)(.?)|[^%]+", Pattern.DOTALL);
    private static final Map<String, String> PATTERNS = Map.ofEntries(
            Map.entry("Y", "uuuu"),
            Map.entry("y", "uu"),
            Map.entry("e", "ppd"),
            Map.entry("I", "hh"),
            Map.entry("k", "ppH"),
            Map.entry("l", "pph"),
            Map.entry("r", "hh:mm:ss a"),
            Map.entry("f", "SSSSSS"),
            Map.entry("p", "a"),
            Map.entry("j", "DDD"),
            Map.entry("a", "EEE"),
            Map.entry("A", "EEEE"),
            Map.entry("b", "MMM"),
            Map.entry("h", "MMM"),
            Map.entry("B", "MMMM"),
            Map.entry("z", "xx"),
            Map.entry("Z", "zzz"),
            Map.entry("F", "uuuu-MM-dd"),
            Map.entry("T", "HH:mm:ss"),
            Map.entry("X", "HH:mm:ss"),
            Map.entry("R", "HH:mm"),
            Map.entry("D", "MM/dd/uu"),
            Map.entry("x", "MM/dd/uu"),
            Map.entry("c", "EEE MMM ppd HH:mm:ss uuuu"),
            Map.entry("%", "'%'"));

    private static final String DATE_ONLY_DIRECTIVES = "YyejaAbhBFDx";

    private final List<Function<ZonedDateTime, String>> parts = new ArrayList<>();
    private boolean showsFraction;
    private @Nullable ZonedDateTime cachedTime;
    private String cachedText = "";

    public StrftimeFormat(String code) {
        Matcher part = DIRECTIVE_OR_TEXT.matcher(code);
        while (part.find()) {
            String text = part.group();
            if (part.group(2) == null) {
                parts.add(time -> text);
            } else {
                showsFraction |= part.group(2).equals("f");
                Function<ZonedDateTime, String> field = directive(part.group(2));
                parts.add(
                        part.group(1).isEmpty()
                                ? field
                                : field.andThen(padded -> padded.replaceFirst("^[0 ]+(?=.)", "")));
            }
        }
    }

    private static Function<ZonedDateTime, String> directive(String letter) {
        String pattern = PATTERNS.get(letter);
        if (pattern != null) {
            DateTimeFormatter format = DateTimeFormatter.ofPattern(pattern, Locale.US);
            if (DATE_ONLY_DIRECTIVES.contains(letter)) {
                return new CachedDateDirective(format);
            }
            return time -> format.format(
                    time.getZone().equals(ZoneOffset.UTC) ? time.withZoneSameInstant(ZoneId.of("UTC")) : time);
        }
        return switch (letter) {
            case "m" -> time -> twoDigits(time.getMonthValue());
            case "d" -> time -> twoDigits(time.getDayOfMonth());
            case "H" -> time -> twoDigits(time.getHour());
            case "M" -> time -> twoDigits(time.getMinute());
            case "S" -> time -> twoDigits(time.getSecond());
            case "s" -> time -> Long.toString(time.toEpochSecond());
            case "u" -> time -> Integer.toString(time.getDayOfWeek().getValue());
            case "w" -> time -> Integer.toString(time.getDayOfWeek().getValue() % 7);
            case "U" ->
                time -> twoDigits((time.getDayOfYear() + 6 - time.getDayOfWeek().getValue() % 7) / 7);
            case "W" ->
                time -> twoDigits((time.getDayOfYear() + 7 - time.getDayOfWeek().getValue()) / 7);
            case "V" -> time -> twoDigits(time.get(IsoFields.WEEK_OF_WEEK_BASED_YEAR));
            case "C" -> time -> twoDigits(time.getYear() / 100);
            case "g" -> time -> twoDigits(time.get(IsoFields.WEEK_BASED_YEAR) % 100);
            case "G" -> time -> Integer.toString(time.get(IsoFields.WEEK_BASED_YEAR));
            default ->
                throw new TarnException(
                        ErrorCode.SQL_FAILURE,
                        "'%" + letter + "' is not a date code. Use codes such as %Y %m %d %H %M %S %f %b");
        };
    }

    private static String twoDigits(int number) {
        return (number < 10 ? "0" : "") + number;
    }

    /** Caches the last text, because devices report together and consecutive rows often fall in the same second. */
    public String format(ZonedDateTime time) {
        if (showsFraction
                || cachedTime == null
                || cachedTime.toEpochSecond() != time.toEpochSecond()
                || !cachedTime.getZone().equals(time.getZone())) {
            cachedTime = time;
            cachedText = formatUncached(time);
        }
        return cachedText;
    }

    private String formatUncached(ZonedDateTime time) {
        StringBuilder text = new StringBuilder(32);
        for (Function<ZonedDateTime, String> part : parts) {
            text.append(part.apply(time));
        }
        return text.toString();
    }

    /** A directive that depends only on the date. It caches its text until the day changes. */
    private static final class CachedDateDirective implements Function<ZonedDateTime, String> {
        private final DateTimeFormatter format;
        private LocalDate day = LocalDate.MIN;
        private String text = "";

        CachedDateDirective(DateTimeFormatter format) {
            this.format = format;
        }

        @Override
        public String apply(ZonedDateTime time) {
            if (!time.toLocalDate().equals(day)) {
                day = time.toLocalDate();
                text = format.format(day);
            }
            return text;
        }
    }
}
