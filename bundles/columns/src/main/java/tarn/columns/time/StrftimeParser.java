package tarn.columns.time;

import static tarn.columns.time.TimeScanner.NONE;
import static tarn.columns.time.Timestamps.INVALID;
import static tarn.columns.time.Timestamps.SECOND;

import java.time.DayOfWeek;
import java.time.LocalDate;
import java.time.temporal.TemporalAdjusters;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Reads times by a pattern of C's {@code strftime} codes, with English names. It keeps no state between values. */
final class StrftimeParser {
    /** The codes that stand for others. Padding is optional in any case. */
    private static final Map<Character, String> ALIASES = Map.ofEntries(
            Map.entry('F', "%Y-%m-%d"),
            Map.entry('T', "%H:%M:%S"),
            Map.entry('X', "%H:%M:%S"),
            Map.entry('R', "%H:%M"),
            Map.entry('r', "%I:%M:%S %p"),
            Map.entry('D', "%m/%d/%y"),
            Map.entry('x', "%m/%d/%y"),
            Map.entry('c', "%a %b %d %H:%M:%S %Y"),
            Map.entry('e', " %d"),
            Map.entry('k', " %H"),
            Map.entry('l', " %I"),
            Map.entry('A', "%a"),
            Map.entry('B', "%b"),
            Map.entry('h', "%b"),
            Map.entry('Z', "%z"));

    private static final String NUMBER_CODES = "YGyCgmdjUWVuwHIMSfs";
    private static final String WORD_CODES = "abpz";
    private static final int MAX_PATTERN_LENGTH = 100;
    private static final int MAX_EPOCH_DIGITS = 12;

    private final List<PatternPart> parts = new ArrayList<>();

    /** A code's letter, or a character that stands for itself. */
    private record PatternPart(char symbol, boolean isCode) {
        boolean isNumber() {
            return isCode && NUMBER_CODES.indexOf(symbol) >= 0;
        }
    }

    /** The fields that give the date only together with others, and the seconds since 1970. */
    private static final class IndirectFields {
        int century = NONE;
        int shortYear = NONE;
        int dayOfYear = NONE;
        int week = NONE;
        char weekCode;
        long epoch = INVALID;
    }

    StrftimeParser(String pattern) {
        if (pattern.length() > MAX_PATTERN_LENGTH) {
            throw TimeFormat.invalid(pattern.substring(0, MAX_PATTERN_LENGTH) + "…", "is too long");
        }
        addParts(pattern);
        boolean hasWeekday = has("auw");
        boolean givesDate = (has("Yy") && ((has("mb") && has("d")) || has("j") || (has("UW") && hasWeekday)))
                || (has("Gg") && has("V") && hasWeekday);
        if (!givesDate && !has("s")) {
            throw TimeFormat.invalid(pattern, "does not give a year, a month and a day");
        }
        if (has("I") && !has("p")) {
            throw TimeFormat.invalid(pattern, "has the 12-hour %I without %p for AM and PM");
        }
        if ((has("Mp") && !has("HI")) || (has("S") && !has("M")) || (has("f") && !has("Ss"))) {
            throw TimeFormat.invalid(pattern, "leaves out the hours, minutes or seconds before a finer field");
        }
    }

    private void addParts(String pattern) {
        for (int at = 0; at < pattern.length(); at++) {
            char symbol = pattern.charAt(at);
            if (symbol != '%') {
                parts.add(new PatternPart(symbol, false));
                continue;
            }
            at += pattern.startsWith("-", at + 1) ? 2 : 1;
            char code = at < pattern.length() ? pattern.charAt(at) : ' ';
            String alias = ALIASES.get(code);
            if (alias != null) {
                addParts(alias);
            } else if (code != '%' && NUMBER_CODES.indexOf(code) < 0 && WORD_CODES.indexOf(code) < 0) {
                throw TimeFormat.invalid(pattern, "has the unknown code '%" + code + "'");
            } else if (code != '%' && code != 'z' && has(String.valueOf(code))) {
                // Nearly always %m for the minutes, or %M for the month.
                throw TimeFormat.invalid(pattern, "has %" + code + " twice");
            } else {
                parts.add(new PatternPart(code, code != '%'));
            }
        }
    }

    private boolean has(String codes) {
        return parts.stream().anyMatch(part -> part.isCode() && codes.indexOf(part.symbol()) >= 0);
    }

    /** Reads all of the scanner's text. The hour stays {@code NONE} if the pattern gives no time of day. */
    long parse(TimeScanner in, TimeFields fields) {
        fields.clear();
        IndirectFields indirect = new IndirectFields();
        for (int index = 0; index < parts.size(); index++) {
            PatternPart part = parts.get(index);
            if (!part.isCode()) {
                if (TimeScanner.isSpace(part.symbol())) {
                    in.skipSpaces();
                } else if (!in.skip(part.symbol())) {
                    return INVALID;
                }
            } else if (!read(part.symbol(), touchesNumber(index), in, fields, indirect)) {
                return INVALID;
            }
        }
        if (!in.atEnd()) {
            return INVALID;
        }
        if (indirect.epoch != INVALID) {
            fields.hour = 0;
            return indirect.epoch * SECOND + fields.micro;
        }
        return resolveDate(fields, indirect) ? fields.toMicros() : INVALID;
    }

    /** Numbers with nothing between them need all their digits, or one would take another's. */
    private boolean touchesNumber(int index) {
        return (index > 0 && parts.get(index - 1).isNumber())
                || (index + 1 < parts.size() && parts.get(index + 1).isNumber());
    }

    private static boolean read(char code, boolean padded, TimeScanner in, TimeFields fields, IndirectFields indirect) {
        if (code == 'z') {
            return fields.readZone(in);
        }
        if (code == 's') {
            return readEpoch(in, indirect);
        }
        int value = switch (code) {
            case 'Y', 'G' -> in.number(4, 4);
            case 'y', 'g', 'C' -> in.number(2, 2);
            case 'j' -> in.number(padded ? 3 : 1, 3);
            case 'u', 'w' -> in.number(1, 1);
            case 'f' -> in.fraction();
            case 'a' -> in.weekday();
            case 'b' -> in.month();
            case 'p' -> in.meridiem();
            default -> in.number(padded ? 2 : 1, 2);
        };
        switch (code) {
            case 'Y', 'G' -> fields.year = value;
            case 'y', 'g' -> indirect.shortYear = value;
            case 'C' -> indirect.century = value;
            case 'm', 'b' -> fields.month = value;
            case 'd' -> fields.day = value;
            case 'j' -> indirect.dayOfYear = value;
            case 'a', 'u', 'w' -> fields.weekday = code == 'w' && value == 0 ? 7 : value;
            case 'H', 'I' -> fields.hour = value;
            case 'M' -> fields.minute = value;
            case 'S' -> fields.second = value;
            case 'f' -> fields.micro = value;
            case 'p' -> fields.meridiem = value;
            default -> {
                indirect.week = value;
                indirect.weekCode = code;
            }
        }
        return value != NONE;
    }

    private static boolean readEpoch(TimeScanner in, IndirectFields indirect) {
        int digits = in.digitsAhead();
        indirect.epoch = 0;
        for (int count = 0; count < Math.min(digits, MAX_EPOCH_DIGITS); count++) {
            indirect.epoch = indirect.epoch * 10 + in.number(1, 1);
        }
        return digits > 0;
    }

    private static boolean resolveDate(TimeFields fields, IndirectFields indirect) {
        if (fields.year == NONE) {
            fields.year = indirect.century == NONE
                    ? TimeFields.fullYear(indirect.shortYear)
                    : indirect.century * 100 + indirect.shortYear;
        }
        if (fields.month != NONE && fields.day != NONE) {
            return true;
        }
        int year = fields.year;
        LocalDate newYear = LocalDate.of(year, 1, 1);
        if (indirect.dayOfYear != NONE) {
            fields.setDate(newYear.plusDays(indirect.dayOfYear - 1L));
            return fields.year == year;
        }
        DayOfWeek firstDay = indirect.weekCode == 'U' ? DayOfWeek.SUNDAY : DayOfWeek.MONDAY;
        // ISO's first week is the one with the first Thursday, so it begins up to three days before the year.
        boolean iso = indirect.weekCode == 'V';
        LocalDate weekStart = newYear.minusDays(iso ? 3 : 0)
                .with(TemporalAdjusters.nextOrSame(firstDay))
                .plusWeeks(indirect.week - 1L);
        fields.setDate(weekStart.plusDays(Math.floorMod(fields.weekday - firstDay.getValue(), 7)));
        return (iso ? weekStart.plusDays(3).getYear() : fields.year) == year;
    }
}
