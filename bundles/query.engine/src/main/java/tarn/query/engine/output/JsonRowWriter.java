package tarn.query.engine.output;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.error.TarnException;
import tarn.columns.cast.CastValues;
import tarn.columns.time.Timestamps;
import tarn.kit.json.Json;

/** Prints the keys and values of a page's rows into one buffer. Not thread-safe. */
final class JsonRowWriter {
    private static final byte[] NULL = utf8("null");
    private static final byte[] TRUE = utf8("true");
    private static final byte[] FALSE = utf8("false");

    private final PrintBuffer out;
    private final Timestamps times;
    private final boolean iso;
    private final JsonColumnWriter[] columnWriters;

    /** @param keys each as it is printed, with the comma before it and the colon after */
    JsonRowWriter(ResultPage page, byte[][] keys, ZoneId zone, PrintBuffer out) {
        this.out = out;
        this.times = new Timestamps(zone);
        this.iso = zone.equals(ZoneOffset.UTC);
        this.columnWriters = new JsonColumnWriter[keys.length];
        Arrays.setAll(columnWriters, column -> new JsonColumnWriter(page, column, keys[column]));
    }

    void print(byte[] opening, int row) {
        out.add(opening);
        for (JsonColumnWriter writer : columnWriters) {
            writer.print(row);
        }
    }

    /**
     * Prints one column of a page. One class handles every type, because a virtual call for each value could not be
     * inlined.
     */
    private final class JsonColumnWriter {
        private final byte[] key;
        private final Vector vector;
        private final @Nullable List<@Nullable Object> castValues;
        private final int firstRow;

        /** The printed key and value of each dictionary entry seen so far. Empty if entries seldom repeat. */
        private final byte[][] textCache;

        JsonColumnWriter(ResultPage page, int column, byte[] key) {
            this.key = key;
            vector = page.block().vectors().get(column);
            castValues = page.castValues().get(column);
            firstRow = page.from();
            textCache = new byte[page.cacheableTexts(column)][];
        }

        void print(int row) {
            if (textCache.length > 0 && vector instanceof Vector.Texts texts && !texts.isNull(row)) {
                out.add(cachedText(texts, texts.codes()[row]));
                return;
            }
            out.add(key);
            if (castValues != null) {
                printCast(castValues.get(row - firstRow));
            } else if (vector.isNull(row)) {
                out.add(NULL);
            } else if (vector instanceof Vector.Doubles doubles) {
                out.addDouble(doubles.values()[row]);
            } else if (vector instanceof Vector.Texts texts) {
                printText(texts.dictionary()[texts.codes()[row]]);
            } else {
                printLong(((Vector.Longs) vector).values()[row]);
            }
        }

        private void printCast(@Nullable Object value) {
            if (value instanceof Double number) {
                out.addDouble(number);
            } else if (value instanceof Long number) {
                out.addLong(number);
            } else if (value instanceof String text) {
                printText(text);
            } else {
                out.add(toJson(value));
            }
        }

        private void printText(String text) {
            if (text.length() > ResultPage.LONG_TEXT) {
                printLongText(text);
            } else if (!out.addQuotedIfAscii(text)) {
                out.add(quote(text));
            }
        }

        /**
         * Escapes and sends the text in pieces, because escaping it at once could take many times its size in memory.
         */
        private void printLongText(String text) {
            out.add('"');
            int start = 0;
            while (start < text.length()) {
                int end = Math.min(text.length(), start + ResultPage.LONG_TEXT);
                end += end < text.length() && Character.isLowSurrogate(text.charAt(end)) ? 1 : 0;
                out.add(new String(JsonStringEncoder.getInstance().quoteAsString(text.substring(start, end))));
                try {
                    out.endRow();
                } catch (IOException failure) {
                    throw TarnException.of("send the reply", failure);
                }
                start = end;
            }
            out.add('"');
        }

        private void printLong(long value) {
            if (vector.type() == ColumnType.TIMESTAMP) {
                out.addQuotedTime(value, times, iso);
            } else if (vector.type() == ColumnType.BOOL) {
                out.add(value == 0 ? FALSE : TRUE);
            } else {
                out.addLong(value);
            }
        }

        private byte[] cachedText(Vector.Texts texts, int code) {
            if (textCache[code] == null) {
                byte[] value = utf8(quote(texts.dictionary()[code]));
                textCache[code] = Arrays.copyOf(key, key.length + value.length);
                System.arraycopy(value, 0, textCache[code], key.length, value.length);
            }
            return textCache[code];
        }
    }

    static String toJson(@Nullable Object value) {
        if (value == null || value instanceof List) {
            return Json.toText(value);
        }
        return value instanceof Number || value instanceof Boolean
                ? CastValues.text(value)
                : quote(CastValues.text(value));
    }

    static String quote(String text) {
        StringBuilder quoted = new StringBuilder(text.length() + 2).append('"');
        JsonStringEncoder.getInstance().quoteAsString(text, quoted);
        return quoted.append('"').toString();
    }

    static byte[] utf8(String text) {
        return text.getBytes(StandardCharsets.UTF_8);
    }
}
