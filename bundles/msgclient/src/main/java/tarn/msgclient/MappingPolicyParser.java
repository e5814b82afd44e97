package tarn.msgclient;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import tarn.api.data.ColumnType;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.ledger.Policy;
import tarn.api.load.RowMapping;
import tarn.api.load.RowMapping.ColumnRule;
import tarn.kit.command.SpellingSuggester;
import tarn.kit.json.BringExpression;
import tarn.kit.json.Json;
import tarn.kit.schema.IdentifierRules;

/** Parses a mapping policy, and refuses one that asks for anything unsupported. */
final class MappingPolicyParser {
    static final String TYPE = "mapping";

    private static final List<String> SCRIPT_KEYS = List.of("script", "condition", "code");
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

    private MappingPolicyParser(JsonNode policy) {
        this.policy = policy;
    }

    /** Throws {@code BAD_POLICY} with the reason. */
    static RowMapping parse(Policy policy) {
        return parse(policy, (fields, mapping) -> {});
    }

    /** The same, with further checks of the policy's fields and its mapping. */
    static RowMapping parse(Policy policy, BiConsumer<JsonNode, RowMapping> check) {
        try {
            JsonNode fields = Json.tree(policy.fields());
            RowMapping mapping = new MappingPolicyParser(fields).parseMapping(policy.id());
            check.accept(fields, mapping);
            return mapping;
        } catch (TarnException failure) {
            String which = policy.id().isEmpty() ? "" : " '" + policy.id() + "'";
            throw new TarnException(
                    ErrorCode.BAD_POLICY,
                    "The mapping policy" + which + " cannot be used. " + failure.getMessage(),
                    failure);
        }
    }

    private RowMapping parseMapping(String id) {
        rejectScripts(policy, "It");
        JsonNode schema = policy.path("schema");
        if (!schema.isObject() || schema.isEmpty()) {
            throw MappingSyntax.invalidClient("It needs a 'schema': an object with an entry for each column.");
        }
        List<ColumnRule> rules = new ArrayList<>();
        List<String> copied = new ArrayList<>();
        Set<String> columns = new HashSet<>();
        List<PolicyParameters> sets = PolicyParameters.parseAll(policy);
        for (Map.Entry<String, JsonNode> entry : schema.properties()) {
            String key = entry.getKey();
            if (!key.equals("*") && !columns.add(MappingSyntax.columnName(key))) {
                throw MappingSyntax.invalidClient(
                        "Two entries of its schema both become the column '" + MappingSyntax.columnName(key) + "'.");
            }
            for (JsonNode variant : oneOrMany(entry.getValue())) {
                checkKeys(key, variant, key.equals("*") ? List.of("type", "bring", "description") : COLUMN_KEYS);
                if (key.equals("*")) {
                    copied.addAll(copiedKeys(variant.path("bring")));
                } else {
                    for (int set = 0; set < sets.size(); set++) {
                        rules.add(parseRule(key, sets.get(set).substitute(key, variant), set));
                    }
                }
            }
        }
        return new RowMapping(
                id,
                parseName("dbms", IdentifierRules::database),
                parseName("table", IdentifierRules::table),
                parseName("source", source -> source),
                parseReadings(),
                rules,
                copied.stream().distinct().toList(),
                text(policy.path("source"), "default"),
                MappingSyntax.inputOptions(option -> text(policy, option)),
                false);
    }

    /** A name is fixed, or {@code bring …}, or an object with {@code bring} and, for the source, a default. */
    private String parseName(String field, UnaryOperator<String> check) {
        JsonNode name = policy.path(field);
        if (name.isObject() && name.has("bring")) {
            if (!field.equals("source")
                    && name.has("default")
                    && !name.path("default").asText().matches("0?")) {
                throw MappingSyntax.invalidClient(
                        "Its '" + field + "' cannot have a default. Give one in the topic or the header.");
            }
            return parseExpression(text(name, "bring"));
        }
        return MappingSyntax.nameExpression(text(policy, field), check);
    }

    private String parseReadings() {
        JsonNode readings = policy.path("readings");
        String path = readings.isObject() ? text(readings, "bring") : text(policy, "readings");
        if (path.isEmpty()) {
            return "";
        }
        String expression = parseExpression(path);
        List<BringExpression.BringTerm> parts =
                BringExpression.parseWithFunctions(expression).terms();
        if (parts.size() > 1 || !(parts.get(0) instanceof BringExpression.KeyPath)) {
            throw MappingSyntax.invalidClient(
                    "Its 'readings' must be the key of a list, or one path such as [data][samples].");
        }
        return expression;
    }

    private ColumnRule parseRule(String key, JsonNode column, int set) {
        String typeName = text(column, "type");
        String apply = text(column, "apply");
        RowMapping.ValueForm form = parseForm(key, column, apply);
        ColumnType type = typeName.isEmpty() || typeName.equals("*") ? null : MappingSyntax.parseType(key, typeName);
        if (apply.equals("epoch_to_datetime")) {
            type = ColumnType.TIMESTAMP;
        } else if (!(form instanceof RowMapping.AsSent)) {
            type = ColumnType.TEXT;
        }
        JsonNode value = column.path("value");
        Optional<String> valueExpression = MappingSyntax.parseBring(value.asText());
        boolean fixed = !value.isMissingNode() && valueExpression.isEmpty();
        String bring = column.has("bring")
                ? parseExpression(text(column, "bring"))
                : valueExpression.orElse(fixed ? "" : MappingSyntax.pathTo(key));
        JsonNode fallback = fixed ? value : column.path("default");
        return new ColumnRule(
                key,
                type,
                bring,
                flag(key, column, "root"),
                fallback.isMissingNode() && !flag(key, column, "optional")
                        ? new RowMapping.Required()
                        : MappingSyntax.parseFallback(key, type, toConstant(fallback)),
                form,
                IdentifierRules.normalise(text(column, "dbms")),
                IdentifierRules.normalise(text(column, "table")),
                set);
    }

    private static RowMapping.ValueForm parseForm(String key, JsonNode column, String apply) {
        boolean blob = flag(key, column, "blob");
        List<String> known = blob ? List.of("base64decoding") : List.of("epoch_to_datetime", "json_dump");
        if (!apply.isEmpty() && !known.contains(apply)) {
            throw MappingSyntax.invalidClient("Column '" + key + "' cannot apply '" + apply + "'. It may apply: "
                    + String.join(", ", known) + ".");
        }
        if (!blob) {
            if (column.has("hash") || column.has("extension")) {
                throw MappingSyntax.invalidClient(
                        "Column '" + key + "' has a hash or an extension, and so needs \"blob\": true.");
            }
            return apply.equals("json_dump") ? new RowMapping.AsJson() : new RowMapping.AsSent();
        }
        String hash = text(column, "hash");
        String extension = text(column, "extension").replaceFirst("^\\.", "");
        if (!hash.matches("|md5|sha256|true") || !extension.matches("[\\p{L}\\p{N}]{0,16}")) {
            throw MappingSyntax.invalidClient(
                    "Column '" + key + "' needs md5 or sha256 as its hash, and an extension of letters and digits.");
        }
        return new RowMapping.AsBlob(!apply.isEmpty(), hash.equals("md5"), extension);
    }

    private static List<String> copiedKeys(JsonNode bring) {
        List<String> keys = new ArrayList<>();
        for (JsonNode key : oneOrMany(bring)) {
            String text = key.isMissingNode() ? "*" : key.asText();
            keys.add(MappingSyntax.parseBring(text)
                    .orElseGet(() -> text.startsWith("[") ? MappingSyntax.validateExpression(text) : text));
        }
        if (keys.isEmpty() || keys.contains("")) {
            throw MappingSyntax.invalidClient(
                    "Its \"*\" entry needs a list of keys or paths to bring, such as [\"fields\", \"[meta][tags]\"].");
        }
        return keys;
    }

    /** An expression, with or without the word {@code bring}, or a bare key. */
    private static String parseExpression(String text) {
        return MappingSyntax.parseBring(text)
                .orElseGet(
                        () -> text.contains("[") ? MappingSyntax.validateExpression(text) : MappingSyntax.pathTo(text));
    }

    private static void checkKeys(String column, JsonNode entry, List<String> known) {
        if (!entry.isObject()) {
            throw MappingSyntax.invalidClient(
                    "Column '" + column + "' must be an object such as {\"type\": \"float\"}.");
        }
        rejectScripts(entry, "Column '" + column + "'");
        entry.fieldNames().forEachRemaining(key -> {
            if (!known.contains(key)) {
                throw MappingSyntax.invalidClient("Column '" + column + "' has the unknown key '" + key + "'."
                        + SpellingSuggester.hint(key, known));
            }
        });
    }

    private static void rejectScripts(JsonNode entry, String subject) {
        for (String key : SCRIPT_KEYS) {
            if (entry.has(key)) {
                throw MappingSyntax.invalidClient(
                        subject + " holds a '" + key + "', and Tarn runs no script from a policy."
                                + " Choose tables with bring, and columns with per-table variants.");
            }
        }
    }

    static Iterable<JsonNode> oneOrMany(JsonNode node) {
        return node.isArray() ? node : List.of(node);
    }

    private static String text(JsonNode object, String field) {
        JsonNode value = object.path(field);
        if (value.isContainerNode()) {
            throw MappingSyntax.invalidClient("'" + field + "' must be text, not " + value + ".");
        }
        return value.isNull() ? "" : value.asText();
    }

    private static boolean flag(String column, JsonNode entry, String field) {
        String value = text(entry, field).toLowerCase(Locale.ROOT);
        if (!value.matches("|true|false")) {
            throw MappingSyntax.invalidClient("'" + field + "' of column '" + column + "' must be true or false.");
        }
        return value.equals("true");
    }

    private static @Nullable Object toConstant(JsonNode value) {
        if (value.isNull() || value.isMissingNode()) {
            return null;
        }
        if (value.isNumber()) {
            return value.numberValue();
        }
        return value.isBoolean() ? (Object) value.booleanValue() : BringExpression.asText(value);
    }
}
