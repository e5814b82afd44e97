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
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Fills Grafana's menus: tables, the builder's fields, the values of variables, and ad hoc filters. */
final class GrafanaMenus {
    private static final int MAX_TAG_VALUES = 1_000;
    /** Tells a variable's query from a part of a table's name. */
    private static final Pattern QUERY_START = Pattern.compile("(?i)[(\\s]*+(select|with|values)\\s|--|/\\*");

    private static final List<Map<String, String>> BUILDER_FIELDS = List.of(
            builderField("type", "Type", "select"),
            builderField("value_column", "Values", "multi-select"),
            builderField("functions", "Functions", "multi-select"),
            builderField("group_by", "One series per", "multi-select"),
            builderField("time_column", "Time", "select"),
            builderField("where", "Where", "input"),
            builderField("format_as", "Format", "select"));

    private final GrafanaQueryRunner queries;
    private final JsonNode request;

    GrafanaMenus(GrafanaQueryRunner queries, JsonNode request) {
        this.queries = queries;
        this.request = request;
    }

    /** Lists the tables by name. The one that the builder has chosen also comes with the builder's fields. */
    List<Object> metrics() {
        List<String> chosen = expandVariables(request.path("metric").asText());
        return queries.tableNames().stream()
                .<Object>map(name -> chosen.contains(name) ? Map.of("value", name, "payloads", BUILDER_FIELDS) : name)
                .toList();
    }

    List<String> search() {
        return tablesMatching(request.path("target").asText(""));
    }

    List<Map<String, String>> payloadOptions() {
        String name = request.path("name").asText();
        String metric = request.path("metric").asText();
        List<String> options = switch (name) {
            case "type" -> List.of("increments", "period");
            case "functions" -> PanelSelectBuilder.FUNCTIONS;
            case "format_as" -> List.of("timeseries", "table");
            case "value_column" -> queries.resolveTable(metric).numericColumns();
            case "time_column" -> queries.resolveTable(metric).timeColumns();
            case "group_by" -> queries.resolveTable(metric).tagColumns();
            default -> throw PanelPayload.badOption("The payload's key '" + name + "' has no list of options.");
        };
        return options.stream()
                .map(option -> Map.of("label", option, "value", option))
                .toList();
    }

    /**
     * A variable's query is a payload, a SELECT, or a part of a table name. A second result column gives the labels.
     */
    List<Map<String, String>> variableValues() throws IOException {
        ObjectNode payload = JsonNodeFactory.instance.objectNode();
        if (request.path("payload") instanceof ObjectNode given) {
            payload.setAll(given);
        }
        String text = payload.path("target").asText("").strip();
        payload.remove("target");
        ObjectNode target = JsonNodeFactory.instance.objectNode().set("payload", payload);
        if (QUERY_START.matcher(text).lookingAt()) {
            payload.put("sql", text);
        } else if (payload.isEmpty()) {
            return tablesMatching(text).stream()
                    .map(name -> Map.of("__text", name, "__value", name))
                    .toList();
        } else {
            // In a query written as JSON, the plug-in does not escape the variables' values.
            target.put("target", text).put("editorMode", "code");
        }
        List<List<@Nullable Object>> rows = new ArrayList<>();
        for (PanelPayload query : PanelPayload.of(target, request.path("scopedVars"))) {
            rows.addAll(new PanelQuery(queries, new DashboardContext(request), query)
                    .run()
                    .data()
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
        for (String name : queries.tableNames()) {
            PanelTable table = queries.resolveTable(name);
            for (String key : table.tagColumns()) {
                keys.putIfAbsent(
                        key,
                        Map.of(
                                "text",
                                key,
                                "type",
                                PanelRows.grafanaType(table.column(key).type())));
            }
        }
        return List.copyOf(keys.values());
    }

    List<Map<String, String>> tagValues() {
        String key = request.path("key").asText();
        Set<String> values = new TreeSet<>();
        for (String name : queries.tableNames()) {
            PanelTable table = queries.resolveTable(name);
            if (table.schema().find(key).isPresent() && values.size() < MAX_TAG_VALUES) {
                String sql = "select distinct %s from %s limit %s"
                        .formatted(
                                GrafanaSqlQuoting.identifier(key),
                                GrafanaSqlQuoting.identifier(table.name()),
                                MAX_TAG_VALUES);
                queries.select(table.dbms(), sql, null, Map.of(), GrafanaQueryRunner.NETWORK).rows().stream()
                        .map(row -> row.get(0))
                        .filter(Objects::nonNull)
                        .forEach(value -> values.add(String.valueOf(value)));
            }
        }
        return values.stream().map(value -> Map.of("text", value)).toList();
    }

    private List<String> tablesMatching(String part) {
        List<String> wanted = expandVariables(part.toLowerCase(Locale.ROOT));
        return queries.tableNames().stream()
                .filter(name -> wanted.stream().anyMatch(name::contains))
                .toList();
    }

    private List<String> expandVariables(String text) {
        return new DashboardVariables(request.path("scopedVars"), true).expand(text);
    }

    private static Map<String, String> builderField(String name, String label, String type) {
        return Map.of("name", name, "label", label, "type", type);
    }
}
