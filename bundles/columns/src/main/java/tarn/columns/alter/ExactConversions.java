package tarn.columns.alter;

import java.math.BigDecimal;
import java.time.ZoneOffset;
import org.jspecify.annotations.Nullable;
import tarn.api.data.ColumnType;
import tarn.api.data.TableProperties;
import tarn.api.data.Vector;
import tarn.columns.time.DateOrder;
import tarn.columns.time.TimeOptions;
import tarn.columns.time.TimeReader;
import tarn.columns.time.Timestamps;
import tarn.columns.vector.NumberSpelling;
import tarn.columns.vector.ScalarValues;
import tarn.columns.vector.TextNumbers;
import tarn.columns.vector.VectorBuilder;
import tarn.columns.vector.VectorOps;

/**
 * Converts values to another type without rounding. A value converts as its {@linkplain #spell text} does, so the result
 * does not depend on whether a member keeps it in the column or in the companion.
 */
final class ExactConversions {
    private ExactConversions() {}

    /** The result is null wherever the type cannot hold the value. */
    static Vector convert(Vector vector, int rows, ColumnType type) {
        if (vector.type() == type) {
            return vector;
        }
        if (type.text() && vector.type().text()) {
            return VectorOps.convert(vector, rows, type);
        }
        TimeReader times = new TimeReader(TimeOptions.in(ZoneOffset.UTC), DateOrder.UNKNOWN);
        if (vector instanceof Vector.Texts texts) {
            return VectorOps.mapTexts(texts, rows, type, text -> parse(text, type, times));
        }
        VectorBuilder converted = new VectorBuilder(type, rows);
        for (int row = 0; row < rows; row++) {
            if (vector.isNull(row)) {
                converted.addNull();
            } else if (vector instanceof Vector.Doubles doubles && type == ColumnType.INT) {
                double value = doubles.values()[row];
                converted.add(isLong(value) ? (Object) (long) value : null);
            } else if (vector.type() == ColumnType.INT && type == ColumnType.FLOAT) {
                long value = VectorOps.longs(vector)[row];
                converted.add(TableProperties.fitsFloat(value) ? (Object) value : null);
            } else {
                converted.add(parse(spell(vector, row), type, times));
            }
        }
        return converted.build();
    }

    /** A row's value as text. A whole float has no point, since another member may still keep it as an integer. */
    static String spell(Vector vector, int row) {
        if (vector instanceof Vector.Doubles doubles) {
            double value = doubles.values()[row];
            return isLong(value) ? Long.toString((long) value) : ScalarValues.formatDouble(value);
        }
        return vector.type() == ColumnType.TIMESTAMP
                ? Timestamps.formatUtc(VectorOps.longs(vector)[row])
                : String.valueOf(vector.get(row));
    }

    private static boolean isLong(double value) {
        return value >= -0x1p63 && value < 0x1p63 && value == Math.rint(value);
    }

    private static @Nullable Object parse(String text, ColumnType type, TimeReader times) {
        return switch (type) {
            case NUMERIC_TEXT, TEXT -> text;
            case INT -> parseInteger(asNumber(text));
            case FLOAT -> parseFloat(asNumber(text));
            case BOOL -> {
                Long number = parseInteger(asNumber(text));
                yield number != null && (number == 0 || number == 1) ? number : null;
            }
            case TIMESTAMP -> {
                long micros = times.read(text.toCharArray(), 0, text.length(), true);
                yield micros == Timestamps.INVALID ? null : (Object) micros;
            }
        };
    }

    private static String asNumber(String text) {
        String bare = NumberSpelling.withoutPadding(text);
        return bare.equalsIgnoreCase("true") ? "1" : bare.equalsIgnoreCase("false") ? "0" : bare;
    }

    private static @Nullable Long parseInteger(String text) {
        Number number = ScalarValues.parseNumber(text).orElse(null);
        if (number == null || number instanceof Long) {
            return (Long) number;
        }
        if (!isLong(number.doubleValue())) {
            return null;
        }
        BigDecimal exact = new BigDecimal(text).stripTrailingZeros();
        return exact.scale() <= 0 && exact.toBigInteger().bitLength() < Long.SIZE ? exact.longValue() : null;
    }

    /** A decimal becomes the nearest float, as when it is loaded. An integer must keep every digit. */
    private static @Nullable Double parseFloat(String text) {
        double nearest = ScalarValues.parseDouble(text);
        if (Double.isNaN(nearest)) {
            return null;
        }
        boolean rounded = TextNumbers.mayBeRounded(nearest)
                && NumberSpelling.classify(text.toCharArray(), 0, text.length()) == NumberSpelling.NumberForm.INTEGER
                && new BigDecimal(nearest).compareTo(new BigDecimal(text)) != 0;
        return rounded ? null : nearest;
    }
}
