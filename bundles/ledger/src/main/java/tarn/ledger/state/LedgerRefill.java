package tarn.ledger.state;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import tarn.api.ledger.Policy;
import tarn.ledger.policy.PolicyFields;
import tarn.ledger.policy.PolicyTableName;

/** Computes the changes that bring a log up to date with a copy of the ledger. */
final class LedgerRefill {
    private static final int DROPS_PER_CHANGE = 1_000;

    private final PolicySet source;
    private final PolicySet log;
    private final boolean sameLog;
    private final List<PolicyChange> changes = new ArrayList<>();

    private LedgerRefill(PolicySet source, PolicySet log, boolean sameLog) {
        this.source = source;
        this.log = log;
        this.sameLog = sameLog;
    }

    /** Returns changes that rebuild the policies, versions and tombstones in an empty log. There is at least one. */
    static List<PolicyChange> changesToRebuild(PolicySet policies) {
        LedgerRefill refill = new LedgerRefill(policies, new PolicySet(), true);
        // An empty change, which carries the log's id even if there are no policies.
        refill.add(ChangeKind.DROP, PolicyFields.idOnly(""), Map.of());
        refill.addDrops();
        policies.all().forEach(refill::addPolicy);
        return refill.changes;
    }

    /**
     * Returns the changes that a node offers after reading a log from its beginning.
     *
     * @param mastersChanged whether the node has changed masters, so that the log may be another network's
     */
    static List<PolicyChange> missingChanges(
            PolicySet source, PolicySet log, String ownPolicyId, boolean mastersChanged) {
        // Another network's versions and drops say nothing about this one's policies.
        Set<String> logs = log.history().knownLogIds();
        boolean otherNetwork =
                mastersChanged && Collections.disjoint(source.history().knownLogIds(), logs);
        boolean versionsComparable = !otherNetwork || logs.size() <= 1;
        LedgerRefill refill = new LedgerRefill(versionsComparable ? source : new PolicySet(source.all()), log, false);
        refill.addDrops();
        Set<String> ownClusterIds = ownClusterPolicyIds(source, ownPolicyId);
        for (Policy policy : source.all()) {
            boolean newToLog = otherNetwork || policy.text(PolicyFields.LEDGER).equals(PolicyFields.LOCAL);
            if (newToLog && ownClusterIds.contains(policy.id())) {
                boolean table = policy.type().equals(PolicyFields.TABLE);
                refill.changes.add(PolicyChange.of(table ? ChangeKind.GROW : ChangeKind.INSERT, policy));
            } else {
                refill.addPolicy(policy);
            }
        }
        return refill.changes;
    }

    /**
     * The policies of a node's cluster and its tables. The node has those rows, even if the network once dropped them.
     */
    private static Set<String> ownClusterPolicyIds(PolicySet source, String ownPolicyId) {
        String own = source.find(ownPolicyId)
                .map(node -> node.text(PolicyFields.CLUSTER))
                .orElse("");

        Set<String> ids = new HashSet<>();
        for (Policy cluster : source.ofCluster(source.clusterIdOf(own))) {
            ids.add(cluster.id());
            PolicyTableName.listedIn(cluster)
                    .forEach(name -> source.findTable(name).ifPresent(table -> ids.add(table.id())));
        }
        return ids;
    }

    /** Drops go first, since they may free a table's name or a member id for the policies that follow. */
    private void addDrops() {
        Map<String, PolicyVersion> drops = new LinkedHashMap<>();
        source.history().versions().forEach((key, version) -> {
            if (version.exists() || !version.isAfter(log.history().get(key))) {
                return;
            }
            Optional<Policy> stale = log.findByKey(key);
            if (stale.isPresent()) {
                add(ChangeKind.DROP, PolicyFields.idOnly(stale.get().id()), Map.of(key, version));
            } else if (!log.history().isFull()) {
                // A full log may have let this tombstone go, and it would push out a newer one.
                drops.put(key, version);
            }
            if (drops.size() == DROPS_PER_CHANGE) {
                add(ChangeKind.DROP, PolicyFields.idOnly(""), drops);
                drops.clear();
            }
        });
        if (!drops.isEmpty()) {
            add(ChangeKind.DROP, PolicyFields.idOnly(""), drops);
        }
    }

    private void addPolicy(Policy policy) {
        String key = PolicyHistory.keyOf(policy.id());
        PolicyVersion own = source.history().get(key);
        PolicyVersion logged = log.history().get(key);
        Policy known = log.findByKey(key).orElse(null);
        if (own.isAfter(logged) || (!logged.isAfter(own) && !policy.equals(known))) {
            ChangeKind kind = known != null && own.isAfter(logged) ? ChangeKind.UPDATE : ChangeKind.INSERT;
            add(kind, policy, Map.of(key, own));
        }
    }

    private void add(ChangeKind kind, Policy policy, Map<String, PolicyVersion> versions) {
        changes.add(
                PolicyChange.of(kind, policy).withCopiedHistory(source.history().excerpt(versions, sameLog)));
    }
}
