package tarn.query.engine.fanout;

import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import tarn.api.command.Cancellation;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.ledger.Cluster;
import tarn.api.ledger.Member;
import tarn.api.ledger.Topology;
import tarn.api.net.Remote;
import tarn.query.engine.fanout.ColumnSurvey.Finding;

/**
 * Makes sites of the nodes that a destination names. A node answers for itself, once however it is spelled. Members of one
 * cluster answer for that cluster, so that its rows count once.
 */
public record NamedPeers(Remote remote, Topology topology, ColumnSurvey survey) {
    Sources route(List<TableName> tables, Routing routing, Cancellation stop) {
        List<Site.Node> nodes = resolve(routing);
        Sources sources = new Sources();
        for (TableName table : tables) {
            List<Finding> findings = survey.askNamed(nodes, table, routing, stop).stream()
                    .map(finding -> identified(finding, table))
                    .toList();
            findings.forEach(finding -> finding.schema().ifPresent(sources::addColumns));
            byHolder(findings).forEach((key, group) -> addSite(sources, key, group, table));
            if (findings.stream().allMatch(finding -> finding.schema().isEmpty())) {
                throw sources.sites().stream()
                        .filter(Site::missing)
                        .findFirst()
                        .map(Site::whyMissing)
                        .orElseGet(() -> new TarnException(
                                ErrorCode.UNKNOWN_TABLE,
                                "No node of '" + routing.destination() + "' has a table '" + table
                                        + "'. 'get data nodes' shows where it is."));
            }
        }
        return sources;
    }

    private List<Site.Node> resolve(Routing routing) {
        try {
            return remote.resolve(routing.destination(), routing.caller()).stream()
                    .map(peer -> new Site.Node(peer.toString(), 0, peer, false))
                    .toList();
        } catch (IOException failure) {
            throw TarnException.of("find the destination '" + routing.destination() + "'", failure);
        }
    }

    /** A node that has not said who it is, is taken for the member that the ledger lists at its address. */
    private Finding identified(Finding finding, TableName table) {
        finding.failure().ifPresent(failure -> Fanout.throwIfQueryIsAtFault(finding.node(), failure, true));
        if (finding.member() == 0 && !Router.NEVER_PUBLISHED.contains(table.dbms())) {
            for (Cluster cluster : topology.clusters()) {
                for (Member member : cluster.members()) {
                    if (member.address().equals(finding.node().address())) {
                        return new Finding(
                                finding.node(), finding.schema(), member.id(), cluster.id(), finding.failure());
                    }
                }
            }
        }
        return finding;
    }

    /** Groups the nodes that hold the same rows, with each node once. */
    private static Map<String, List<Finding>> byHolder(List<Finding> findings) {
        Map<String, Finding> byNode = new LinkedHashMap<>();
        for (Finding finding : findings) {
            byNode.merge(
                    finding.member() == 0 ? finding.node().name() : Integer.toString(finding.member()),
                    finding,
                    (first, second) -> first.failure().isEmpty() ? first : second);
        }
        Map<String, List<Finding>> groups = new LinkedHashMap<>();
        byNode.forEach((node, finding) -> groups.computeIfAbsent(
                        finding.cluster().isEmpty() ? node : finding.cluster(), key -> new ArrayList<>())
                .add(finding));
        return groups;
    }

    private void addSite(Sources sources, String key, List<Finding> group, TableName table) {
        boolean mayHold = group.stream()
                .anyMatch(finding ->
                        finding.schema().isPresent() || finding.failure().isPresent());
        if (group.size() == 1 || !mayHold) {
            Site.Node node = group.get(0).node();
            Site site = sources.add(node.name(), () -> new Site(node.name(), "", List.of(node)), table);
            group.get(0).failure().ifPresent(failure -> site.fail(node, failure));
            return;
        }
        Map<Site.Node, Optional<TarnException>> members = new LinkedHashMap<>();
        for (Finding finding : group) {
            Site.Node named = finding.node();
            members.put(new Site.Node(named.name(), finding.member(), named.address(), false), finding.failure());
        }
        String name = topology.clusters().stream()
                .filter(cluster -> cluster.id().equals(key))
                .map(Cluster::name)
                .findFirst()
                .orElse(key);
        Site site = sources.add(key, () -> new Site(name, key, List.copyOf(members.keySet())), table);
        members.forEach((node, failure) -> failure.ifPresent(cause -> site.fail(node, cause)));
    }
}
