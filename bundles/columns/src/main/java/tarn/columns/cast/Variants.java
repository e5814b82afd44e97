package tarn.columns.cast;

import java.time.ZoneId;
import java.time.ZonedDateTime;
import tarn.api.data.ColumnType;
import tarn.columns.time.Timestamps;

/**
 * Keeps values in a text column where their type may differ from row to row, as in {@code 'high' if [v] > 9 else [v]}.
 * A number or a boolean is spelled as it prints, so numbers still sort by value. Text and times begin with a mark.
 */
public final class Variants {
    private static final String TEXT = "'";
    private static final String TIME = "@";

    private Variants() {}

    public static String encode(Object value) {
        if (value instanceof ZonedDateTime time) {
            return TIME
                    + Timestamps.micros(time.toInstant())
                    + TIME
                    + time.getZone().getId();
        }
        return value instanceof Number || value instanceof Boolean ? CastValues.text(value) : TEXT + value;
    }

    private static Object decode(String variant) {
        if (variant.startsWith(TEXT)) {
            return variant.substring(1);
        }
        if (variant.startsWith(TIME)) {
            int end = variant.indexOf(TIME, 1);
            return Timestamps.instant(Long.parseLong(variant, 1, end, 10))
                    .atZone(ZoneId.of(variant.substring(end + 1)));
        }
        if (Character.isLetter(variant.charAt(0))) {
            return Boolean.valueOf(variant);
        }
        return variant.indexOf('.') < 0 ? (Object) Long.valueOf(variant) : (Object) Double.valueOf(variant);
    }

    /** What a cast sees of a value in a vector. Text must be a variant, and a timestamp is seen in the zone. */
    public static Object read(Object stored, ColumnType type, ZoneId zone) {
        if (stored instanceof String variant) {
            return decode(variant);
        }
        return type == ColumnType.TIMESTAMP ? Timestamps.instant((Long) stored).atZone(zone) : stored;
    }
}
