package tarn.query.engine.fanout;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.ledger.UnheardMember;
import tarn.api.net.Address;
import tarn.query.engine.task.FragmentTask.MemberCoverage;
import tarn.query.engine.task.QualifiedTableName;

/**
 * One source of a query's rows: a cluster, a named peer or this node. Tracks which of its nodes have failed during the
 * query.
 */
public final class QuerySite {
    private final String name;
    private final String cluster;
    private final List<SiteNode> nodes;
    private final List<QualifiedTableName> tables = new ArrayList<>();
    private final Map<SiteNode, TarnException> failures = new LinkedHashMap<>();
    private final Map<Integer, UnheardMember> unheard = new LinkedHashMap<>();

    /** The cluster's id is empty for a node that answers for itself. The nodes are in the order to try them. */
    QuerySite(String name, String cluster, List<SiteNode> nodes) {
        this.name = name;
        this.cluster = cluster;
        this.nodes = nodes;
    }

    /** A node that can answer for the site. The local node is called directly, not over the network. */
    public record SiteNode(String name, int member, Address address, boolean local) {}

    String name() {
        return name;
    }

    TableHolder asHolder(String clusterId) {
        return new TableHolder(name, clusterId, nodes);
    }

    /** The same for this site in every route. */
    String key() {
        return cluster.isEmpty() ? name : cluster;
    }

    Set<Integer> memberIds() {
        return nodes.stream().map(SiteNode::member).collect(Collectors.toSet());
    }

    String cluster() {
        return cluster;
    }

    List<QualifiedTableName> tables() {
        return tables;
    }

    /** Whether only the local node can answer, in which case its errors are reported unwrapped. */
    boolean isLocalOnly() {
        return nodes.size() == 1 && nodes.get(0).local();
    }

    synchronized List<SiteNode> remainingNodes() {
        return failures.isEmpty()
                ? nodes
                : nodes.stream().filter(node -> !failures.containsKey(node)).toList();
    }

    /**
     * The members whose rows an answer must include. The rows of those in {@code relayed} have been relayed already.
     */
    synchronized MemberCoverage memberCoverage(Set<Integer> relayed) {
        if (cluster.isEmpty()) {
            return MemberCoverage.NONE;
        }
        return new MemberCoverage(memberIds(), Set.copyOf(relayed), Set.copyOf(unheard.keySet()));
    }

    /** Whether this query has already tried a member and got no answer. */
    synchronized boolean isUnreachable(int member) {
        return failures.entrySet().stream()
                .anyMatch(failure -> failure.getKey().member() == member
                        && failure.getValue().code() == ErrorCode.UNREACHABLE);
    }

    synchronized void markUnheard(UnheardMember member) {
        unheard.put(member.member().id(), member);
    }

    synchronized List<UnheardMember> unheard() {
        return List.copyOf(unheard.values());
    }

    synchronized boolean isMissing() {
        return failures.size() == nodes.size();
    }

    synchronized void markFailed(SiteNode node, TarnException failure) {
        if (nodes.contains(node)) {
            failures.putIfAbsent(node, failure);
        }
    }

    synchronized TarnException missingError() {
        String reasons = nodes.isEmpty()
                ? "It has no operator."
                : failures.entrySet().stream()
                        .map(failure -> failure.getKey().name() + ": "
                                + failure.getValue().getMessage())
                        .collect(Collectors.joining(" "));
        boolean needsUpdate = !nodes.isEmpty()
                && failures.values().stream()
                        .allMatch(failure ->
                                failure.code() == ErrorCode.NEWER_FORMAT || failure.code() == ErrorCode.NOT_AVAILABLE);
        return new TarnException(
                nodes.isEmpty() ? ErrorCode.NO_OPERATOR : ErrorCode.UNREACHABLE,
                (cluster.isEmpty() ? "Node " + name : "Cluster '" + name + "'") + " cannot answer. " + reasons
                        + (needsUpdate ? " Or add" : " Try again later, or add")
                        + " subset=true to leave out its rows.");
    }
}
