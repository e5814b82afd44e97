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
import java.util.TreeMap;
import tarn.api.ledger.Cluster;
import tarn.api.ledger.ClusterMember;
import tarn.api.ledger.Policy;
import tarn.kit.io.ContentHash;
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
            String id = cluster == null ? operator.text(PolicyFields.CLUSTER) : rootOf(cluster);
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
            Cluster cluster = clusters.get(rootOf(policy));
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

    /** Returns the cluster id. A cluster's tables are listed in child policies, whose {@code parent} is that id. */
    public static String rootOf(Policy cluster) {
        return cluster.text("parent").isEmpty() ? cluster.id() : cluster.text("parent");
    }

    public static String holdingId(String clusterId, PolicyTableName table) {
        return ContentHash.of("holding:" + clusterId + ":" + table);
    }

    /** The policy which says that a cluster holds a table. */
    public static Policy holdingPolicy(String clusterId, String clusterName, PolicyTableName table) {
        Policy policy = PolicyFields.of(PolicyFields.CLUSTER, "parent", clusterId, "name", clusterName);
        return PolicyFields.withIdAndDate(
                PolicyFields.with(withTables(policy, List.of(table)), PolicyFields.ID, holdingId(clusterId, table)));
    }

    static Policy withTables(Policy cluster, List<PolicyTableName> tables) {
        return PolicyFields.with(
                cluster,
                PolicyFields.TABLE,
                tables.stream()
                        .map(table ->
                                new TreeMap<>(Map.of("dbms", table.dbms(), "name", table.table(), "status", "active")))
                        .toList());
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
