package tarn.ledger;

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
import tarn.kit.Digests;
import tarn.kit.Json;

/** Policies as users write them, and the fields that the ledger adds. */
final class Policies {
    static final String ID = "id";
    static final String DATE = "date";
    static final String LEDGER = "ledger";
    static final String LOCAL = "local";
    static final String GLOBAL = "global";

    static final String OPERATOR = "operator";
    static final String CLUSTER = "cluster";
    static final String TABLE = "table";

    private Policies() {}

    static Policy read(JsonNode json) {
        if (!json.isObject() || json.size() != 1 || !json.iterator().next().isObject()) {
            throw bad(
                    "A policy is an object with one key, its type, that holds an object: {\"type\": {\"name\": \"x\"}}");
        }
        return new Policy(
                json.fieldNames().next(),
                Collections.unmodifiableMap(Json.map(json.iterator().next())));
    }

    static Map<String, Object> plain(Policy policy) {
        return Map.of(policy.type(), policy.fields());
    }

    /** A policy from alternating names and values. */
    static Policy of(String type, Object... fields) {
        return with(new Policy(type, Map.of()), fields);
    }

    /** Stands for a policy where only the id matters. */
    static Policy named(String id) {
        return of("policy", ID, id);
    }

    /** A policy with some fields set, given as alternating names and values. */
    static Policy with(Policy policy, Object... fields) {
        Map<String, Object> changed = new LinkedHashMap<>(policy.fields());
        for (int i = 0; i < fields.length; i += 2) {
            changed.put((String) fields[i], fields[i + 1]);
        }
        return new Policy(policy.type(), Collections.unmodifiableMap(changed));
    }

    /** Adds the id and date that are missing. An id made here comes from the content, so repeating that is noticed. */
    static Policy prepared(Policy policy) {
        Map<String, Object> content = new HashMap<>(policy.fields());
        content.keySet().removeAll(Set.of(ID, DATE, LEDGER));
        String id = policy.id().isBlank() ? Digests.of(policy.type() + Json.text(sorted(content))) : policy.id();
        String date = policy.text(DATE).isBlank() ? Timestamps.formatUtc(Timestamps.now()) : policy.text(DATE);
        return with(policy, ID, id, DATE, date);
    }

    private static @Nullable Object sorted(@Nullable Object value) {
        if (value instanceof Map<?, ?> object) {
            Map<String, @Nullable Object> inOrder = new TreeMap<>();
            object.forEach((key, inner) -> inOrder.put((String) key, sorted(inner)));
            return inOrder;
        }
        return value instanceof List<?> list
                ? list.stream().map(Policies::sorted).toList()
                : value;
    }

    static boolean main(Policy operator) {
        return Boolean.parseBoolean(operator.text("main"));
    }

    static TarnException bad(String why) {
        return new TarnException(ErrorCode.BAD_POLICY, why);
    }
}
