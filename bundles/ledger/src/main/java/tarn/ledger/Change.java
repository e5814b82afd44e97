package tarn.ledger;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Map;
import java.util.UUID;
import tarn.api.ledger.LedgerSync.Entry;
import tarn.api.ledger.Policy;
import tarn.kit.Json;

/** One step of the ledger. Every node applies the same steps in the same order, and so holds the same policies. */
record Change(String id, Kind kind, Policy policy) {
    enum Kind {
        INSERT,
        UPDATE,
        /** Needs only the policy's id. */
        DROP,
        /** Inserts a table policy, or adds its columns to the table's. */
        GROW,
        /** Inserts a node's policy, or sets these fields of it, and drops the policy of a node that it replaces. */
        JOIN,
        /** Takes a table off a cluster, and drops the table's policy with its last cluster. */
        WITHDRAW
    }

    static Change of(Kind kind, Policy policy) {
        return new Change(UUID.randomUUID().toString(), kind, policy);
    }

    static Change read(Entry entry) {
        JsonNode json = Json.tree("A ledger entry", entry.change());
        return new Change(entry.id(), Kind.valueOf(json.path("kind").asText()), Policies.read(json.path("policy")));
    }

    Entry entry() {
        return new Entry(id, Json.text(Map.of("kind", kind, "policy", Policies.plain(policy))));
    }
}
