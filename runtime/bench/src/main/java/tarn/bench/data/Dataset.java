package tarn.bench.data;

import com.fasterxml.jackson.core.io.NumberOutput;
import java.lang.ref.SoftReference;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A generated table. A row depends only on its number, so every engine is given the same ones.
 *
 * @param columns those after {@code timestamp}
 * @param printed bodies by their first row, since most are sent to several tables or nodes
 */
public record Dataset(
        String table, List<Field> columns, Generator generator, Map<Long, SoftReference<byte[]>> printed) {
    /** The size of a bulk load's requests. */
    public static final int BULK_ROWS = 10_000;

    /** Bodies are built before the clock starts, this many rows at a time. */
    public static final long ROWS_IN_MEMORY = 10_000_000;

    /** 2026-01-01T00:00:00Z. */
    public static final long START = 1_767_225_600_000_000L;

    public static final long SECOND = 1_000_000;

    private static final int USUAL_ROW_BYTES = 140;

    /** What a column holds. */
    public enum Kind {
        TAG,
        FLOAT,
        INT
    }

    /** A column. */
    public record Field(String name, Kind kind) {}

    /** Makes rows. */
    @FunctionalInterface
    public interface Generator {
        /** Fills the cells, leaving nulls alone, and returns the row's time in microseconds. */
        long fill(long row, SplittableRandom random, @Nullable Object[] cells);
    }

    /** Reads rows. */
    @FunctionalInterface
    public interface Reader<E extends Exception> {
        void row(long micros, @Nullable Object[] cells) throws E;
    }

    public Dataset(String table, List<Field> columns, Generator generator) {
        this(table, columns, generator, new ConcurrentHashMap<>());
    }

    public Dataset named(String other) {
        return new Dataset(other, columns, generator, printed);
    }

    public <E extends Exception> void read(long from, long to, Reader<E> reader) throws E {
        @Nullable Object[] cells = new Object[columns.size()];
        for (long row = from; row < to; row++) {
            Arrays.fill(cells, null);
            reader.row(generator.fill(row, new SplittableRandom(row), cells), cells);
        }
    }

    /** The list of columns for CREATE TABLE, given an engine's names for the tag, float and integer types. */
    public String definition(String... typeNames) {
        return columns.stream()
                .map(field -> field.name() + " " + typeNames[field.kind().ordinal()])
                .collect(Collectors.joining(", ", "(timestamp timestamp, ", ")"));
    }

    public byte[] json(long from, long to) {
        if (to - from != BULK_ROWS || to > ROWS_IN_MEMORY) {
            return print(from, to);
        }
        SoftReference<byte[]> kept = printed.get(from);
        byte[] body = kept == null ? null : kept.get();
        if (body == null) {
            body = print(from, to);
            printed.put(from, new SoftReference<>(body));
        }
        return body;
    }

    private byte[] print(long from, long to) {
        List<String> keys =
                columns.stream().map(field -> ",\"" + field.name() + "\":").toList();
        StringBuilder json = buffer(from, to).append('[');
        Clock clock = new Clock();
        read(from, to, (micros, cells) -> {
            clock.append(json.append(json.length() > 1 ? ",{\"timestamp\":\"" : "{\"timestamp\":\""), micros, false);
            json.append('"');
            for (int i = 0; i < cells.length; i++) {
                if (cells[i] instanceof String text) {
                    json.append(keys.get(i)).append('"').append(text).append('"');
                } else if (cells[i] != null) {
                    append(json.append(keys.get(i)), cells[i]);
                }
            }
            json.append('}');
        });
        return json.append(']').toString().getBytes(StandardCharsets.UTF_8);
    }

    /** In InfluxDB's line protocol, which is QuestDB's fastest way in over HTTP. Tags come first in every dataset. */
    public byte[] lines(long from, long to) {
        StringBuilder lines = buffer(from, to);
        read(from, to, (micros, cells) -> {
            lines.append(table);
            boolean inFields = false;
            for (int i = 0; i < cells.length; i++) {
                Field field = columns.get(i);
                if (cells[i] != null) {
                    lines.append(field.kind() == Kind.TAG || inFields ? ',' : ' ')
                            .append(field.name())
                            .append('=');
                    append(lines, cells[i]).append(field.kind() == Kind.INT ? "i" : "");
                    inFields = field.kind() != Kind.TAG;
                }
            }
            lines.append(' ').append(micros).append("000\n");
        });
        return lines.toString().getBytes(StandardCharsets.UTF_8);
    }

    /** With a header line. No cell of any dataset needs quotes. */
    public String csv(long from, long to) {
        StringBuilder csv = buffer(from, to).append("timestamp");
        columns.forEach(field -> csv.append(',').append(field.name()));
        Clock clock = new Clock();
        read(from, to, (micros, cells) -> {
            clock.append(csv.append('\n'), micros, true);
            for (Object cell : cells) {
                append(csv.append(','), cell == null ? "" : cell);
            }
        });
        return csv.append('\n').toString();
    }

    public static String time(long micros) {
        return Instant.EPOCH.plus(micros, ChronoUnit.MICROS).toString();
    }

    private static StringBuilder buffer(long from, long to) {
        return new StringBuilder(Math.toIntExact((to - from) * USUAL_ROW_BYTES));
    }

    /** Jackson prints a double several times as fast as Java 17 does. */
    private static StringBuilder append(StringBuilder out, Object cell) {
        if (cell instanceof Long whole) {
            return out.append(whole.longValue());
        }
        return out.append(cell instanceof Double number ? NumberOutput.toString(number, true) : cell);
    }

    /** Prints times, and formats a second only when it changes. */
    private static final class Clock {
        private long second = Long.MIN_VALUE;
        private String text = "";

        /** QuestDB reads all of a CSV's times by one pattern, so those need their fraction even if it is zero. */
        void append(StringBuilder out, long micros, boolean zeroFraction) {
            if (micros / SECOND != second) {
                second = micros / SECOND;
                text = time(second * SECOND).replace("Z", "");
            }
            int point = out.append(text).length();
            if (zeroFraction || micros % SECOND != 0) {
                // The leading 1 keeps the fraction's zeros, and gives way to the point.
                out.append(SECOND + micros % SECOND).setCharAt(point, '.');
            }
            out.append('Z');
        }
    }
}
