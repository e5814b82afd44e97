package tarn.columns.time;

import java.time.ZoneId;
import tarn.api.decode.InputOptions;

/**
 * How the times in a body are read.
 *
 * @param zone of times that name none
 */
public record TimeOptions(ZoneId zone, TimeFormat format) {
    public static TimeOptions in(ZoneId zone) {
        return new TimeOptions(zone, TimeFormat.AUTOMATIC);
    }

    /** Reads {@code timezone} and {@code time_format}, and refuses a bad one with {@code BAD_OPTION}. */
    public static TimeOptions of(InputOptions options, ZoneId defaultZone) {
        return new TimeOptions(
                options.find(InputOptions.TIMEZONE).map(TimeZoneNames::resolve).orElse(defaultZone),
                options.find(InputOptions.TIME_FORMAT).map(TimeFormat::parse).orElse(TimeFormat.AUTOMATIC));
    }
}
