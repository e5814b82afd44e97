package tarn.grafana;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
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
import tarn.columns.vector.ScalarValues;

/** A result's rows, with times in microseconds. Converts them to Grafana's table or time-series frames. */
record PanelRows(Schema schema, List<List<@Nullable Object>> rows) {
    private record SeriesPoint(@Nullable Object value, long millis) {}

    static String grafanaType(ColumnType type) {
        return switch (type) {
            case TIMESTAMP -> "time";
            case INT, FLOAT -> "number";
            case BOOL -> "boolean";
            case TEXT, NUMERIC_TEXT -> "string";
        };
    }

    Map<String, Object> asTable() {
        List<List<@Nullable Object>> converted = new ArrayList<>();
        for (List<@Nullable Object> row : rows) {
            List<@Nullable Object> cells = new ArrayList<>(row);
            for (int column = 0; column < cells.size(); column++) {
                if (typeOfColumn(column) == ColumnType.TIMESTAMP && cells.get(column) instanceof Long micros) {
                    cells.set(column, toMillis(micros));
                }
            }
            converted.add(cells);
        }
        List<Map<String, String>> columns = schema.columns().stream()
                .map(column -> Map.of("text", column.name(), "type", grafanaType(column.type())))
                .toList();
        return Map.of("type", "table", "columns", columns, "rows", converted);
    }

    /** The columns that can be drawn, which are the numeric and boolean ones, each mapped to its own name. */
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
     * Returns a series for each measure and each combination of values in the label columns. Those are the columns that
     * are not measures, timestamps or companions.
     *
     * @param measures the name of each series, by column
     * @param timeName the column that gives the points' time; if there is none of that name, the first timestamp column
     *     does
     * @param fallbackTime the points' time if the result has no timestamp column
     */
    List<Object> asSeries(Map<String, String> measures, String timeName, Instant fallbackTime) {
        if (measures.isEmpty()) {
            throw PanelPayload.badOption(
                    "The result has no numeric column to draw. Select one, or set format_as to table.");
        }
        List<String> names = schema.columns().stream().map(Column::name).toList();
        int time = IntStream.range(0, names.size())
                .filter(column -> typeOfColumn(column) == ColumnType.TIMESTAMP)
                .boxed()
                .min(Comparator.comparing(column -> !names.get(column).equals(timeName)))
                .orElse(-1);
        Collection<String> companions = schema.properties().companions().values();
        int[] labels = IntStream.range(0, names.size())
                .filter(column -> typeOfColumn(column) != ColumnType.TIMESTAMP
                        && !measures.containsKey(names.get(column))
                        && !companions.contains(names.get(column)))
                .toArray();
        Map<String, List<SeriesPoint>> series = new LinkedHashMap<>();
        if (labels.length == 0) {
            measures.values().forEach(name -> series.put(name, new ArrayList<>()));
        }
        for (List<@Nullable Object> row : rows) {
            Object timestamp = time < 0 ? (Object) (fallbackTime.toEpochMilli() * 1_000) : row.get(time);
            if (timestamp instanceof Long micros) {
                String label = Arrays.stream(labels)
                        .mapToObj(index -> " " + row.get(index))
                        .collect(Collectors.joining());
                measures.forEach((column, name) -> series.computeIfAbsent(name + label, first -> new ArrayList<>())
                        .add(new SeriesPoint(asNumber(row.get(names.indexOf(column))), toMillis(micros))));
            }
        }
        return series.entrySet().stream()
                .<Object>map(entry -> Map.of("target", entry.getKey(), "datapoints", toDatapoints(entry.getValue())))
                .toList();
    }

    private static List<List<@Nullable Object>> toDatapoints(List<SeriesPoint> points) {
        return points.stream()
                .sorted(Comparator.comparingLong(SeriesPoint::millis))
                .map(point -> Arrays.<@Nullable Object>asList(point.value(), point.millis()))
                .toList();
    }

    private static @Nullable Object asNumber(@Nullable Object value) {
        if (value instanceof Boolean flag) {
            return flag ? 1 : 0;
        }
        return value instanceof String text ? ScalarValues.parseNumber(text).orElse(null) : value;
    }

    private static long toMillis(long micros) {
        return Math.floorDiv(micros, 1_000);
    }

    private ColumnType typeOfColumn(int column) {
        return schema.columns().get(column).type();
    }
}
