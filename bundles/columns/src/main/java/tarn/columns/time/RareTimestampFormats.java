package tarn.columns.time;

import java.time.DateTimeException;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.ResolverStyle;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Parses the timestamp formats that are too rare to need a fast path. */
final class RareTimestampFormats {
    private static final Pattern UNPADDED = Pattern.compile("(\\d{4})([-/])(\\d\\d?)\\2(\\d\\d?)(?: (\\d\\d?)(:.*))?");
    private static final Map<String, String> MAIL_ZONES = Map.of(
            "GMT", "+0000", "UTC", "+0000", "EST", "-0500", "EDT", "-0400", "CST", "-0600", "CDT", "-0500", "MST",
            "-0700", "MDT", "-0600", "PST", "-0800", "PDT", "-0700");

    private RareTimestampFormats() {}

    /** Adds the leading zeros to a spreadsheet's {@code 2026/3/1 9:00}. Other text is returned unchanged. */
    static String padWithZeros(String text) {
        Matcher parts = UNPADDED.matcher(text);
        if (!parts.matches()) {
            return text;
        }
        String time = parts.group(5) == null ? "" : " " + pad(parts.group(5)) + parts.group(6);
        return parts.group(1) + "-" + pad(parts.group(3)) + "-" + pad(parts.group(4)) + time;
    }

    /** The start of a zone suffix such as {@code [Europe/Berlin]} after an offset, or {@code end} if there is none. */
    static int zoneSuffixStart(char[] text, int offsetAt, int end) {
        for (int at = offsetAt + 1; at < end; at++) {
            if (text[at] == '[') {
                return at;
            }
        }
        return end;
    }

    static long parseRfc1123(char[] text, int at, int end) {
        // Most text is not a timestamp, and must be rejected without the cost of an exception.
        if (end - at < 20 || end - at > 32) {
            return Timestamps.INVALID;
        }
        int zoneAt = text[end - 4] == ' ' ? end - 3 : end - 5;
        if (text[zoneAt - 1] != ' ' || text[zoneAt - 4] != ':') {
            return Timestamps.INVALID;
        }
        String zone = new String(text, zoneAt, end - zoneAt);
        try {
            return Timestamps.micros(OffsetDateTime.parse(
                            new String(text, at, zoneAt - at) + MAIL_ZONES.getOrDefault(zone, zone),
                            DateTimeFormatter.RFC_1123_DATE_TIME.withResolverStyle(ResolverStyle.STRICT))
                    .toInstant());
        } catch (DateTimeException notThatForm) {
            return Timestamps.INVALID;
        }
    }

    private static String pad(String digits) {
        return digits.length() == 1 ? "0" + digits : digits;
    }
}
