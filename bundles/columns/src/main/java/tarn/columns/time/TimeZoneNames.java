package tarn.columns.time;

import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Locale;
import java.util.regex.Pattern;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;

/** Resolves the names that the {@code timezone} option and cast accept. */
public final class TimeZoneNames {
    private static final Pattern OFFSET = Pattern.compile("[+-](0\\d|1[0-4]):[0-5]\\d");

    private TimeZoneNames() {}

    /** Accepts utc, local, pt, mt, ct, et, an offset such as +02:00, or a tz database name, ignoring case. */
    public static ZoneId resolve(String name) {
        String wanted = name.strip();
        if (OFFSET.matcher(wanted).matches()) {
            return ZoneOffset.of(wanted);
        }
        return switch (wanted.toLowerCase(Locale.ROOT)) {
            case "utc" -> ZoneOffset.UTC;
            case "local" -> ZoneId.systemDefault();
            case "pt" -> ZoneId.of("America/Los_Angeles");
            case "mt" -> ZoneId.of("America/Denver");
            case "ct" -> ZoneId.of("America/Chicago");
            case "et" -> ZoneId.of("America/New_York");
            // These three are in the tz database, but Java does not list them.
            case "est" -> ZoneOffset.ofHours(-5);
            case "mst" -> ZoneOffset.ofHours(-7);
            case "hst" -> ZoneOffset.ofHours(-10);
            default ->
                ZoneId.getAvailableZoneIds().stream()
                        .filter(wanted::equalsIgnoreCase)
                        .findFirst()
                        .map(ZoneId::of)
                        .orElseThrow(() -> new TarnException(
                                ErrorCode.BAD_OPTION,
                                "Unknown timezone '" + wanted
                                        + "'. Use utc, local, pt, mt, ct, et or a tz name such as Europe/Berlin."));
        };
    }

    /**
     * Whether the name selects ISO output with a {@code Z}. Only "utc" does, not "local" on a node that runs in UTC.
     */
    public static boolean isUtc(String name) {
        return name.strip().equalsIgnoreCase("utc");
    }
}
