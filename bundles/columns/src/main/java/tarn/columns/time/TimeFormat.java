package tarn.columns.time;

import java.util.Locale;
import org.jspecify.annotations.Nullable;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;

/** A sender's {@code time_format}: strftime codes, the unit of a number, or only the order of day and month. */
public final class TimeFormat {
    /** Reads whatever can be read in only one way. */
    public static final TimeFormat AUTOMATIC = new TimeFormat("", DateOrder.UNKNOWN, null, null);

    final String name;
    final DateOrder order;
    final @Nullable StrftimeParser pattern;
    final @Nullable NumericTimeUnit unit;

    private TimeFormat(String name, DateOrder order, @Nullable StrftimeParser pattern, @Nullable NumericTimeUnit unit) {
        this.name = name;
        this.order = order;
        this.pattern = pattern;
        this.unit = unit;
    }

    static TimeFormat parse(String option) {
        String name = option.strip();
        return switch (name.toLowerCase(Locale.ROOT)) {
            case "day_first" -> new TimeFormat(name, DateOrder.DAY_FIRST, null, null);
            case "month_first" -> new TimeFormat(name, DateOrder.MONTH_FIRST, null, null);
            // The names that begin with "unix" are Telegraf's.
            case "epoch_s", "unix" -> ofUnit(name, NumericTimeUnit.SECONDS);
            case "epoch_ms", "unix_ms" -> ofUnit(name, NumericTimeUnit.MILLISECONDS);
            case "epoch_us", "unix_us" -> ofUnit(name, NumericTimeUnit.MICROSECONDS);
            case "epoch_ns", "unix_ns" -> ofUnit(name, NumericTimeUnit.NANOSECONDS);
            case "excel" -> ofUnit(name, NumericTimeUnit.SPREADSHEET_DAYS);
            default -> new TimeFormat(name, DateOrder.UNKNOWN, new StrftimeParser(name), null);
        };
    }

    /** Whether it says how a whole time is written, so that the sender expects a column of such times. */
    public boolean isExplicit() {
        return pattern != null || unit != null;
    }

    static TarnException invalid(String format, String reason) {
        return new TarnException(
                ErrorCode.BAD_OPTION,
                "The time_format '" + format + "' " + reason + ". Use strftime codes such as %d.%m.%Y %H:%M:%S, or one"
                        + " of day_first, month_first, epoch_s, epoch_ms, epoch_us, epoch_ns and excel.");
    }

    private static TimeFormat ofUnit(String name, NumericTimeUnit unit) {
        return new TimeFormat(name, DateOrder.UNKNOWN, null, unit);
    }
}
