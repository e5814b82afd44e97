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
import tarn.columns.compute.Values;
import tarn.kit.Json;
import tarn.kit.Words;

/** Answers one target, by the type that its payload gives. */
final class Panel {
    private static final List<String> INFO_KEYS = List.of("type", "details", "servers", "format_as");
    private static final List<String> MAP_KEYS = List.of("type", "member", "metric", "attribute");
    private static final Schema MAP_COLUMNS = new Schema(List.of(
            new Column("latitude", ColumnType.FLOAT),
            new Column("longitude", ColumnType.FLOAT),
            new Column("metric", ColumnType.FLOAT),
            new Column("name", ColumnType.TEXT),
            new Column("member", ColumnType.TEXT)));

    private final Source source;
    private final Dashboard dashboard;
    private final Payload payload;
    private final String type;

    /**
     * A result and how to show it.
     *
     * @param measures the names of the series, by column
     * @param time the column that is preferred as their time
     */
    record Answer(Result result, boolean usuallySeries, Map<String, String> measures, String time) {
        static Answer table(Result result) {
            return new Answer(result, false, result.measures(), "");
        }
    }

    Panel(Source source, Dashboard dashboard, Payload payload) {
        this.source = source;
        this.dashboard = dashboard;
        this.payload = payload;
        String usual =
                payload.sql("sql").isPresent() ? "sql" : payload.text("details").isPresent() ? "info" : "increments";
        this.type = payload.choice("type", usual, "increments", "period", "sql", "info", "map");
    }

    /** The series or the table, as Grafana takes them. */
    List<Object> frames() throws IOException {
        Answer answer = answer();
        if (!payload.wantsSeries(answer.usuallySeries())) {
            return List.of(answer.result().asTable());
        }
        Instant end = dashboard.range().map(Dashboard.Range::to).orElseGet(Instant::now);
        return answer.result().asSeries(answer.measures(), answer.time(), end);
    }

    Answer answer() throws IOException {
        return switch (type) {
            case "info" -> Answer.table(info());
            case "map" -> Answer.table(map());
            default -> new Selection(source, dashboard, payload, type).run();
        };
    }

    private Result info() throws IOException {
        payload.allow("a command", INFO_KEYS);
        String line = payload.text("details")
                .orElseThrow(() -> Payload.refused("A payload of type info needs a command in details."));
        return Printed.read(source.command(line, String.join(",", payload.list("servers"))));
    }

    /** A row for each node's policy, placed by its {@code loc}, which is "latitude, longitude". */
    private Result map() throws IOException {
        payload.allow("a map", MAP_KEYS);
        List<String> members = payload.list("member").isEmpty()
                ? List.of("master", "query", "operator", "publisher")
                : payload.list("member");
        List<List<@Nullable Object>> rows = new ArrayList<>();
        for (int at = 0; at < members.size(); at++) {
            String member = members.get(at);
            Object metric = Values.boxedNumber(nth("metric", at, Integer.toString(at)))
                    .orElseThrow(() -> Payload.refused("The payload's metric must be a list of numbers."));
            String attribute = nth("attribute", at, "name");
            for (JsonNode found :
                    Json.tree("The ledger", source.command("blockchain get " + Words.quote(member), ""))) {
                JsonNode policy = found.elements().next();
                String[] place = (policy.path("loc").asText() + ",").split(",", -1);
                rows.add(Arrays.<@Nullable Object>asList(
                        Values.boxedNumber(place[0].strip()).orElse(null),
                        Values.boxedNumber(place[1].strip()).orElse(null),
                        metric,
                        policy.path(attribute).asText(),
                        member));
            }
        }
        return new Result(MAP_COLUMNS, rows);
    }

    private String nth(String key, int at, String fallback) {
        List<String> values = payload.list(key);
        return at < values.size() ? values.get(at) : fallback;
    }
}
