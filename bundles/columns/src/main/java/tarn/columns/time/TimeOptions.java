package tarn.columns.time;

import java.time.ZoneId;
import tarn.api.decode.InputOptions;

/**
 * How the times in a body are read.
 *
 * @param zone of times that name none
 */
public record TimeOptions(ZoneId zone) {
    public static TimeOptions in(ZoneId zone) {
        return new TimeOptions(zone);
    }

    /** Reads {@code timezone}, and refuses a bad one. */
    public static TimeOptions of(InputOptions options, ZoneId defaultZone) {
        return in(
                options.find(InputOptions.TIMEZONE).map(TimeZoneNames::resolve).orElse(defaultZone));
    }
}
