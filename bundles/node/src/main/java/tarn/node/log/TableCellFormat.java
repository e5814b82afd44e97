package tarn.node.log;

import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.Locale;

/** Formats times and long text for the node's logs and other tables. */
public final class TableCellFormat {
    private static final DateTimeFormatter LOCAL_TIME =
            DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss", Locale.ROOT).withZone(ZoneId.systemDefault());

    private TableCellFormat() {}

    public static String localTime(Instant time) {
        return LOCAL_TIME.format(time);
    }

    /** Keeps the first {@code maxLength} characters, and adds "..." if there were more. */
    public static String truncate(String text, int maxLength) {
        return text.length() > maxLength ? text.substring(0, maxLength) + "..." : text;
    }
}
