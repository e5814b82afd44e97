package tarn.node.log;

import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.Locale;

/** Times as the node's own tables show them. */
public final class LocalTimeFormat {
    private static final DateTimeFormatter LOCAL =
            DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss", Locale.ROOT).withZone(ZoneId.systemDefault());

    private LocalTimeFormat() {}

    public static String format(Instant time) {
        return LOCAL.format(time);
    }
}
