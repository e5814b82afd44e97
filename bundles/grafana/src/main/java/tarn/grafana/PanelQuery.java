package tarn.grafana;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.data.Schema;
import tarn.columns.vector.ScalarValues;
import tarn.grafana.DashboardContext.DashboardRange;
import tarn.kit.command.CommandTokenizer;
import tarn.kit.json.Json;

/** Runs one target of a request, according to its payload's type: a SELECT, a command or the map of nodes. */
final class PanelQuery {
    private static final List<String> INFO_KEYS = List.of("type", "details", "servers", "format_as");
    private static final List<String> MAP_KEYS = List.of("type", "member", "metric", "attribute");
    private static final Schema MAP_COLUMNS = new Schema(List.of(
            new Column("latitude", ColumnType.FLOAT),
            new Column("longitude", ColumnType.FLOAT),
            new Column("metric", ColumnType.FLOAT),
            new Column("name", ColumnType.TEXT),
            new Column("member", ColumnType.TEXT)));

    private final GrafanaQueryRunner queries;
    private final DashboardContext dashboard;
    private final PanelPayload payload;
    private final String type;

    /**
     * A target's rows and how to show them.
     *
     * @param measures the name of each series, by column
     * @param timeColumn the preferred column for the points' time
     */
    record PanelResult(PanelRows data, boolean seriesByDefault, Map<String, String> measures, String timeColumn) {
        static PanelResult table(PanelRows rows) {
            return new PanelResult(rows, false, rows.measures(), "");
        }
    }

    PanelQuery(GrafanaQueryRunner queries, DashboardContext dashboard, PanelPayload payload) {
        this.queries = queries;
        this.dashboard = dashboard;
        this.payload = payload;
        String defaultType =
                payload.has("sql") ? "sql" : payload.text("details").isPresent() ? "info" : "increments";
        this.type = payload.choice("type", defaultType, "increments", "period", "sql", "aggregations", "info", "map");
    }

    /** The result as Grafana frames: a frame for each series, or one table. */
    List<Object> frames() throws IOException {
        PanelResult result = run();
        if (!payload.wantsSeries(result.seriesByDefault())) {
            return List.of(result.data().asTable());
        }
        Instant end = dashboard.range().map(DashboardRange::to).orElseGet(Instant::now);
        return result.data().asSeries(result.measures(), result.timeColumn(), end);
    }

    PanelResult run() throws IOException {
        return switch (type) {
            case "info" -> PanelResult.table(runCommand());
            case "map" -> PanelResult.table(nodeLocations());
            case "aggregations" -> new AggregationPanel(queries, dashboard, payload).run();
            default -> new PanelSelectBuilder(queries, dashboard, payload, type).run();
        };
    }

    private PanelRows runCommand() throws IOException {
        payload.requireOnlyKeys("a command", INFO_KEYS);
        String line = payload.text("details")
                .orElseThrow(() -> PanelPayload.badOption("A payload of type info needs a command in details."));
        return CommandOutputParser.parse(queries.runCommand(line, String.join(",", payload.list("servers"))));
    }

    /**
     * Returns a row for each node's policy. The coordinates come from its {@code loc}, which is "latitude, longitude".
     */
    private PanelRows nodeLocations() throws IOException {
        payload.requireOnlyKeys("a map", MAP_KEYS);
        List<String> members = payload.list("member").isEmpty()
                ? List.of("master", "query", "operator", "publisher")
                : payload.list("member");
        List<List<@Nullable Object>> rows = new ArrayList<>();
        for (int index = 0; index < members.size(); index++) {
            String member = members.get(index);
            Object metric = ScalarValues.parseNumber(listItem("metric", index, Integer.toString(index)))
                    .orElseThrow(() -> PanelPayload.badOption("The payload's metric must be a list of numbers."));
            String attribute = listItem("attribute", index, "name");
            for (JsonNode found : Json.tree(
                    "The ledger", queries.runCommand("blockchain get " + CommandTokenizer.quote(member), ""))) {
                JsonNode policy = found.elements().next();
                String[] coordinates = (policy.path("loc").asText() + ",").split(",", -1);
                rows.add(Arrays.<@Nullable Object>asList(
                        ScalarValues.parseNumber(coordinates[0].strip()).orElse(null),
                        ScalarValues.parseNumber(coordinates[1].strip()).orElse(null),
                        metric,
                        policy.path(attribute).asText(),
                        member));
            }
        }
        return new PanelRows(MAP_COLUMNS, rows);
    }

    private String listItem(String key, int index, String fallback) {
        List<String> values = payload.list(key);
        return index < values.size() ? values.get(index) : fallback;
    }
}
