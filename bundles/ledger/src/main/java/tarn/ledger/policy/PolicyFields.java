package tarn.ledger.policy;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.ledger.Policy;
import tarn.columns.time.Timestamps;
import tarn.kit.io.ContentHash;
import tarn.kit.json.Json;

/** Builds and converts policies, and names the fields that the ledger itself uses. */
public final class PolicyFields {
    public static final String ID = "id";
    public static final String DATE = "date";
    public static final String LEDGER = "ledger";
    public static final String LOCAL = "local";
    public static final String GLOBAL = "global";

    public static final String OPERATOR = "operator";
    public static final String CLUSTER = "cluster";
    public static final String TABLE = "table";

    private PolicyFields() {}

    public static Policy fromJson(JsonNode json) {
        if (!json.isObject() || json.size() != 1 || !json.iterator().next().isObject()) {
            throw badPolicy(
                    "A policy is an object with one key, its type, that holds an object: {\"type\": {\"name\": \"x\"}}");
        }
        return new Policy(
                json.fieldNames().next(),
                Collections.unmodifiableMap(Json.toMap(json.iterator().next())));
    }

    public static Map<String, Object> toMap(Policy policy) {
        return Map.of(policy.type(), policy.fields());
    }

    /** A policy from alternating names and values. */
    public static Policy of(String type, Object... fields) {
        return with(new Policy(type, Map.of()), fields);
    }

    public static Policy idOnly(String id) {
        return of("policy", ID, id);
    }

    /** A policy with some fields set, given as alternating names and values. */
    public static Policy with(Policy policy, Object... fields) {
        Map<String, Object> changed = new LinkedHashMap<>(policy.fields());
        for (int i = 0; i < fields.length; i += 2) {
            changed.put((String) fields[i], fields[i + 1]);
        }
        return new Policy(policy.type(), Collections.unmodifiableMap(changed));
    }

    /**
     * Adds the id and date if missing. The id is a hash of the content, so a repeated insert is seen as a duplicate.
     */
    public static Policy withIdAndDate(Policy policy) {
        Map<String, Object> content = new HashMap<>(policy.fields());
        content.keySet().removeAll(Set.of(ID, DATE, LEDGER));
        String id =
                policy.id().isBlank() ? ContentHash.of(policy.type() + Json.toText(sortKeys(content))) : policy.id();
        String date = policy.text(DATE).isBlank() ? Timestamps.formatUtc(Timestamps.now()) : policy.text(DATE);
        return with(policy, ID, id, DATE, date);
    }

    private static @Nullable Object sortKeys(@Nullable Object value) {
        if (value instanceof Map<?, ?> object) {
            Map<String, @Nullable Object> inOrder = new TreeMap<>();
            object.forEach((key, inner) -> inOrder.put((String) key, sortKeys(inner)));
            return inOrder;
        }
        return value instanceof List<?> list
                ? list.stream().map(PolicyFields::sortKeys).toList()
                : value;
    }

    public static boolean isMain(Policy operator) {
        return Boolean.parseBoolean(operator.text("main"));
    }

    public static TarnException badPolicy(String reason) {
        return new TarnException(ErrorCode.BAD_POLICY, reason);
    }
}
