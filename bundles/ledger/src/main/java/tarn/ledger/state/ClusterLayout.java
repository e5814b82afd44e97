package tarn.ledger.state;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import tarn.api.ledger.Cluster;
import tarn.api.ledger.ClusterMember;
import tarn.api.ledger.Policy;
import tarn.ledger.policy.ClusterPolicy;
import tarn.ledger.policy.PolicyFields;
import tarn.ledger.policy.PolicyTableName;

/** Clusters, their members and their tables, as read from one revision of the policies. */
public final class ClusterLayout {
    private final Map<String, Cluster> clusters = new LinkedHashMap<>();
    private final Map<PolicyTableName, List<Cluster>> holders = new LinkedHashMap<>();

    /** A cluster whose operators have all been dropped is out of service, and holds nothing. */
    public ClusterLayout(List<Policy> clusterPolicies, List<Policy> operators) {
        Map<String, Policy> byId = new HashMap<>();
        clusterPolicies.forEach(policy -> byId.put(policy.id(), policy));
        Map<String, List<ClusterMember>> members = new LinkedHashMap<>();
        for (Policy operator : operators) {
            Policy cluster = byId.get(operator.text(PolicyFields.CLUSTER));
            String id = cluster == null ? operator.text(PolicyFields.CLUSTER) : ClusterPolicy.rootOf(cluster);
            operator.address()
                    .ifPresent(address -> members.computeIfAbsent(id, missing -> new ArrayList<>())
                            .add(new ClusterMember(
                                    Integer.parseInt(operator.text("member")),
                                    operator.text("name"),
                                    address,
                                    PolicyFields.isMain(operator))));
        }
        members.forEach((id, list) -> {
            list.sort(Comparator.comparing(member -> !member.main()));
            Policy policy = byId.get(id);
            clusters.put(id, new Cluster(id, policy == null ? id : policy.text("name"), List.copyOf(list)));
        });
        for (Policy policy : clusterPolicies) {
            Cluster cluster = clusters.get(ClusterPolicy.rootOf(policy));
            for (PolicyTableName table :
                    cluster == null ? List.<PolicyTableName>of() : PolicyTableName.listedIn(policy)) {
                List<Cluster> list = holders.computeIfAbsent(table, missing -> new ArrayList<>());
                if (!list.contains(cluster)) {
                    list.add(cluster);
                }
            }
        }
    }

    public static ClusterLayout of(PolicySet policies) {
        return new ClusterLayout(policies.ofType(PolicyFields.CLUSTER), policies.ofType(PolicyFields.OPERATOR));
    }

    public List<Cluster> clusters() {
        return List.copyOf(clusters.values());
    }

    public Optional<Cluster> clusterOf(int memberId) {
        return clusters.values().stream()
                .filter(cluster -> cluster.members().stream().anyMatch(member -> member.id() == memberId))
                .findFirst();
    }

    public List<Cluster> holders(PolicyTableName table) {
        return Collections.unmodifiableList(holders.getOrDefault(table, List.of()));
    }

    public Set<PolicyTableName> tables() {
        return Collections.unmodifiableSet(holders.keySet());
    }
}
