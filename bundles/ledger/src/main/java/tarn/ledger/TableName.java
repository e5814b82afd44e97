package tarn.ledger;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import tarn.api.ledger.Policy;
import tarn.kit.Names;

/** A table of the network. */
record TableName(String dbms, String table) {
    /** The table that a table policy, or an item of a cluster policy's list, names. */
    static TableName of(Map<?, ?> fields) {
        return new TableName(
                Names.normalise(String.valueOf(fields.get("dbms"))),
                Names.normalise(String.valueOf(fields.get("name"))));
    }

    /** The tables that a cluster policy lists. */
    static List<TableName> heldBy(Policy cluster) {
        Object listed = cluster.fields().get(Policies.TABLE);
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
