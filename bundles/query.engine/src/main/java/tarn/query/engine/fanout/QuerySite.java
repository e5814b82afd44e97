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
import tarn.query.engine.task.FragmentTask;
import tarn.query.engine.task.QualifiedTableName;

/** One holder of rows, for the length of a query: a cluster, a named peer or this node, and who may still answer for it. */
final class QuerySite {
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

    /** A node to ask, which if it is this one is called directly. */
    record SiteNode(String name, int member, Address address, boolean local) {}

    String name() {
        return name;
    }

    String cluster() {
        return cluster;
    }

    List<QualifiedTableName> tables() {
        return tables;
    }

    /** Whether this node is the only one that could answer, so that its errors are the query's own. */
    boolean isLocalOnly() {
        return nodes.size() == 1 && nodes.get(0).local();
    }

    synchronized List<SiteNode> remainingNodes() {
        return failures.isEmpty()
                ? nodes
                : nodes.stream().filter(node -> !failures.containsKey(node)).toList();
    }

    /** The members that an answer must cover, of which some have had their rows relayed to the one that is asked. */
    synchronized FragmentTask.MemberCoverage memberCoverage(Set<Integer> relayed) {
        if (cluster.isEmpty()) {
            return FragmentTask.MemberCoverage.NONE;
        }
        Set<Integer> all = nodes.stream().map(SiteNode::member).collect(Collectors.toSet());
        return new FragmentTask.MemberCoverage(all, Set.copyOf(relayed), Set.copyOf(unheard.keySet()));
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
        failures.putIfAbsent(node, failure);
    }

    synchronized TarnException missingError() {
        String reasons = nodes.isEmpty()
                ? "It has no operator."
                : failures.entrySet().stream()
                        .map(failure -> failure.getKey().name() + ": "
                                + failure.getValue().getMessage())
                        .collect(Collectors.joining(" "));
        return new TarnException(
                nodes.isEmpty() ? ErrorCode.NO_OPERATOR : ErrorCode.UNREACHABLE,
                (cluster.isEmpty() ? "Node " + name : "Cluster '" + name + "'") + " cannot answer. " + reasons
                        + " Try again later, or add subset=true to go without its rows.");
    }
}
