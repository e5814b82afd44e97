package tarn.columns.time;

import java.time.ZoneId;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;

/** Points in time as a command's options spell them. */
public final class Moments {
    private static final Pattern AGO = Pattern.compile("-\\s*(\\d{1,5})\\s*(d|days?|h|hours?)");

    private Moments() {}

    /** Reads {@code now()}, a time ago such as {@code -3d} or {@code -12h}, or a time in the node's zone. */
    public static long read(String text) {
        Matcher ago = AGO.matcher(text);
        if (ago.matches()) {
            long unit = ago.group(2).startsWith("d") ? Timestamps.DAY : Timestamps.HOUR;
            return Timestamps.now() - Long.parseLong(ago.group(1)) * unit;
        }
        long micros = text.equals("now()") ? Timestamps.now() : new Timestamps(ZoneId.systemDefault()).parse(text);
        if (micros == Timestamps.INVALID) {
            throw new TarnException(
                    ErrorCode.BAD_OPTION, "'" + text + "' is not a time. Write 2026-03-01 10:00, -3d or -12h.");
        }
        return micros;
    }
}
