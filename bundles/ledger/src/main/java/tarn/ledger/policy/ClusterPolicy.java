package tarn.ledger.policy;

import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.TreeMap;
import tarn.api.ledger.Policy;
import tarn.kit.io.ContentHash;

/** Builds and reads cluster policies. A cluster has a root policy, and a child policy for each table that it holds. */
public final class ClusterPolicy {
    private static final String GENERATION = "generation";

    private ClusterPolicy() {}

    /** Returns the id of the root policy, which is the cluster's id. */
    public static String rootOf(Policy cluster) {
        return cluster.text("parent").isEmpty() ? cluster.id() : cluster.text("parent");
    }

    public static String idForTable(String clusterId, PolicyTableName table) {
        return ContentHash.of("holding:" + clusterId + ":" + table);
    }

    /** Builds the child policy which says that a cluster holds a table. */
    public static Policy forTable(String clusterId, String clusterName, PolicyTableName table) {
        Policy policy = PolicyFields.of(PolicyFields.CLUSTER, "parent", clusterId, "name", clusterName);
        return PolicyFields.withIdAndDate(
                PolicyFields.with(withTables(policy, List.of(table)), PolicyFields.ID, idForTable(clusterId, table)));
    }

    /** Builds the policy which says that a cluster has dropped one generation of a table. */
    public static Policy withdrawal(String clusterId, PolicyTableName table, int generation) {
        return PolicyFields.with(forTable(clusterId, "", table), GENERATION, generation);
    }

    /** The generation that a {@link #withdrawal} ends. One from 0.2.0 has none. */
    public static OptionalInt endedGeneration(Policy withdrawal) {
        return withdrawal.fields().get(GENERATION) instanceof Number generation
                ? OptionalInt.of(generation.intValue())
                : OptionalInt.empty();
    }

    public static Policy withTables(Policy cluster, List<PolicyTableName> tables) {
        return PolicyFields.with(
                cluster,
                PolicyFields.TABLE,
                tables.stream()
                        .map(table ->
                                new TreeMap<>(Map.of("dbms", table.dbms(), "name", table.table(), "status", "active")))
                        .toList());
    }
}
