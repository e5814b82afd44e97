package tarn.msgclient;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import tarn.api.data.ColumnType;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.ledger.Policy;
import tarn.api.load.Mapping;
import tarn.kit.Bring;
import tarn.kit.Json;
import tarn.kit.Names;
import tarn.kit.Suggestions;

/** Reads a mapping policy, and refuses whatever in it could not be honoured. */
final class PolicyReader {
    static final String TYPE = "mapping";

    private static final List<String> CODE = List.of("script", "condition", "code");
    private static final List<String> COLUMN_KEYS = List.of(
            "type",
            "bring",
            "value",
            "default",
            "optional",
            "root",
            "apply",
            "dbms",
            "table",
            "blob",
            "hash",
            "extension",
            "description");

    private final JsonNode policy;

    private PolicyReader(JsonNode policy) {
        this.policy = policy;
    }

    /** Throws {@code BAD_POLICY} with the reason. */
    static Mapping read(Policy policy) {
        try {
            return new PolicyReader(Json.tree(policy.fields())).mapping(policy.id());
        } catch (TarnException failure) {
            String which = policy.id().isEmpty() ? "" : " '" + policy.id() + "'";
            throw new TarnException(
                    ErrorCode.BAD_POLICY,
                    "The mapping policy" + which + " cannot be used. " + failure.getMessage(),
                    failure);
        }
    }

    private Mapping mapping(String id) {
        refuseCode(policy, "It");
        JsonNode schema = policy.path("schema");
        if (!schema.isObject() || schema.isEmpty()) {
            throw Rules.refusal("It needs a 'schema': an object with an entry for each column.");
        }
        List<Mapping.Rule> rules = new ArrayList<>();
        List<String> copied = new ArrayList<>();
        Set<String> columns = new HashSet<>();
        List<Parameters> sets = Parameters.of(policy);
        for (Map.Entry<String, JsonNode> entry : schema.properties()) {
            String key = entry.getKey();
            if (!key.equals("*") && !columns.add(Rules.column(key))) {
                throw Rules.refusal("Two entries of its schema both become the column '" + Rules.column(key) + "'.");
            }
            for (JsonNode variant : oneOrMany(entry.getValue())) {
                checkKeys(key, variant, key.equals("*") ? List.of("type", "bring", "description") : COLUMN_KEYS);
                if (key.equals("*")) {
                    copied.addAll(copiedKeys(variant.path("bring")));
                } else {
                    for (int set = 0; set < sets.size(); set++) {
                        rules.add(rule(key, sets.get(set).fill(key, variant), set));
                    }
                }
            }
        }
        return new Mapping(
                id,
                name("dbms", Names::database),
                name("table", Names::table),
                name("source", source -> source),
                readings(),
                rules,
                copied.stream().distinct().toList(),
                text(policy.path("source"), "default"));
    }

    /** A name is fixed, or {@code bring …}, or an object with {@code bring} and, for the source, a default. */
    private String name(String field, UnaryOperator<String> check) {
        JsonNode name = policy.path(field);
        if (name.isObject() && name.has("bring")) {
            if (!field.equals("source")
                    && name.has("default")
                    && !name.path("default").asText().matches("0?")) {
                throw Rules.refusal("Its '" + field + "' cannot have a default. Give one in the topic or the header.");
            }
            return expression(text(name, "bring"));
        }
        return Rules.name(text(policy, field), check);
    }

    private String readings() {
        JsonNode readings = policy.path("readings");
        String path = readings.isObject() ? text(readings, "bring") : text(policy, "readings");
        if (path.isEmpty()) {
            return "";
        }
        String expression = expression(path);
        List<Bring.Part> parts = Bring.parse(expression).parts();
        if (parts.size() > 1 || !(parts.get(0) instanceof Bring.Keys)) {
            throw Rules.refusal("Its 'readings' must be the key of a list, or one path such as [data][samples].");
        }
        return expression;
    }

    private Mapping.Rule rule(String key, JsonNode column, int set) {
        String typeName = text(column, "type");
        String apply = text(column, "apply");
        Mapping.Form form = form(key, column, apply);
        ColumnType type = typeName.isEmpty() || typeName.equals("*") ? null : Rules.type(key, typeName);
        if (apply.equals("epoch_to_datetime")) {
            type = ColumnType.TIMESTAMP;
        } else if (!(form instanceof Mapping.AsSent)) {
            type = ColumnType.TEXT;
        }
        JsonNode value = column.path("value");
        Optional<String> brought = Rules.brought(value.asText());
        boolean fixed = !value.isMissingNode() && brought.isEmpty();
        String bring = column.has("bring")
                ? expression(text(column, "bring"))
                : brought.orElse(fixed ? "" : Rules.pathTo(key));
        JsonNode fallback = fixed ? value : column.path("default");
        return new Mapping.Rule(
                Rules.column(key),
                type,
                bring,
                flag(key, column, "root"),
                fallback.isMissingNode() && !flag(key, column, "optional")
                        ? new Mapping.Required()
                        : Rules.fallback(key, type, plain(fallback)),
                form,
                Names.normalise(text(column, "dbms")),
                Names.normalise(text(column, "table")),
                set);
    }

    private static Mapping.Form form(String key, JsonNode column, String apply) {
        boolean blob = flag(key, column, "blob");
        List<String> known = blob ? List.of("base64decoding") : List.of("epoch_to_datetime", "json_dump");
        if (!apply.isEmpty() && !known.contains(apply)) {
            throw Rules.refusal("Column '" + key + "' cannot apply '" + apply + "'. It may apply: "
                    + String.join(", ", known) + ".");
        }
        if (!blob) {
            if (column.has("hash") || column.has("extension")) {
                throw Rules.refusal("Column '" + key + "' has a hash or an extension, and so needs \"blob\": true.");
            }
            return apply.equals("json_dump") ? new Mapping.AsJson() : new Mapping.AsSent();
        }
        String hash = text(column, "hash");
        String extension = text(column, "extension").replaceFirst("^\\.", "");
        if (!hash.matches("|md5|sha256|true") || !extension.matches("[\\p{L}\\p{N}]{0,16}")) {
            throw Rules.refusal(
                    "Column '" + key + "' needs md5 or sha256 as its hash, and an extension of letters and digits.");
        }
        return new Mapping.AsBlob(!apply.isEmpty(), hash.equals("md5"), extension);
    }

    private static List<String> copiedKeys(JsonNode bring) {
        List<String> keys = new ArrayList<>();
        for (JsonNode key : oneOrMany(bring)) {
            keys.add(key.isMissingNode() ? "*" : key.asText().replaceFirst("^\\[([^\\[\\]]*)]$", "$1"));
        }
        if (keys.isEmpty() || keys.contains("")) {
            throw Rules.refusal("Its \"*\" entry needs a list of keys to bring, such as [\"fields\", \"tags\"].");
        }
        return keys;
    }

    /** An expression, with or without the word {@code bring}, or a bare key. */
    private static String expression(String text) {
        return Rules.brought(text).orElseGet(() -> text.contains("[") ? Rules.checked(text) : Rules.pathTo(text));
    }

    private static void checkKeys(String column, JsonNode entry, List<String> known) {
        if (!entry.isObject()) {
            throw Rules.refusal("Column '" + column + "' must be an object such as {\"type\": \"float\"}.");
        }
        refuseCode(entry, "Column '" + column + "'");
        entry.fieldNames().forEachRemaining(key -> {
            if (!known.contains(key)) {
                throw Rules.refusal(
                        "Column '" + column + "' has the unknown key '" + key + "'." + Suggestions.hint(key, known));
            }
        });
    }

    private static void refuseCode(JsonNode entry, String subject) {
        for (String key : CODE) {
            if (entry.has(key)) {
                throw Rules.refusal(subject + " holds a '" + key + "', and Tarn runs no script from a policy."
                        + " Choose tables with bring, and columns with per-table variants.");
            }
        }
    }

    private static Iterable<JsonNode> oneOrMany(JsonNode node) {
        return node.isArray() ? node : List.of(node);
    }

    private static String text(JsonNode object, String field) {
        JsonNode value = object.path(field);
        if (value.isContainerNode()) {
            throw Rules.refusal("'" + field + "' must be text, not " + value + ".");
        }
        return value.isNull() ? "" : value.asText();
    }

    private static boolean flag(String column, JsonNode entry, String field) {
        String value = text(entry, field).toLowerCase(Locale.ROOT);
        if (!value.matches("|true|false")) {
            throw Rules.refusal("'" + field + "' of column '" + column + "' must be true or false.");
        }
        return value.equals("true");
    }

    private static @Nullable Object plain(JsonNode value) {
        if (value.isNull() || value.isMissingNode()) {
            return null;
        }
        if (value.isNumber()) {
            return value.numberValue();
        }
        return value.isBoolean() ? (Object) value.booleanValue() : Bring.text(value);
    }
}
