package tarn.msgclient;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One list of a policy's {@code params}. Each list gives a row, and the schema calls its values {@code params.N}. */
record PolicyParameters(JsonNode values) {
    private static final Pattern REFERENCE = Pattern.compile("(bring\\s+)?params\\.(\\d{1,9})");
    private static final List<String> SUBSTITUTED_KEYS = List.of("bring", "value", "default");

    /** Keeps a small policy from expanding into more rules than a node has memory for. */
    private static final int MAX_RULES = 20_000;

    /** Returns at least one list, which is empty if the policy has no {@code params}. */
    static List<PolicyParameters> parseAll(JsonNode policy) {
        JsonNode params = policy.path("params");
        if (params.isMissingNode() || params.isNull() || (params.isArray() && params.isEmpty())) {
            return List.of(new PolicyParameters(params));
        }
        List<PolicyParameters> sets = new ArrayList<>();
        params.forEach(values -> sets.add(new PolicyParameters(values)));
        if (!params.isArray() || !sets.stream().allMatch(set -> set.values().isArray())) {
            throw MappingSyntax.invalidClient(
                    "Its 'params' must be a list of lists, one for each row that a reading gives.");
        }
        long entries = 0;
        for (JsonNode column : policy.path("schema")) {
            entries += column.isArray() ? column.size() : 1;
        }
        if (entries * sets.size() > MAX_RULES) {
            throw MappingSyntax.invalidClient(
                    "Its 'params' lists and columns make more than " + MAX_RULES + " rules. Split it.");
        }
        return sets;
    }

    /** A copy of a column's entry, with each {@code params.N} replaced by its value. */
    JsonNode substitute(String column, JsonNode entry) {
        ObjectNode filled = entry.deepCopy();
        for (String key : SUBSTITUTED_KEYS) {
            Matcher reference = REFERENCE.matcher(entry.path(key).asText().strip());
            if (reference.matches()) {
                JsonNode value = values.path(Integer.parseInt(reference.group(2)));
                if (value.isMissingNode()) {
                    throw MappingSyntax.invalidClient("Column '" + column + "' uses params." + reference.group(2)
                            + ", so each list in 'params' needs a value there. They count from 0.");
                }
                boolean path = reference.group(1) != null
                        || (key.equals("value") && value.asText().startsWith("["));
                filled.set(key, path ? filled.textNode("bring " + value.asText()) : value);
            }
        }
        return filled;
    }
}
