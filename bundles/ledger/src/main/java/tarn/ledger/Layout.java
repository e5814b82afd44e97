package tarn.ledger;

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
import tarn.api.ledger.Member;
import tarn.api.ledger.Policy;
import tarn.kit.Digests;

/** Clusters, their members and their tables, as read from one revision of the policies. */
final class Layout {
    private final Map<String, Cluster> clusters = new LinkedHashMap<>();
    private final Map<TableName, List<Cluster>> holders = new LinkedHashMap<>();

    /** A cluster whose operators have all been dropped is out of service, and holds nothing. */
    Layout(List<Policy> clusterPolicies, List<Policy> operators) {
        Map<String, Policy> byId = new HashMap<>();
        clusterPolicies.forEach(policy -> byId.put(policy.id(), policy));
        Map<String, List<Member>> members = new LinkedHashMap<>();
        for (Policy operator : operators) {
            Policy cluster = byId.get(operator.text(Policies.CLUSTER));
            String id = cluster == null ? operator.text(Policies.CLUSTER) : rootOf(cluster);
            operator.address()
                    .ifPresent(address -> members.computeIfAbsent(id, missing -> new ArrayList<>())
                            .add(new Member(
                                    Integer.parseInt(operator.text("member")),
                                    operator.text("name"),
                                    address,
                                    Policies.main(operator))));
        }
        members.forEach((id, list) -> {
            list.sort(Comparator.comparing(member -> !member.main()));
            Policy policy = byId.get(id);
            clusters.put(id, new Cluster(id, policy == null ? id : policy.text("name"), List.copyOf(list)));
        });
        for (Policy policy : clusterPolicies) {
            Cluster cluster = clusters.get(rootOf(policy));
            for (TableName table : cluster == null ? List.<TableName>of() : TableName.heldBy(policy)) {
                List<Cluster> list = holders.computeIfAbsent(table, missing -> new ArrayList<>());
                if (!list.contains(cluster)) {
                    list.add(cluster);
                }
            }
        }
    }

    static Layout of(Book book) {
        return new Layout(book.ofType(Policies.CLUSTER), book.ofType(Policies.OPERATOR));
    }

    /** A cluster's tables are listed in policies whose {@code parent} is the cluster's own. */
    static String rootOf(Policy cluster) {
        return cluster.text("parent").isEmpty() ? cluster.id() : cluster.text("parent");
    }

    static String holdingId(String clusterId, TableName table) {
        return Digests.of("holding:" + clusterId + ":" + table);
    }

    /** The policy which says that a cluster holds a table. */
    static Policy holding(String clusterId, String clusterName, TableName table) {
        Policy policy = Policies.of(Policies.CLUSTER, "parent", clusterId, "name", clusterName);
        return Policies.prepared(
                Policies.with(listing(policy, List.of(table)), Policies.ID, holdingId(clusterId, table)));
    }

    static Policy listing(Policy cluster, List<TableName> tables) {
        return Policies.with(
                cluster,
                Policies.TABLE,
                tables.stream()
                        .map(table ->
                                new TreeMap<>(Map.of("dbms", table.dbms(), "name", table.table(), "status", "active")))
                        .toList());
    }

    List<Cluster> clusters() {
        return List.copyOf(clusters.values());
    }

    Optional<Cluster> clusterOf(int memberId) {
        return clusters.values().stream()
                .filter(cluster -> cluster.members().stream().anyMatch(member -> member.id() == memberId))
                .findFirst();
    }

    List<Cluster> holders(TableName table) {
        return Collections.unmodifiableList(holders.getOrDefault(table, List.of()));
    }

    Set<TableName> tables() {
        return Collections.unmodifiableSet(holders.keySet());
    }
}
