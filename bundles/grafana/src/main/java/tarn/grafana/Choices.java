package tarn.grafana;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import tarn.api.data.ColumnType;

/** Fills Grafana's menus: tables, the builder's fields, the values of variables, and ad hoc filters. */
final class Choices {
    private static final int MOST_TAG_VALUES = 1_000;
    private static final List<Map<String, String>> BUILDER_FIELDS = List.of(
            field("type", "Type", "select"),
            field("value_column", "Values", "multi-select"),
            field("functions", "Functions", "multi-select"),
            field("group_by", "One series per", "multi-select"),
            field("time_column", "Time", "select"),
            field("where", "Where", "input"),
            field("format_as", "Format", "select"));

    private final Source source;
    private final JsonNode request;

    Choices(Source source, JsonNode request) {
        this.source = source;
        this.request = request;
    }

    /** Plain names, but for the table that the builder has chosen, which comes with its fields. */
    List<Object> metrics() {
        List<String> chosen = unescape(request.path("metric").asText());
        return source.tableNames().stream()
                .<Object>map(name -> chosen.contains(name) ? Map.of("value", name, "payloads", BUILDER_FIELDS) : name)
                .toList();
    }

    List<String> search() {
        return tablesHolding(request.path("target").asText(""));
    }

    List<Map<String, String>> payloadOptions() {
        String name = request.path("name").asText();
        String metric = request.path("metric").asText();
        List<String> options = switch (name) {
            case "type" -> List.of("increments", "period");
            case "functions" -> Selection.FUNCTIONS;
            case "format_as" -> List.of("timeseries", "table");
            case "value_column" -> source.table(metric).numbers();
            case "time_column" -> source.table(metric).times();
            case "group_by" -> source.table(metric).names(column -> column.type() != ColumnType.TIMESTAMP);
            default -> throw Payload.refused("The payload's key '" + name + "' has no list of options.");
        };
        return options.stream()
                .map(option -> Map.of("label", option, "value", option))
                .toList();
    }

    /** The variable's query is a payload, a SELECT, or part of the names of tables. A second column gives labels. */
    List<Map<String, String>> variable() throws IOException {
        ObjectNode payload = JsonNodeFactory.instance.objectNode();
        if (request.path("payload") instanceof ObjectNode given) {
            payload.setAll(given);
        }
        String text = payload.path("target").asText("").strip();
        payload.remove("target");
        ObjectNode target = JsonNodeFactory.instance.objectNode().set("payload", payload);
        if (text.matches("(?is)select\\s.*")) {
            payload.put("sql", text);
        } else if (payload.isEmpty()) {
            return tablesHolding(text).stream()
                    .map(name -> Map.of("__text", name, "__value", name))
                    .toList();
        } else {
            // A query written as JSON gets its variables' values as they are.
            target.put("target", text).put("editorMode", "code");
        }
        List<List<@Nullable Object>> rows = new ArrayList<>();
        for (Payload query : Payload.of(target, request.path("scopedVars"))) {
            rows.addAll(new Panel(source, new Dashboard(request), query)
                    .answer()
                    .result()
                    .rows());
        }
        return rows.stream()
                .filter(row -> !row.isEmpty() && row.get(0) != null)
                .map(row -> Map.of(
                        "__value", String.valueOf(row.get(0)),
                        "__text", String.valueOf(row.get(Math.min(1, row.size() - 1)))))
                .distinct()
                .toList();
    }

    List<Map<String, String>> tagKeys() {
        Map<String, Map<String, String>> keys = new TreeMap<>();
        for (String name : source.tableNames()) {
            Table table = source.table(name);
            for (String key : table.names(column -> column.type() != ColumnType.TIMESTAMP)) {
                keys.putIfAbsent(
                        key,
                        Map.of(
                                "text",
                                key,
                                "type",
                                Result.grafanaType(table.column(key).type())));
            }
        }
        return List.copyOf(keys.values());
    }

    List<Map<String, String>> tagValues() {
        String key = request.path("key").asText();
        Set<String> values = new TreeSet<>();
        for (String name : source.tableNames()) {
            Table table = source.table(name);
            if (table.schema().find(key).isPresent() && values.size() < MOST_TAG_VALUES) {
                String sql = "select distinct %s from %s limit %s"
                        .formatted(Sql.name(key), Sql.name(table.name()), MOST_TAG_VALUES);
                source.select(table.dbms(), sql, Map.of(), Source.NETWORK).rows().stream()
                        .map(row -> row.get(0))
                        .filter(Objects::nonNull)
                        .forEach(value -> values.add(String.valueOf(value)));
            }
        }
        return values.stream().map(value -> Map.of("text", value)).toList();
    }

    private List<String> tablesHolding(String part) {
        List<String> wanted = unescape(part.toLowerCase(Locale.ROOT));
        return source.tableNames().stream()
                .filter(name -> wanted.stream().anyMatch(name::contains))
                .toList();
    }

    private List<String> unescape(String text) {
        return new Interpolation(request.path("scopedVars"), true).values(text);
    }

    private static Map<String, String> field(String name, String label, String type) {
        return Map.of("name", name, "label", label, "type", type);
    }
}
