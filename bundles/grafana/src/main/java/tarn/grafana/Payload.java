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
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.kit.Json;
import tarn.kit.Suggestions;

/**
 * One target of a request: the table chosen in the panel, and the keys of its payload. The plug-in's builder sends every
 * value as text, so numbers and flags are read from text too.
 */
final class Payload {
    private static final Pattern VARIABLE = Pattern.compile("\\$\\{(\\w+)}|\\$(\\w+)");

    private final String target;
    private final String panelFormat;
    private final JsonNode scopedVariables;
    private final Map<String, JsonNode> values = new HashMap<>();

    private Payload(String target, String panelFormat, JsonNode scopedVariables) {
        this.scopedVariables = scopedVariables;
        // The plug-in escapes a variable's value as for a regular expression.
        this.target = expand(target).replace("\\.", ".").strip();
        this.panelFormat = panelFormat;
    }

    static Payload of(JsonNode target, JsonNode scopedVariables) {
        Payload payload = new Payload(
                target.path("target").asText(""), target.path("type").asText(""), scopedVariables);
        // Early versions of the plug-in call it data.
        JsonNode given = target.has("payload") ? target.path("payload") : target.path("data");
        payload.addAll(given.isTextual() ? Json.tree("The payload", given.asText()) : given);
        return payload;
    }

    static TarnException refused(String why) {
        return new TarnException(ErrorCode.BAD_OPTION, why);
    }

    /** Whether the panel has chosen nothing yet. */
    boolean isBlank() {
        return target.isEmpty() && values.isEmpty();
    }

    String target() {
        return target;
    }

    /** Refuses the keys that would have no effect on this kind of query. */
    void allow(String kind, Collection<String> keys) {
        for (String key : values.keySet()) {
            if (!keys.contains(key)) {
                throw refused("A payload for " + kind + " has no key '" + key + "'." + Suggestions.hint(key, keys)
                        + " Its keys are: " + keys.stream().sorted().collect(Collectors.joining(", ")) + ".");
            }
        }
    }

    Optional<String> text(String key) {
        JsonNode value = values.get(key);
        if (value != null && value.isContainerNode()) {
            throw refused("The payload's " + key + " must be one value, not " + value + ".");
        }
        return Optional.ofNullable(value).map(given -> expand(given.asText()).strip());
    }

    /** A list, or one value on its own. */
    List<String> list(String key) {
        JsonNode value = values.get(key);
        return value == null
                ? List.of()
                : texts(value).stream().map(this::expand).toList();
    }

    String choice(String key, String fallback, String... choices) {
        String chosen = text(key).orElse(fallback).toLowerCase(Locale.ROOT);
        if (!List.of(choices).contains(chosen)) {
            throw refused("The payload's " + key + " must be one of " + String.join(", ", choices) + ", not '" + chosen
                    + "'.");
        }
        return chosen;
    }

    Optional<Long> number(String key, long least) {
        return text(key).map(text -> {
            if (!text.matches("\\d{1,18}") || Long.parseLong(text) < least) {
                throw refused(
                        "The payload's " + key + " must be a whole number from " + least + ", not '" + text + "'.");
            }
            return Long.parseLong(text);
        });
    }

    boolean wantsSeries(boolean usually) {
        String usual = usually ? "timeseries" : "table";
        String format =
                panelFormat.startsWith("timeserie") ? "timeseries" : panelFormat.equals("table") ? "table" : usual;
        return choice("format_as", format, "timeseries", "table").equals("timeseries");
    }

    private void addAll(JsonNode object) {
        if (!object.isObject() && !object.isMissingNode() && !object.isNull()) {
            throw refused("A payload must be a JSON object, not " + object + ".");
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

    /** Fills in the variables that Grafana has left in the text, each fit to stand between SQL's quotes. */
    private String expand(String text) {
        return VARIABLE.matcher(text).replaceAll(found -> {
            JsonNode value = scopedVariables
                    .path(found.group(found.group(1) == null ? 2 : 1))
                    .path("value");
            return Matcher.quoteReplacement(
                    value.isMissingNode()
                            ? found.group()
                            : texts(value).stream()
                                    .map(one -> one.replace("'", "''"))
                                    .collect(Collectors.joining("','")));
        });
    }

    static List<String> texts(JsonNode listOrValue) {
        List<String> texts = new ArrayList<>();
        for (JsonNode item : listOrValue.isArray() ? listOrValue : List.of(listOrValue)) {
            texts.add(item.isContainerNode() ? item.toString() : item.asText());
        }
        return texts;
    }
}
