package tarn.columns.vector;

import java.math.BigInteger;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.Locale;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.columns.time.Timestamps;

/** Converts vectors between column types, for {@link VectorOps#convert}. */
final class VectorConversions {
    private VectorConversions() {}

    static Vector convert(Vector vector, int rows, ColumnType type) {
        if (vector instanceof Vector.Texts texts) {
            return type.text()
                    ? new Vector.Texts(type, texts.codes(), texts.dictionary(), texts.nulls())
                    : VectorOps.mapTexts(texts, rows, type, textParser(type));
        }
        if (type.text()) {
            return toText(vector, rows, type);
        }
        if (vector instanceof Vector.Doubles doubles) {
            return toIntegers(doubles, rows, type);
        }
        long[] values = VectorOps.longs(vector);
        if (type == ColumnType.FLOAT) {
            double[] floats = new double[rows];
            for (int row = 0; row < rows; row++) {
                floats[row] = (double) values[row];
            }
            return new Vector.Doubles(floats, vector.nulls());
        }
        if (type == ColumnType.BOOL) {
            values = Arrays.stream(values, 0, rows)
                    .map(value -> value == 0 ? 0 : 1)
                    .toArray();
        }
        return new Vector.Longs(type, values, vector.nulls());
    }

    private static Function<String, @Nullable Object> textParser(ColumnType type) {
        return switch (type) {
            case BOOL -> VectorConversions::parseBoolean;
            case INT -> VectorConversions::parseInteger;
            case FLOAT ->
                text -> {
                    double number = ScalarValues.parseDouble(text);
                    return Double.isNaN(number) ? null : (Object) number;
                };
            case TIMESTAMP -> {
                Timestamps times = new Timestamps(ZoneOffset.UTC);
                yield text -> {
                    long micros = times.parseOrEpoch(text);
                    return micros == Timestamps.INVALID ? null : (Object) micros;
                };
            }
            case NUMERIC_TEXT, TEXT -> text -> text;
        };
    }

    private static @Nullable Object parseBoolean(String text) {
        return switch (text.strip().toLowerCase(Locale.ROOT)) {
            case "true", "1" -> true;
            case "false", "0" -> false;
            default -> null;
        };
    }

    private static @Nullable Object parseInteger(String text) {
        double number = ScalarValues.parseDouble(text);
        if (Double.isNaN(number) || Math.abs(number) > 0x1p63) {
            return null;
        }
        BigInteger integer = TextOrder.toDecimal(text).toBigInteger();
        return integer.bitLength() < Long.SIZE ? (Object) integer.longValue() : null;
    }

    private static Vector toIntegers(Vector.Doubles vector, int rows, ColumnType type) {
        VectorBuilder integers = new VectorBuilder(type, rows);
        for (int row = 0; row < rows; row++) {
            double value = vector.values()[row];
            if (vector.isNull(row)) {
                integers.addNull();
            } else if (type == ColumnType.BOOL) {
                integers.addLong(value == 0 ? 0 : 1);
            } else if (value >= -0x1p63 && value < 0x1p63) {
                integers.addLong((long) value);
            } else {
                integers.addNull();
            }
        }
        return integers.build();
    }

    private static Vector toText(Vector vector, int rows, ColumnType type) {
        if (type == ColumnType.NUMERIC_TEXT && !vector.type().numeric()) {
            return Vector.ofNulls(type, rows);
        }
        VectorBuilder texts = new VectorBuilder(type, rows);
        for (int row = 0; row < rows; row++) {
            if (vector.isNull(row)) {
                texts.addNull();
            } else if (vector instanceof Vector.Doubles doubles) {
                texts.addText(ScalarValues.formatDouble(doubles.values()[row]));
            } else if (vector.type() == ColumnType.TIMESTAMP) {
                texts.addText(Timestamps.formatUtc(VectorOps.longs(vector)[row]));
            } else {
                texts.add(vector.get(row));
            }
        }
        return texts.build();
    }
}
