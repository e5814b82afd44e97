package tarn.grafana;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.data.Schema;
import tarn.kit.command.CommandTokenizer;
import tarn.kit.json.Json;

/** Runs a target of AnyLog's type {@code aggregations}, from the views that {@code set aggregations} has made. */
record AggregationPanel(GrafanaQueryRunner queries, DashboardContext dashboard, PanelPayload payload) {
    private static final List<String> FUNCTIONS = List.of("count", "avg", "min", "max");
    private static final List<String> KEYS = List.of(
            "type",
            "dbms",
            "table",
            "functions",
            "value_column",
            "time_column",
            "timestamp_column",
            "servers",
            "limit",
            "time_range",
            "format_as");

    /** The result has the time, and then a column for each value column and function. */
    PanelQuery.PanelResult run() throws IOException {
        payload.requireOnlyKeys("aggregations", KEYS);
        List<String> functions = PanelSelectBuilder.functions(payload, FUNCTIONS, FUNCTIONS);
        String destination = payload.destination();
        int dot = payload.target().indexOf('.');
        PanelTable table = queries.resolveTable(
                payload.text("dbms").orElse(payload.target().substring(0, Math.max(0, dot))),
                payload.text("table").orElse(payload.target().substring(dot + 1)),
                destination);
        List<JsonNode> aggregations = aggregationsOf(table);
        List<Column> columns = new ArrayList<>(List.of(new Column(Schema.TIMESTAMP, ColumnType.TIMESTAMP)));
        Map<String, String> measures = new LinkedHashMap<>();
        Map<Long, List<@Nullable Object>> byTime = new TreeMap<>();
        for (JsonNode aggregation : aggregations) {
            int first = columns.size();
            for (String function : functions) {
                String name = function + "(" + aggregation.path("Value Column").asText() + ")";
                columns.add(new Column(name, ColumnType.FLOAT));
                measures.put(name, name);
            }
            String sql = select(aggregation, functions);
            for (List<@Nullable Object> row : queries.select(
                            table.dbms(), sql, null, Map.of("timezone", "utc"), destination)
                    .rows()) {
                List<@Nullable Object> cells = byTime.computeIfAbsent(
                        (Long) Objects.requireNonNull(row.get(0)),
                        time -> new ArrayList<>(Collections.nCopies(1 + aggregations.size() * functions.size(), null)));
                cells.set(0, row.get(0));
                for (int i = 0; i < functions.size(); i++) {
                    cells.set(first + i, row.get(1 + i));
                }
            }
        }
        return new PanelQuery.PanelResult(
                new PanelRows(new Schema(columns), List.copyOf(byTime.values())), true, measures, Schema.TIMESTAMP);
    }

    private List<JsonNode> aggregationsOf(PanelTable table) throws IOException {
        String options = " where dbms = " + CommandTokenizer.quote(table.dbms()) + " and table = "
                + CommandTokenizer.quote(table.name());
        String columns = payload.list("value_column").stream()
                .map(column -> " and value_column = " + CommandTokenizer.quote(column))
                .collect(Collectors.joining());
        List<JsonNode> found = Json.tree(
                        "The aggregations",
                        queries.runCommand("get aggregations configs" + options + columns + " and format = json", ""))
                .valueStream()
                .toList();
        if (found.isEmpty()) {
            throw PanelPayload.badOption(
                    "No aggregation is set for this table. Use the type increments, or run: set aggregations"
                            + options);
        }
        payload.text("timestamp_column").or(() -> payload.text("time_column")).ifPresent(written -> {
            for (JsonNode aggregation : found) {
                String time = aggregation.path("Time Column").asText();
                // AnyLog's examples name the time of the result, which is always 'timestamp'.
                if (!written.equals(Schema.TIMESTAMP)
                        && !table.column(written).name().equals(time)) {
                    throw PanelPayload.badOption(
                            "The aggregation goes by the column '" + time + "', not '" + written + "'.");
                }
            }
        });
        return found;
    }

    /** The intervals that overlap the dashboard's range, or the latest few of them. */
    private String select(JsonNode aggregation, List<String> functions) {
        boolean ranged = payload.choice("time_range", "true", "true", "false").equals("true");
        return functions.stream()
                        .map(function -> function.equals("count") ? "events" : function + "_val")
                        .collect(Collectors.joining(
                                ", ",
                                "select timestamp, ",
                                " from "
                                        + GrafanaSqlQuoting.identifier(
                                                aggregation.path("Target Table").asText())))
                + dashboard
                        .range()
                        .filter(range -> ranged)
                        .map(range -> " where timestamp > "
                                + GrafanaSqlQuoting.timeLiteral(range.from()
                                        .minusSeconds(
                                                aggregation.path("Seconds").asLong()))
                                + " and timestamp <= " + GrafanaSqlQuoting.timeLiteral(range.to()))
                        .orElse(" where timestamp is not null")
                + payload.number("limit", 0)
                        .filter(rows -> rows > 0)
                        .map(rows -> " order by timestamp desc limit " + rows)
                        .orElse("");
    }
}
