package tarn.api.ledger;

import java.util.List;

/** Operators that hold the same rows, the main one first. */
public record Cluster(String id, String name, List<ClusterMember> members) {}
