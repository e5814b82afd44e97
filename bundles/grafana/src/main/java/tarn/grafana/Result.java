package tarn.grafana;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.data.Schema;
import tarn.columns.compute.Values;

/** Rows, with times in microseconds, and the two shapes in which Grafana takes them. */
record Result(Schema schema, List<List<@Nullable Object>> rows) {
    private record Point(@Nullable Object value, long millis) {}

    static String grafanaType(ColumnType type) {
        return switch (type) {
            case TIMESTAMP -> "time";
            case INT, FLOAT -> "number";
            case BOOL -> "boolean";
            case TEXT, NUMERIC_TEXT -> "string";
        };
    }

    Map<String, Object> asTable() {
        List<List<@Nullable Object>> shown = new ArrayList<>();
        for (List<@Nullable Object> row : rows) {
            List<@Nullable Object> cells = new ArrayList<>(row);
            for (int column = 0; column < cells.size(); column++) {
                if (type(column) == ColumnType.TIMESTAMP && cells.get(column) instanceof Long micros) {
                    cells.set(column, millis(micros));
                }
            }
            shown.add(cells);
        }
        List<Map<String, String>> columns = schema.columns().stream()
                .map(column -> Map.of("text", column.name(), "type", grafanaType(column.type())))
                .toList();
        return Map.of("type", "table", "columns", columns, "rows", shown);
    }

    /** Every column of numbers or booleans, under its own name. */
    Map<String, String> measures() {
        Map<String, String> measures = new LinkedHashMap<>();
        for (Column column : schema.columns()) {
            if (column.type().numeric() || column.type() == ColumnType.BOOL) {
                measures.put(column.name(), column.name());
            }
        }
        return measures;
    }

    /**
     * A series for each measure and each combination of the other columns' values, times aside.
     *
     * @param measures the series' names, by column
     * @param timeName the column that stamps the points if there is one of that name; otherwise the first time does
     * @param otherwise the stamp where no column holds a time
     */
    List<Object> asSeries(Map<String, String> measures, String timeName, Instant otherwise) {
        if (measures.isEmpty()) {
            throw Payload.refused("The result has no numeric column to draw. Select one, or set format_as to table.");
        }
        List<String> names = schema.columns().stream().map(Column::name).toList();
        int time = IntStream.range(0, names.size())
                .filter(column -> type(column) == ColumnType.TIMESTAMP)
                .boxed()
                .min(Comparator.comparing(column -> !names.get(column).equals(timeName)))
                .orElse(-1);
        int[] labels = IntStream.range(0, names.size())
                .filter(column -> type(column) != ColumnType.TIMESTAMP && !measures.containsKey(names.get(column)))
                .toArray();
        Map<String, List<Point>> series = new LinkedHashMap<>();
        if (labels.length == 0) {
            measures.values().forEach(name -> series.put(name, new ArrayList<>()));
        }
        for (List<@Nullable Object> row : rows) {
            Object stamp = time < 0 ? (Object) (otherwise.toEpochMilli() * 1_000) : row.get(time);
            if (stamp instanceof Long micros) {
                String label =
                        Arrays.stream(labels).mapToObj(at -> " " + row.get(at)).collect(Collectors.joining());
                measures.forEach((column, name) -> series.computeIfAbsent(name + label, first -> new ArrayList<>())
                        .add(new Point(number(row.get(names.indexOf(column))), millis(micros))));
            }
        }
        return series.entrySet().stream()
                .<Object>map(one -> Map.of("target", one.getKey(), "datapoints", datapoints(one.getValue())))
                .toList();
    }

    private static List<List<@Nullable Object>> datapoints(List<Point> points) {
        return points.stream()
                .sorted(Comparator.comparingLong(Point::millis))
                .map(point -> Arrays.<@Nullable Object>asList(point.value(), point.millis()))
                .toList();
    }

    private static @Nullable Object number(@Nullable Object value) {
        if (value instanceof Boolean flag) {
            return flag ? 1 : 0;
        }
        return value instanceof String text ? Values.boxedNumber(text).orElse(null) : value;
    }

    private static long millis(long micros) {
        return Math.floorDiv(micros, 1_000);
    }

    private ColumnType type(int column) {
        return schema.columns().get(column).type();
    }
}
