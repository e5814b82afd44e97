package tarn.columns.cast;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.Optional;
import tarn.columns.time.TimeZoneNames;
import tarn.columns.time.Timestamps;
import tarn.columns.vector.ScalarValues;

/** Converts between the value types that casts take and return: Boolean, Long, Double, String and ZonedDateTime. */
public final class CastValues {
    private static final double[] POWERS_OF_TEN = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9};

    private CastValues() {}

    /** Only the name {@code utc} gives {@link ZoneOffset#UTC}, whose times are printed in the ISO form. */
    public static ZoneId parseZone(String name) {
        if (TimeZoneNames.isUtc(name)) {
            return ZoneOffset.UTC;
        }
        ZoneId zone = TimeZoneNames.resolve(name);
        return zone.equals(ZoneOffset.UTC) ? ZoneId.of("UTC") : zone;
    }

    public static String text(Object value) {
        if (value instanceof ZonedDateTime time) {
            long micros = Timestamps.micros(time.toInstant());
            return time.getZone().equals(ZoneOffset.UTC)
                    ? Timestamps.formatUtc(micros)
                    : new Timestamps(time.getOffset()).format(micros);
        }
        return value instanceof Double number ? ScalarValues.formatDouble(number) : value.toString();
    }

    /** The value as a Long or a finite Double, if it is a number, a boolean or numeric text. */
    public static Optional<Number> asNumber(Object value) {
        if (value instanceof Number number) {
            return Optional.of(number);
        }
        if (value instanceof Boolean truth) {
            return Optional.of(truth ? 1L : 0L);
        }
        return value instanceof String text ? ScalarValues.parseNumber(text) : Optional.empty();
    }

    public static Number requireNumber(Object value) {
        return asNumber(value).orElseThrow(() -> new CastException(quote(value) + " is not a number"));
    }

    /** The exact binary value. Rounding the printed form instead would round twice. */
    public static BigDecimal exactDecimal(Number number) {
        return number instanceof Long integer ? BigDecimal.valueOf(integer) : new BigDecimal(number.doubleValue());
    }

    public static long truncateToLong(Object value) {
        Number number = requireNumber(value);
        if (number instanceof Double && Math.abs(number.doubleValue()) >= 0x1p63) {
            throw new CastException(quote(value) + " is too large for an integer");
        }
        return number.longValue();
    }

    public static double round(Object value, int digits) {
        Number number = requireNumber(value);
        if (digits >= 0 && digits < POWERS_OF_TEN.length) {
            // Fast path: the rounding error of the product matters only near a tie. Adding 0.0 turns -0.0 into 0.0.
            double scaled = number.doubleValue() * POWERS_OF_TEN[digits];
            double nearest = Math.rint(scaled);
            if (Math.abs(scaled) < 0x1p40 && Math.abs(scaled - nearest) < 0.499) {
                return nearest / POWERS_OF_TEN[digits] + 0.0;
            }
        }
        return exactDecimal(number).setScale(digits, RoundingMode.HALF_EVEN).doubleValue();
    }

    /** Returns a timestamp unchanged, and parses text or an epoch in the zone. */
    public static ZonedDateTime requireTime(Object value, ZoneId zone) {
        if (value instanceof ZonedDateTime time) {
            return time;
        }
        String text = text(value);
        long micros = new Timestamps(zone).parseOrEpoch(text);
        if (micros == Timestamps.INVALID) {
            throw new CastException(quote(text) + " " + Timestamps.whyInvalid(text));
        }
        return Timestamps.instant(micros).atZone(zone);
    }

    public static String quote(Object value) {
        String text = text(value);
        return "'" + (text.length() > 60 ? text.substring(0, 60) + "…" : text) + "'";
    }
}
