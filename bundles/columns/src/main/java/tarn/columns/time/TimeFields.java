package tarn.columns.time;

import static tarn.columns.time.TimeScanner.NONE;
import static tarn.columns.time.Timestamps.DAY;
import static tarn.columns.time.Timestamps.HOUR;
import static tarn.columns.time.Timestamps.INVALID;
import static tarn.columns.time.Timestamps.MINUTE;
import static tarn.columns.time.Timestamps.SECOND;

import java.time.LocalDate;
import java.time.Month;
import java.time.Year;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TimeZone;
import org.jspecify.annotations.Nullable;

/** The parts of one time, as a parser finds them. It is reused for each value, so it is not thread-safe. */
final class TimeFields {
    /** Hours ahead of UTC. CST, IST and BST are left out, because each names several zones. */
    private static final Map<Integer, Set<String>> ABBREVIATIONS = Map.ofEntries(
            Map.entry(-8, Set.of("PST")),
            Map.entry(-7, Set.of("PDT", "MST")),
            Map.entry(-6, Set.of("MDT")),
            Map.entry(-5, Set.of("EST", "CDT")),
            Map.entry(-4, Set.of("EDT")),
            Map.entry(0, Set.of("Z", "UT", "UTC", "GMT", "WET")),
            Map.entry(1, Set.of("CET", "MEZ", "WEST")),
            Map.entry(2, Set.of("CEST", "MESZ", "EET")),
            Map.entry(3, Set.of("EEST")),
            Map.entry(9, Set.of("JST", "KST")),
            Map.entry(10, Set.of("AEST")),
            Map.entry(11, Set.of("AEDT")),
            Map.entry(12, Set.of("NZST")),
            Map.entry(13, Set.of("NZDT")));

    private static final Set<String> REGIONS = Set.copyOf(ZoneId.getAvailableZoneIds());
    private static final int MAX_OFFSET_HOURS = 18;
    private static final long NO_OFFSET = Long.MIN_VALUE;

    int year;
    int month;
    int day;
    int weekday;
    int hour;
    int minute;
    int second;
    int micro;

    /** The hours that AM or PM stands for, or {@code NONE}. */
    int meridiem;

    private final ZoneId zone;
    private final ZoneClock clock;
    private final Map<String, ZoneClock> namedClocks = new HashMap<>();
    private @Nullable ZoneClock namedClock;
    private long offset;

    TimeFields(ZoneId zone) {
        this.zone = zone;
        this.clock = new ZoneClock(zone);
    }

    /** The clock of times that name no zone. */
    ZoneClock clock() {
        return clock;
    }

    void clear() {
        year = NONE;
        month = NONE;
        day = NONE;
        weekday = NONE;
        hour = NONE;
        meridiem = NONE;
        minute = 0;
        second = 0;
        micro = 0;
        namedClock = null;
        offset = NO_OFFSET;
    }

    /** Reads {@code Z}, {@code +01:00}, {@code GMT+0100}, {@code CET} or {@code Europe/Berlin}, if one is next. */
    boolean readZone(TimeScanner in) {
        int start = in.position();
        String name = in.zoneName();
        ZoneClock named = name.isEmpty() ? null : namedClocks.computeIfAbsent(name, this::findClock);
        namedClock = named == null ? namedClock : named;
        if (((name.isEmpty() || name.equals("GMT") || name.equals("UTC")) && readOffset(in)) || named != null) {
            return true;
        }
        in.moveTo(start);
        return false;
    }

    boolean hasOffset() {
        return offset != NO_OFFSET;
    }

    private boolean readOffset(TimeScanner in) {
        int start = in.position();
        int sign = in.skipOneOf("+-");
        int digits = in.digitsAhead();
        int hours = in.number(1, digits == 3 ? 1 : 2);
        int minutes = digits > 2 || in.skip(':') ? in.number(2, 2) : 0;
        if (sign == NONE || digits > 4 || (hours | minutes) < 0 || hours > MAX_OFFSET_HOURS || minutes > 59) {
            in.moveTo(start);
            return false;
        }
        offset = (hours * HOUR + minutes * MINUTE) * (sign == '+' ? 1 : -1);
        return true;
    }

    /** An abbreviation that is not in the table still counts if it is that of the sender's own zone. */
    private @Nullable ZoneClock findClock(String name) {
        for (Map.Entry<Integer, Set<String>> entry : ABBREVIATIONS.entrySet()) {
            if (entry.getValue().contains(name)) {
                return new ZoneClock(ZoneOffset.ofHours(entry.getKey()));
            }
        }
        if (name.contains("/")) {
            return REGIONS.contains(name) ? new ZoneClock(ZoneId.of(name)) : null;
        }
        TimeZone own = TimeZone.getTimeZone(zone);
        boolean isOwn = name.equals(own.getDisplayName(false, TimeZone.SHORT, Locale.US))
                || name.equals(own.getDisplayName(true, TimeZone.SHORT, Locale.US));
        return isOwn ? clock : null;
    }

    void setDate(LocalDate date) {
        year = date.getYear();
        month = date.getMonthValue();
        day = date.getDayOfMonth();
    }

    /** A year of two digits is between 1969 and 2068, as in POSIX. */
    static int fullYear(int twoDigits) {
        return twoDigits + (twoDigits < 69 ? 2000 : 1900);
    }

    /** The instant, or {@code INVALID} if there is no such date or time, or if the weekday is another. */
    long toMicros() {
        if (year < 1
                || month < 1
                || month > 12
                || day < 1
                || day > Month.of(month).length(Year.isLeap(year))) {
            return INVALID;
        }
        LocalDate date = LocalDate.of(year, month, day);
        int hours = meridiem == NONE ? Math.max(hour, 0) : hour % 12 + meridiem;
        boolean endOfDay = hours == 24 && (minute | second | micro) == 0;
        if ((weekday != NONE && weekday != date.getDayOfWeek().getValue())
                || (hour > 12 && hours != hour)
                || (hours > 23 && !endOfDay)
                || (minute | second | micro) < 0
                || minute > 59
                || second > 60) {
            return INVALID;
        }
        long wall = Timestamps.wallTime(date.toEpochDay() * DAY, hours, minute, second * SECOND + micro);
        return hasOffset() ? wall - offset : (namedClock == null ? clock : namedClock).toUtc(wall);
    }
}
