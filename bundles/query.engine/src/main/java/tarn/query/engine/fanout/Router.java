package tarn.query.engine.fanout;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.data.Schema;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.ledger.Cluster;
import tarn.api.ledger.Member;
import tarn.api.ledger.Topology;
import tarn.api.net.Address;
import tarn.api.net.Remote;
import tarn.api.node.Launch;
import tarn.api.store.Databases;
import tarn.kit.Suggestions;

/** Works out which sites a query goes to, and in which order their members are tried. */
public final class Router {
    /** A member that fell silent is tried last for this long, so that not every query waits for it. */
    private static final long DOUBT_NANOS = TimeUnit.SECONDS.toNanos(5);

    private static final Set<String> NEVER_PUBLISHED = Set.of("almgm", "blockchain", "system_query");

    private final Databases databases;
    private final Topology topology;
    private final Remote remote;
    private final Launch launch;
    private final Map<String, AtomicInteger> turns = new ConcurrentHashMap<>();
    private final Map<Address, Long> silentSince = new ConcurrentHashMap<>();

    public Router(Databases databases, Topology topology, Remote remote, Launch launch) {
        this.databases = databases;
        this.topology = topology;
        this.remote = remote;
        this.launch = launch;
    }

    /** The sites of a query. The schema is missing if only they can tell it. */
    record Sources(List<Site> sites, Optional<Schema> schema) {}

    Sources route(List<TableName> tables, Routing routing) {
        boolean network = routing.destination().equalsIgnoreCase("network");
        if (!network && !routing.destination().isEmpty()) {
            return new Sources(peers(tables, routing), Optional.empty());
        }
        Map<String, Site> sites = new LinkedHashMap<>();
        Schema schema = Schema.EMPTY;
        for (TableName table : tables) {
            Optional<Schema> published = network ? topology.schema(table.dbms(), table.table()) : Optional.empty();
            if (published.isPresent()) {
                for (Cluster cluster : topology.clustersOf(table.dbms(), table.table())) {
                    sites.computeIfAbsent(cluster.id(), id -> site(cluster, routing))
                            .tables()
                            .add(table);
                }
            } else {
                sites.computeIfAbsent("", none -> thisNode()).tables().add(table);
            }
            Schema columns = published.orElseGet(() -> network ? unpublished(table) : local(table));
            schema = schema.columns().isEmpty() ? columns : schema.merge(columns);
        }
        for (TableName table : tables) {
            schema = withUntyped(schema, table);
        }
        return new Sources(List.copyOf(sites.values()), Optional.of(schema));
    }

    /** A key that has only been null is planned as quoted numbers, the one type that meets both numbers and text. */
    private Schema withUntyped(Schema schema, TableName table) {
        List<String> keys = topology.untyped(table.dbms(), table.table());
        return keys.isEmpty()
                ? schema
                : schema.merge(new Schema(keys.stream()
                        .filter(key -> schema.find(key).isEmpty())
                        .map(key -> new Column(key, ColumnType.NUMERIC_TEXT))
                        .toList()));
    }

    void noteSilent(Address member) {
        silentSince.put(member, System.nanoTime());
    }

    private List<Site> peers(List<TableName> tables, Routing routing) {
        try {
            List<Site> sites = remote.resolve(routing.destination(), routing.caller()).stream()
                    .map(peer -> new Site(peer.toString(), "", List.of(new Site.Node(peer.toString(), 0, peer, false))))
                    .toList();
            sites.forEach(site -> site.tables().addAll(tables));
            return sites;
        } catch (IOException failure) {
            throw TarnException.of("find the destination '" + routing.destination() + "'", failure);
        }
    }

    private Site thisNode() {
        return new Site(launch.name(), "", List.of(new Site.Node(launch.name(), 0, ownAddress(), true)));
    }

    private Address ownAddress() {
        int self = topology.memberId();
        for (Member member : topology.ownCluster().map(Cluster::members).orElse(List.of())) {
            if (member.id() == self) {
                return member.address();
            }
        }
        return new Address(launch.bind(), launch.peerPort());
    }

    private Site site(Cluster cluster, Routing routing) {
        boolean own = topology.ownCluster()
                .filter(mine -> mine.id().equals(cluster.id()))
                .isPresent();
        List<Site.Node> nodes = new ArrayList<>();
        for (Member member : cluster.members()) {
            nodes.add(new Site.Node(
                    member.name(), member.id(), member.address(), own && member.id() == topology.memberId()));
        }
        if (routing.inTurn()) {
            Collections.rotate(
                    nodes,
                    turns.computeIfAbsent(cluster.id(), id -> new AtomicInteger())
                            .getAndIncrement());
        }
        if (!silentSince.isEmpty()) {
            silentSince.values().removeIf(since -> System.nanoTime() - since > DOUBT_NANOS);
            Set<Address> doubted = Set.copyOf(silentSince.keySet());
            nodes.sort(Comparator.comparing(node -> doubted.contains(node.address())));
        }
        return new Site(cluster.name(), cluster.id(), nodes);
    }

    private Schema local(TableName name) {
        return databases
                .schema(name.dbms(), name.table())
                .orElseThrow(() -> new TarnException(
                        ErrorCode.UNKNOWN_TABLE,
                        "This node has no table '" + name + "'."
                                + Suggestions.hint(name.table(), databases.tables(name.dbms()))
                                + " 'get tables' lists its tables; to ask other nodes, use 'run client () sql …'."));
    }

    /** A node's own bookkeeping is not in the ledger, and is answered here. */
    private Schema unpublished(TableName name) {
        if (NEVER_PUBLISHED.contains(name.dbms())) {
            return local(name);
        }
        Map<String, Set<String>> known = topology.tables();
        Set<String> tables = known.get(name.dbms());
        throw new TarnException(
                ErrorCode.NO_TABLE_POLICY,
                "No node of the network has a table '" + name + "'."
                        + (tables == null
                                ? Suggestions.hint(name.dbms(), known.keySet())
                                : Suggestions.hint(name.table(), tables))
                        + " 'get virtual tables' lists the network's tables.");
    }
}
