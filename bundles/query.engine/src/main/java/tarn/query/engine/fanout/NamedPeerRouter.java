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
import tarn.api.ledger.ClusterMember;
import tarn.api.ledger.NetworkTopology;
import tarn.api.net.RemoteDispatcher;
import tarn.api.store.DatabaseCatalog;
import tarn.query.engine.fanout.QuerySite.SiteNode;
import tarn.query.engine.fanout.SchemaProbe.SchemaReply;
import tarn.query.engine.task.QualifiedTableName;

/**
 * Routes a query whose destination names its nodes. Each node counts once, however its address is spelled. Members of
 * the same cluster form one site, so that the cluster's rows count once.
 */
record NamedPeerRouter(RemoteDispatcher remoteDispatcher, NetworkTopology topology, SchemaProbe schemaProbe) {
    QueryRoute route(List<QualifiedTableName> tables, RoutingOptions routing, Cancellation cancellation) {
        List<SiteNode> nodes = resolve(routing);
        QueryRoute route = new QueryRoute();
        for (QualifiedTableName table : tables) {
            List<SchemaReply> replies = schemaProbe.probeNamedNodes(nodes, table, routing, cancellation).stream()
                    .map(reply -> identify(reply, table))
                    .toList();
            replies.forEach(reply -> reply.schema()
                    .ifPresent(stored -> route.addStoredSchema(reply.node().name(), table, stored)));
            groupByCluster(replies).forEach((key, group) -> addSite(route, key, group, table));
            if (replies.stream().allMatch(reply -> reply.schema().isEmpty())) {
                throw route.sites().stream()
                        .filter(QuerySite::isMissing)
                        .findFirst()
                        .map(QuerySite::missingError)
                        .orElseGet(() -> new TarnException(
                                ErrorCode.UNKNOWN_TABLE,
                                "No node of '" + routing.destination() + "' has a table '" + table
                                        + "'. 'get data nodes' shows where it is."));
            }
        }
        return route;
    }

    private List<SiteNode> resolve(RoutingOptions routing) {
        try {
            return remoteDispatcher.resolve(routing.destination(), routing.caller()).stream()
                    .map(peer -> new SiteNode(peer.toString(), 0, peer, false))
                    .toList();
        } catch (IOException failure) {
            throw TarnException.of("find the destination '" + routing.destination() + "'", failure);
        }
    }

    /** A node that did not report its member id is assumed to be the member that the ledger lists at its address. */
    private SchemaReply identify(SchemaReply reply, QualifiedTableName table) {
        reply.failure().ifPresent(failure -> FragmentFanout.throwIfQueryIsAtFault(reply.node(), failure, true));
        if (reply.member() == 0 && !DatabaseCatalog.SYSTEM_DATABASES.contains(table.dbms())) {
            for (Cluster cluster : topology.clusters()) {
                for (ClusterMember member : cluster.members()) {
                    if (member.address().equals(reply.node().address())) {
                        return new SchemaReply(
                                reply.node(), reply.schema(), member.id(), cluster.id(), reply.failure());
                    }
                }
            }
        }
        return reply;
    }

    /** Groups the nodes that hold the same rows, and removes duplicate nodes. */
    private static Map<String, List<SchemaReply>> groupByCluster(List<SchemaReply> replies) {
        Map<String, SchemaReply> byNode = new LinkedHashMap<>();
        for (SchemaReply reply : replies) {
            byNode.merge(
                    reply.member() == 0 ? reply.node().name() : Integer.toString(reply.member()),
                    reply,
                    (first, second) -> first.failure().isEmpty() ? first : second);
        }
        Map<String, List<SchemaReply>> groups = new LinkedHashMap<>();
        byNode.forEach((node, reply) -> groups.computeIfAbsent(
                        reply.cluster().isEmpty() ? node : reply.cluster(), key -> new ArrayList<>())
                .add(reply));
        return groups;
    }

    private void addSite(QueryRoute route, String key, List<SchemaReply> group, QualifiedTableName table) {
        boolean mayHold = group.stream()
                .anyMatch(reply -> reply.schema().isPresent() || reply.failure().isPresent());
        if (group.size() == 1 || !mayHold) {
            SiteNode node = group.get(0).node();
            QuerySite site = route.addTable(node.name(), () -> new QuerySite(node.name(), "", List.of(node)), table);
            route.addClusterOf(site, group.get(0).cluster());
            group.get(0).failure().ifPresent(failure -> site.markFailed(node, failure));
            return;
        }
        Map<SiteNode, Optional<TarnException>> members = new LinkedHashMap<>();
        for (SchemaReply reply : group) {
            SiteNode named = reply.node();
            members.put(new SiteNode(named.name(), reply.member(), named.address(), false), reply.failure());
        }
        String name = topology.clusters().stream()
                .filter(cluster -> cluster.id().equals(key))
                .map(Cluster::name)
                .findFirst()
                .orElse(key);
        QuerySite site = route.addTable(key, () -> new QuerySite(name, key, List.copyOf(members.keySet())), table);
        members.forEach((node, failure) -> failure.ifPresent(cause -> site.markFailed(node, cause)));
    }
}
