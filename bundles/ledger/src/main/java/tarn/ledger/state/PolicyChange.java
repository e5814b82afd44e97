package tarn.ledger.state;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import tarn.api.ledger.LedgerSyncProtocol.LogEntry;
import tarn.api.ledger.Policy;
import tarn.kit.json.Json;
import tarn.ledger.policy.PolicyFields;

/**
 * One change to the ledger. Every node applies the same changes in the same order, and so holds the same policies.
 *
 * @param baseVersion the policy's version as the author knew it. The change is rejected if the policy has a later one,
 *     so a restored node can safely offer it again. Null for what a node states about itself, which is always valid.
 * @param copiedHistory versions to merge from a copy of the ledger: this policy's, or those of dropped policies. If it
 *     is set, only nodes of version 0.2 act on the kind.
 */
public record PolicyChange(
        String id,
        ChangeKind kind,
        Policy policy,
        @Nullable PolicyVersion baseVersion,
        @Nullable PolicyHistory copiedHistory) {

    public static PolicyChange of(ChangeKind kind, Policy policy) {
        return new PolicyChange(UUID.randomUUID().toString(), kind, policy, null, null);
    }

    static PolicyChange fromEntry(LogEntry entry) {
        JsonNode json = Json.tree("A ledger entry", entry.change());
        PolicyChange change = new PolicyChange(
                entry.id(),
                ChangeKind.valueOf(json.path("kind").asText()),
                PolicyFields.fromJson(json.path("policy")),
                json.has("seen") ? PolicyVersion.parse(json.path("seen").asText()) : null,
                json.has("copied") ? PolicyHistory.fromJson(json.path("copied")) : null);
        return entry.unversioned() ? change.upgradeUnversioned() : change;
    }

    /** A node of version 0.2 offers its copy as inserts of policies that are marked as confirmed already. */
    PolicyChange upgradeUnversioned() {
        boolean alreadyConfirmed = (kind == ChangeKind.INSERT || kind == ChangeKind.GROW)
                && policy.text(PolicyFields.LEDGER).equals(PolicyFields.GLOBAL);
        if (!alreadyConfirmed) {
            return this;
        }
        PolicyHistory unknown = new PolicyHistory();
        unknown.set(PolicyHistory.keyOf(policy.id()), PolicyVersion.UNCONFIRMED);
        return withCopiedHistory(unknown);
    }

    PolicyChange withBaseVersion(PolicyVersion version) {
        return new PolicyChange(id, kind, policy, version, copiedHistory);
    }

    PolicyChange withCopiedHistory(PolicyHistory versions) {
        return new PolicyChange(id, kind, policy, baseVersion, versions);
    }

    LogEntry toEntry() {
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("kind", kind);
        json.put("policy", PolicyFields.toMap(policy));
        if (baseVersion != null) {
            json.put("seen", baseVersion.toString());
        }
        if (copiedHistory != null) {
            json.put("copied", copiedHistory.toMap());
        }
        return new LogEntry(id, Json.toText(json));
    }
}
