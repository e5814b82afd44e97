package tarn.grafana;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.sql.QueryPlanner;
import tarn.kit.command.SpellingSuggester;
import tarn.kit.json.Json;

/**
 * One target of a request: the table chosen in the panel, and the keys of its payload. The plug-in's builder sends
 * every value as text, so numbers and flags are read from text too.
 */
final class PanelPayload {
    private final String target;
    private final String panelFormat;
    private final DashboardVariables variables;
    private final Map<String, JsonNode> values = new HashMap<>();

    private PanelPayload(String target, String panelFormat, DashboardVariables variables) {
        this.target = target.strip();
        this.panelFormat = panelFormat;
        this.variables = variables;
    }

    /** Returns a payload for each table that the metric names, since it may hold a variable with several values. */
    static List<PanelPayload> of(JsonNode target, JsonNode scopedVariables) {
        // Early versions of the plug-in call the payload "data".
        JsonNode given = target.has("payload") ? target.path("payload") : target.path("data");
        DashboardVariables variables = new DashboardVariables(
                scopedVariables, !target.path("editorMode").asText().equals("code"));
        List<PanelPayload> payloads = new ArrayList<>();
        for (String table : new DashboardVariables(scopedVariables, true)
                .expand(target.path("target").asText(""))) {
            PanelPayload payload = new PanelPayload(table, target.path("type").asText(""), variables);
            payload.addAll(given.isTextual() ? Json.tree("The payload", given.asText()) : given);
            payloads.add(payload);
        }
        return payloads;
    }

    static TarnException badOption(String message) {
        return new TarnException(ErrorCode.BAD_OPTION, message);
    }

    /** Whether the panel has chosen nothing yet. */
    boolean isBlank() {
        return target.isEmpty() && values.isEmpty();
    }

    String target() {
        return target;
    }

    /** Refuses the keys that would have no effect on this kind of query. */
    void requireOnlyKeys(String kind, Collection<String> keys) {
        for (String key : values.keySet()) {
            if (!keys.contains(key)) {
                throw badOption(
                        "A payload for " + kind + " has no key '" + key + "'." + SpellingSuggester.hint(key, keys)
                                + " Its keys are: " + keys.stream().sorted().collect(Collectors.joining(", ")) + ".");
            }
        }
    }

    Optional<String> text(String key) {
        List<String> all = list(key);
        if (all.size() > 1 || (values.containsKey(key) && values.get(key).isObject())) {
            throw badOption("The payload's " + key + " must be one value, not " + values.get(key) + ".");
        }
        return all.stream().findFirst().map(String::strip);
    }

    /** The nodes that {@code servers} names, or else the network. */
    String destination() {
        return list("servers").isEmpty() ? GrafanaQueryRunner.NETWORK : String.join(",", list("servers"));
    }

    boolean has(String key) {
        return values.containsKey(key);
    }

    /** Reads a statement or a condition, with the values of its variables quoted as literals. */
    Optional<String> sql(String key, QueryPlanner planner) {
        JsonNode value = values.get(key);
        if (value != null && value.isContainerNode()) {
            throw badOption("The payload's " + key + " must be one value, not " + value + ".");
        }
        return Optional.ofNullable(value)
                .map(given -> planner.fillTemplate(given.asText(), variables).strip());
    }

    /** Reads a list. A single value counts as a list of one. */
    List<String> list(String key) {
        JsonNode value = values.get(key);
        return value == null
                ? List.of()
                : texts(value).stream()
                        .flatMap(text -> variables.expand(text).stream())
                        .toList();
    }

    String choice(String key, String fallback, String... choices) {
        String chosen = text(key).orElse(fallback).toLowerCase(Locale.ROOT);
        if (!List.of(choices).contains(chosen)) {
            throw badOption("The payload's " + key + " must be one of " + String.join(", ", choices) + ", not '"
                    + chosen + "'.");
        }
        return chosen;
    }

    Optional<Long> number(String key, long min) {
        return text(key).map(text -> {
            if (!text.matches("\\d{1,18}") || Long.parseLong(text) < min) {
                throw badOption(
                        "The payload's " + key + " must be a whole number from " + min + ", not '" + text + "'.");
            }
            return Long.parseLong(text);
        });
    }

    boolean wantsSeries(boolean byDefault) {
        String defaultFormat = byDefault ? "timeseries" : "table";
        String format = panelFormat.startsWith("timeserie")
                ? "timeseries"
                : panelFormat.equals("table") ? "table" : defaultFormat;
        return choice("format_as", format, "timeseries", "table").equals("timeseries");
    }

    private void addAll(JsonNode object) {
        if (!object.isObject() && !object.isMissingNode() && !object.isNull()) {
            throw badOption("A payload must be a JSON object, not " + object + ".");
        }
        for (Map.Entry<String, JsonNode> entry : object.properties()) {
            JsonNode value = entry.getValue();
            if (entry.getKey().equals("grafana")) {
                addAll(value);
            } else if (!value.isNull() && !value.equals(TextNode.valueOf(""))) {
                values.put(entry.getKey(), value);
            }
        }
    }

    static List<String> texts(JsonNode listOrValue) {
        List<String> texts = new ArrayList<>();
        for (JsonNode item : listOrValue.isArray() ? listOrValue : List.of(listOrValue)) {
            // A variable with several values is a list, which may be nested in another list.
            texts.addAll(item.isArray() ? texts(item) : List.of(item.isObject() ? item.toString() : item.asText()));
        }
        return texts;
    }
}
