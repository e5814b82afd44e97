package tarn.query.functions.format;

import java.time.DateTimeException;
import java.time.DayOfWeek;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.Month;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tarn.api.error.TarnException;
import tarn.columns.time.Timestamps;
import tarn.columns.time.ZoneClock;
import tarn.query.functions.support.FunctionErrors;

/** Reads one text by one of PostgreSQL's time patterns. As there, any separator stands for any other. */
final class TimePatternReader {
    private final String text;
    private int at;

    private int year = 1;
    private int month = 1;
    private int day = 1;
    private int dayOfYear = -1;
    private int hour;
    private int minute;
    private int second;
    private long micros;
    private boolean twelveHours;
    private boolean afternoon;
    private int offsetSign;
    private int offsetMinutes;

    private TimePatternReader(String text) {
        this.text = text;
    }

    /** Returns null if the text does not fit the pattern, or names no real time. */
    static @Nullable Long read(String text, List<TimePatternPart> pattern, ZoneClock clock) {
        TimePatternReader reader = new TimePatternReader(text.strip());
        try {
            for (int i = 0; i < pattern.size() && (i == 0 || reader.at < reader.text.length()); i++) {
                reader.readPart(
                        pattern.get(i),
                        i + 1 < pattern.size() && pattern.get(i + 1).number() != null);
            }
            return reader.at < reader.text.length() ? null : (Long) reader.toMicros(clock);
        } catch (DateTimeException misfit) {
            return null;
        }
    }

    private void readPart(TimePatternPart part, boolean beforeNumber) {
        if (part.keyword().isEmpty()) {
            for (int i = 0; i < part.text().length() && at < text.length(); i++) {
                at += Character.isLetterOrDigit(part.text().charAt(i)) || !Character.isLetterOrDigit(text.charAt(at))
                        ? 1
                        : 0;
            }
            return;
        }
        while (text.startsWith(" ", at)) {
            at++;
        }
        TimePatternField field = part.number();
        if (field == null) {
            readWord(part.keyword());
        } else {
            readField(field, beforeNumber && part.padded() && part.suffix().isEmpty() ? field.digits() : 9);
            at += part.suffix().length();
        }
    }

    private void readField(TimePatternField field, int maxDigits) {
        int start = at;
        int value = readNumber(maxDigits);
        switch (field) {
            case YYYY -> year = value;
            case YY -> year = at - start > 2 ? value : value + (value < 70 ? 2000 : 1900);
            case MM -> month = value;
            case DD -> day = value;
            case DDD -> dayOfYear = value;
            case HH24 -> hour = value;
            case HH12, HH -> {
                hour = value;
                twelveHours = true;
            }
            case MI -> minute = value;
            case SS -> second = value;
            case MS, US, FF1, FF2, FF3, FF4, FF5, FF6 -> micros = Math.round(value * Math.pow(10, 6 - (at - start)));
            default -> throw unsupported(field.name());
        }
    }

    private void readWord(String keyword) {
        switch (keyword) {
            case "MONTH", "MON" -> month = readName(Month.values(), keyword.equals("MON")) + 1;
            case "DAY", "DY" -> readName(DayOfWeek.values(), keyword.equals("DY"));
            case "AM", "PM", "A.M.", "P.M." -> {
                twelveHours = true;
                afternoon = readOneOf(List.of("A" + keyword.substring(1), "P" + keyword.substring(1))) == 1;
            }
            case "TZH", "OF" -> readOffset(keyword.equals("OF"));
            case "TZM" -> offsetMinutes += readNumber(2);
            default -> throw unsupported(keyword);
        }
    }

    private void readOffset(boolean withMinutes) {
        // A separator in the pattern may have taken the sign.
        boolean signed = text.startsWith("+", at) || text.startsWith("-", at);
        offsetSign = text.startsWith("-", signed ? at : at - 1) ? -1 : 1;
        at += signed ? 1 : 0;
        offsetMinutes += 60 * readNumber(2);
        if (withMinutes && text.startsWith(":", at)) {
            at++;
            offsetMinutes += readNumber(2);
        }
    }

    private int readName(Enum<?>[] names, boolean abbreviated) {
        return readOneOf(Arrays.stream(names)
                .map(name -> abbreviated ? name.name().substring(0, 3) : name.name())
                .toList());
    }

    private int readOneOf(List<String> words) {
        for (String word : words) {
            if (text.regionMatches(true, at, word, 0, word.length())) {
                at += word.length();
                return words.indexOf(word);
            }
        }
        throw new DateTimeException("no such word");
    }

    private int readNumber(int maxDigits) {
        int start = at;
        while (at < text.length() && at - start < maxDigits && text.charAt(at) >= '0' && text.charAt(at) <= '9') {
            at++;
        }
        if (at == start) {
            throw new DateTimeException("no number");
        }
        return Integer.parseInt(text, start, at, 10);
    }

    private long toMicros(ZoneClock clock) {
        if (year < 1 || year > 9_999 || (twelveHours && (hour < 1 || hour > 12))) {
            throw new DateTimeException("out of range");
        }
        LocalDate date = dayOfYear < 0 ? LocalDate.of(year, month, day) : LocalDate.ofYearDay(year, dayOfYear);
        LocalTime time = LocalTime.of(twelveHours ? hour % 12 + (afternoon ? 12 : 0) : hour, minute, second);
        long wall = date.toEpochDay() * Timestamps.DAY + time.toSecondOfDay() * Timestamps.SECOND + micros;
        return offsetSign == 0 ? clock.toUtc(wall) : wall - offsetSign * Timestamps.MINUTE * offsetMinutes;
    }

    private static TarnException unsupported(String keyword) {
        return FunctionErrors.invalid("to_timestamp() cannot read " + keyword
                + ". Use YYYY, YY, MM, Mon, Month, DD, DDD, Dy, Day, HH24, HH12, AM, MI, SS, MS, US, TZH, TZM and OF.");
    }
}
