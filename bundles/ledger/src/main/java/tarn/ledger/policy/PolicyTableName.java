package tarn.ledger.policy;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import tarn.api.ledger.Policy;
import tarn.kit.schema.IdentifierRules;

/** A table of the network. */
public record PolicyTableName(String dbms, String table) {
    /** The table that a table policy, or an item of a cluster policy's list, names. */
    public static PolicyTableName of(Map<?, ?> fields) {
        return new PolicyTableName(
                IdentifierRules.normalise(String.valueOf(fields.get("dbms"))),
                IdentifierRules.normalise(String.valueOf(fields.get("name"))));
    }

    /** The tables that a cluster policy lists. */
    public static List<PolicyTableName> listedIn(Policy cluster) {
        Object listed = cluster.fields().get(PolicyFields.TABLE);
        List<?> items = listed instanceof List<?> list ? list : Collections.singletonList(listed);
        return items.stream()
                .filter(Map.class::isInstance)
                .map(item -> of((Map<?, ?>) item))
                .toList();
    }

    @Override
    public String toString() {
        return dbms + "." + table;
    }
}
