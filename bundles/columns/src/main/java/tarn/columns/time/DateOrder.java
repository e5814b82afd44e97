package tarn.columns.time;

import java.util.Locale;

/** Whether a date such as {@code 03/04/2026} begins with its day or its month. */
public enum DateOrder {
    UNKNOWN,
    DAY_FIRST,
    MONTH_FIRST,
    /** Dates of both orders were seen, so neither can be assumed. */
    MIXED;

    /** What two sets of dates show together. */
    public DateOrder and(DateOrder other) {
        if (this == UNKNOWN || this == other) {
            return other;
        }
        return other == UNKNOWN ? this : MIXED;
    }

    public boolean isSettled() {
        return this == DAY_FIRST || this == MONTH_FIRST;
    }

    /** The {@code time_format} that gives a settled order. */
    public String formatName() {
        return name().toLowerCase(Locale.ROOT);
    }
}
