package tarn.query.engine.print;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Vector;
import tarn.columns.time.Timestamps;
import tarn.kit.Json;
import tarn.query.engine.cast.CastValues;

/** The three JSON formats, which differ in what stands around and between the rows. */
final class JsonPrinter implements Printer {
    static final String EMPTY = "{\"reply\" : \"Empty data set\"}";

    private static final byte[] NULL = utf8("null");
    private static final byte[] TRUE = utf8("true");
    private static final byte[] FALSE = utf8("false");

    private final Format format;
    private final Bytes out;
    private final Timestamps times;
    private final boolean iso;
    private final byte[][] keys;
    private final byte[] between;
    private boolean begun;

    JsonPrinter(Format format, List<String> names, ZoneId zone, Bytes out) {
        this.format = format;
        this.out = out;
        this.times = new Timestamps(zone);
        this.iso = zone.equals(ZoneOffset.UTC);
        this.keys = new byte[names.size()][];
        Arrays.setAll(keys, i -> utf8((i == 0 ? "" : ",") + quoted(names.get(i)) + ":"));
        this.between = utf8(format == Format.JSON_OUTPUT ? "}\n{" : "},\n{");
    }

    /** Prints one column's value in a row of the block. */
    private interface Cell {
        void print(int row);
    }

    @Override
    public void print(Page page) throws IOException {
        Cell[] cells = new Cell[keys.length];
        Arrays.setAll(cells, column -> cell(page, column));
        for (int row = page.from(); row < page.to(); row++) {
            if (begun) {
                out.add(between);
            } else {
                out.add(format == Format.JSON ? "{\"Query\":[{" : format == Format.JSON_LIST ? "[{" : "{");
                begun = true;
            }
            for (int column = 0; column < cells.length; column++) {
                out.add(keys[column]);
                cells[column].print(row);
            }
            out.endRow();
        }
    }

    private Cell cell(Page page, int column) {
        List<@Nullable Object> cast = page.cast().get(column);
        if (cast != null) {
            return row -> out.add(json(cast.get(row - page.from())));
        }
        Vector vector = page.block().vectors().get(column);
        Cell value = value(vector);
        boolean[] nulls = vector.nulls();
        return nulls == null
                ? value
                : row -> {
                    if (nulls[row]) {
                        out.add(NULL);
                    } else {
                        value.print(row);
                    }
                };
    }

    private Cell value(Vector vector) {
        if (vector instanceof Vector.Doubles doubles) {
            return row -> out.addDouble(doubles.values()[row]);
        }
        if (vector instanceof Vector.Texts texts) {
            byte[][] printed = new byte[texts.dictionary().length][];
            return row -> {
                int code = texts.codes()[row];
                if (printed[code] == null) {
                    printed[code] = utf8(quoted(texts.dictionary()[code]));
                }
                out.add(printed[code]);
            };
        }
        long[] values = ((Vector.Longs) vector).values();
        return switch (vector.type()) {
            case BOOL -> row -> out.add(values[row] == 0 ? FALSE : TRUE);
            case TIMESTAMP -> row -> out.addQuotedTime(values[row], times, iso);
            default -> row -> out.addLong(values[row]);
        };
    }

    @Override
    public void finish(Map<String, Object> statistics) throws IOException {
        String figures = statistics.isEmpty() ? "" : statistics(statistics, "");
        if (format == Format.JSON) {
            out.add(begun ? "}]" : "{\"Query\":[],\"reply\":\"Empty data set\"");
            out.add(figures.isEmpty() ? "}" : ",\n" + figures + "}");
        } else {
            out.add(format == Format.JSON_LIST ? (begun ? "}]" : "[]") : (begun ? "}" : EMPTY));
            out.add(figures.isEmpty() ? "" : "\n{" + figures + "}");
        }
        out.send();
    }

    /** The key {@code Statistics} and its value. */
    static String statistics(Map<String, Object> statistics, String lineBreak) {
        return statistics.entrySet().stream()
                .map(entry -> quoted(entry.getKey())
                        + (entry.getValue() instanceof Number ? ": " : ":")
                        + json(entry.getValue()))
                .collect(Collectors.joining("," + lineBreak, "\"Statistics\":[{", "}]"));
    }

    private static String json(@Nullable Object value) {
        if (value == null || value instanceof List) {
            return Json.text(value);
        }
        return value instanceof Number || value instanceof Boolean
                ? CastValues.text(value)
                : quoted(CastValues.text(value));
    }

    private static String quoted(String text) {
        StringBuilder quoted = new StringBuilder(text.length() + 2).append('"');
        JsonStringEncoder.getInstance().quoteAsString(text, quoted);
        return quoted.append('"').toString();
    }

    private static byte[] utf8(String text) {
        return text.getBytes(StandardCharsets.UTF_8);
    }
}
