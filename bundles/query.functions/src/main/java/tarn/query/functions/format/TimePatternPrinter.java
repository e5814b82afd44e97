package tarn.query.functions.format;

import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;

/** Prints a time by one of PostgreSQL's patterns, with English names. */
final class TimePatternPrinter {
    private static final int LONGEST_NAME = "September".length();
    private static final DateTimeFormatter ZONE_NAME = DateTimeFormatter.ofPattern("zzz", Locale.US);

    private static final List<String> ROMAN_MONTHS = List.of("I II III IV V VI VII VIII IX X XI XII".split(" "));

    private TimePatternPrinter() {}

    static String print(List<TimePatternPart> pattern, ZonedDateTime time) {
        StringBuilder text = new StringBuilder();
        for (TimePatternPart part : pattern) {
            TimePatternField field = part.number();
            if (field == null) {
                text.append(part.keyword().isEmpty() ? part.text() : inCaseOf(part, word(part, time)));
            } else {
                long value = field.of(time);
                text.append(digits(part, field, Long.toString(value)));
                text.append(
                        part.suffix().isEmpty()
                                ? ""
                                : part.suffix().equals("th")
                                        ? ordinal(value)
                                        : ordinal(value).toUpperCase(Locale.ROOT));
            }
        }
        return text.toString();
    }

    static String digits(TimePatternPart part, TimePatternField field, String number) {
        return zeroPadded(number, part.padded() || field.isFraction() ? field.digits() : 0);
    }

    private static String word(TimePatternPart part, ZonedDateTime time) {
        int offset = time.getOffset().getTotalSeconds() / 60;
        return switch (part.keyword()) {
            case "MONTH" -> filled(time.getMonth().name(), part);
            case "MON" -> time.getMonth().name().substring(0, 3);
            case "DAY" -> filled(time.getDayOfWeek().name(), part);
            case "DY" -> time.getDayOfWeek().name().substring(0, 3);
            case "AM", "PM" -> time.getHour() < 12 ? "AM" : "PM";
            case "A.M.", "P.M." -> time.getHour() < 12 ? "A.M." : "P.M.";
            case "AD", "BC" -> "AD";
            case "A.D.", "B.C." -> "A.D.";
            case "RM" ->
                part.padded()
                        ? String.format("%-4s", ROMAN_MONTHS.get(time.getMonthValue() - 1))
                        : ROMAN_MONTHS.get(time.getMonthValue() - 1);
            case "Y,YYY" -> time.getYear() / 1_000 + "," + zeroPadded(time.getYear() % 1_000, 3);
            case "TZ" -> time.getZone().equals(ZoneOffset.UTC) ? "UTC" : ZONE_NAME.format(time);
            case "TZH" -> offsetHours(offset);
            case "TZM" -> zeroPadded(Math.abs(offset) % 60, 2);
            default -> offsetHours(offset) + (offset % 60 == 0 ? "" : ":" + zeroPadded(Math.abs(offset) % 60, 2));
        };
    }

    /** A word is printed in the case of its keyword, as in MON, Mon and mon. */
    private static String inCaseOf(TimePatternPart part, String word) {
        if (part.text().equals(part.keyword())) {
            return word;
        }
        int capitals = Character.isUpperCase(part.text().charAt(0)) ? 1 : 0;
        return word.substring(0, capitals) + word.substring(capitals).toLowerCase(Locale.ROOT);
    }

    private static String filled(String name, TimePatternPart part) {
        return part.padded() ? name + " ".repeat(LONGEST_NAME - name.length()) : name;
    }

    private static String offsetHours(int minutes) {
        return (minutes < 0 ? "-" : "+") + zeroPadded(Math.abs(minutes) / 60, 2);
    }

    private static String zeroPadded(Object number, int digits) {
        String text = number.toString();
        return text.length() >= digits ? text : "0".repeat(digits - text.length()) + text;
    }

    private static String ordinal(long value) {
        int last = value % 100 / 10 == 1 ? 0 : (int) (value % 10);
        return switch (last) {
            case 1 -> "st";
            case 2 -> "nd";
            case 3 -> "rd";
            default -> "th";
        };
    }
}
