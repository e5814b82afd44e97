package tarn.ledger;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import tarn.api.ledger.LedgerSync.Entry;
import tarn.api.ledger.Policy;
import tarn.kit.Json;

/**
 * One step of the ledger. Every node applies the same steps in the same order, and so holds the same policies.
 *
 * @param seen the policy's version as the author knew it. The change is refused if the policy has moved on, so one that
 *     a restored node offers again does no harm. Null for what a node states about itself, which is true whenever said.
 * @param copied versions from a copy of the ledger, which are merged: the policy's, or those of dropped policies. The
 *     kind then only tells nodes of version 0.2 what to do.
 */
record Change(
        String id,
        Kind kind,
        Policy policy,
        @Nullable PolicyVersion seen,
        @Nullable PolicyHistory copied) {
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
        return new Change(UUID.randomUUID().toString(), kind, policy, null, null);
    }

    static Change read(Entry entry) {
        JsonNode json = Json.tree("A ledger entry", entry.change());
        Change change = new Change(
                entry.id(),
                Kind.valueOf(json.path("kind").asText()),
                Policies.read(json.path("policy")),
                json.has("seen") ? PolicyVersion.parse(json.path("seen").asText()) : null,
                json.has("copied") ? PolicyHistory.read(json.path("copied")) : null);
        return entry.unversioned() ? change.withoutHistory() : change;
    }

    /** A node of version 0.2 offers its copy as inserts of policies that are marked as confirmed already. */
    Change withoutHistory() {
        boolean again = (kind == Kind.INSERT || kind == Kind.GROW)
                && policy.text(Policies.LEDGER).equals(Policies.GLOBAL);
        if (!again) {
            return this;
        }
        PolicyHistory unknown = new PolicyHistory();
        unknown.set(PolicyHistory.keyOf(policy.id()), PolicyVersion.UNCONFIRMED);
        return copying(unknown);
    }

    Change having(PolicyVersion version) {
        return new Change(id, kind, policy, version, copied);
    }

    Change copying(PolicyHistory versions) {
        return new Change(id, kind, policy, seen, versions);
    }

    Entry entry() {
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("kind", kind);
        json.put("policy", Policies.plain(policy));
        if (seen != null) {
            json.put("seen", seen.toString());
        }
        if (copied != null) {
            json.put("copied", copied.plain());
        }
        return new Entry(id, Json.text(json));
    }
}
