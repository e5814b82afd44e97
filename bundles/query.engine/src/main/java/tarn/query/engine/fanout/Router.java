package tarn.query.engine.fanout;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import tarn.api.command.Cancellation;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.data.Schema;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.ledger.Cluster;
import tarn.api.ledger.Member;
import tarn.api.ledger.Topology;
import tarn.api.ledger.UnheardMember;
import tarn.api.net.Address;
import tarn.api.net.Remote;
import tarn.api.node.Launch;
import tarn.api.store.Databases;
import tarn.kit.Suggestions;
import tarn.query.engine.fanout.ColumnSurvey.Finding;

/** Works out which sites a query goes to, and in which order their members are tried. */
public final class Router {
    static final Set<String> NEVER_PUBLISHED = Set.of("almgm", "blockchain", "system_query");

    private final Databases databases;
    private final Topology topology;
    private final Launch launch;
    private final ColumnSurvey survey;
    private final NamedPeers namedPeers;
    private final Map<String, AtomicInteger> turns = new ConcurrentHashMap<>();

    public Router(Databases databases, Topology topology, Remote remote, Launch launch, ColumnSurvey survey) {
        this.databases = databases;
        this.topology = topology;
        this.launch = launch;
        this.survey = survey;
        this.namedPeers = new NamedPeers(remote, topology, survey);
    }

    /**
     * Finds the sites and the columns of some tables.
     *
     * @param outdated whether a site has said that the ledger's columns are not its own
     */
    Sources route(List<TableName> tables, Routing routing, boolean outdated, Cancellation stop) {
        boolean network = routing.destination().equalsIgnoreCase("network");
        if (!network && !routing.destination().isEmpty()) {
            return namedPeers.route(tables, routing, stop);
        }
        Sources sources = new Sources();
        for (TableName table : tables) {
            boolean ownBookkeeping = NEVER_PUBLISHED.contains(table.dbms())
                    && topology.schema(table.dbms(), table.table()).isEmpty();
            if (network && !ownBookkeeping) {
                addHolders(sources, table, routing, outdated, stop);
            } else {
                sources.add("", this::thisNode, table);
                sources.addColumns(local(table));
            }
        }
        tables.forEach(table -> addUntyped(sources, table));
        return sources;
    }

    /**
     * Adds the clusters that hold a table. A site acknowledges its first rows before the ledger shows them, so the clusters
     * that it does not list are asked. While it is stale, all are asked for their columns.
     */
    private void addHolders(Sources sources, TableName table, Routing routing, boolean outdated, Cancellation stop) {
        Optional<Schema> published = topology.schema(table.dbms(), table.table());
        published.ifPresent(sources::addColumns);
        Set<String> listed = new HashSet<>();
        for (Cluster cluster :
                published.isEmpty() ? List.<Cluster>of() : topology.clustersOf(table.dbms(), table.table())) {
            listed.add(cluster.id());
            sources.add(cluster.id(), () -> site(cluster, routing), table);
        }
        boolean stale = topology.ledgerState() != Topology.LedgerState.CURRENT;
        if (!stale && !outdated && published.isPresent() && topology.clusters().size() == listed.size()) {
            return;
        }
        List<Cluster> asked = topology.clusters().stream()
                .filter(cluster -> stale || outdated || !listed.contains(cluster.id()))
                .toList();
        Iterator<Finding> findings = survey.askMembers(
                        asked.stream()
                                .flatMap(cluster -> nodesOf(cluster).stream())
                                .toList(),
                        table,
                        stop)
                .iterator();
        boolean found = published.isPresent();
        List<String> silent = new ArrayList<>();
        for (Cluster cluster : asked) {
            boolean holds = false;
            List<UnheardMember> unheard = new ArrayList<>();
            for (Member member : cluster.members()) {
                Finding finding = findings.next();
                if (!finding.answered()) {
                    unheard.add(new UnheardMember(member, survey.silent().lastHeardMicros(member.address())));
                } else if (finding.schema().isPresent()) {
                    holds = true;
                    sources.addColumns(finding.schema().get());
                }
            }
            found |= holds;
            boolean mayHold = stale && unheard.size() == cluster.members().size();
            if (mayHold) {
                silent.add(cluster.name());
            }
            if (!listed.contains(cluster.id())) {
                if (holds || mayHold) {
                    sources.add(cluster.id(), () -> site(cluster, routing), table);
                } else {
                    sources.unheard().addAll(unheard);
                }
            }
        }
        if (!found) {
            throw silent.isEmpty() ? unknown(table) : unknownWhileSilent(table, silent);
        }
    }

    /** A key that has only been null is planned as quoted numbers, the one type that meets both numbers and text. */
    private void addUntyped(Sources sources, TableName table) {
        List<String> keys = topology.untyped(table.dbms(), table.table());
        if (!keys.isEmpty()) {
            sources.addColumns(new Schema(keys.stream()
                    .filter(key -> sources.schema().find(key).isEmpty())
                    .map(key -> new Column(key, ColumnType.NUMERIC_TEXT))
                    .toList()));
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

    private List<Site.Node> nodesOf(Cluster cluster) {
        boolean own = topology.ownCluster()
                .filter(mine -> mine.id().equals(cluster.id()))
                .isPresent();
        List<Site.Node> nodes = new ArrayList<>();
        for (Member member : cluster.members()) {
            nodes.add(new Site.Node(
                    member.name(), member.id(), member.address(), own && member.id() == topology.memberId()));
        }
        return nodes;
    }

    private Site site(Cluster cluster, Routing routing) {
        List<Site.Node> nodes = nodesOf(cluster);
        if (nodes.size() == 1) {
            return new Site(cluster.name(), cluster.id(), nodes);
        }
        if (routing.inTurn()) {
            Collections.rotate(
                    nodes,
                    turns.computeIfAbsent(cluster.id(), id -> new AtomicInteger())
                            .getAndIncrement());
        }
        List<Site.Node> silent = nodes.stream()
                .filter(node -> survey.silent().triedLast(node.address()))
                .toList();
        nodes.sort(Comparator.comparing(silent::contains));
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

    private static TarnException unknownWhileSilent(TableName name, List<String> clusters) {
        return new TarnException(
                ErrorCode.UNREACHABLE,
                "No node that answers has a table '%s', and neither the masters nor the clusters %s can be asked. Try again later."
                        .formatted(name, clusters));
    }

    private TarnException unknown(TableName name) {
        Map<String, Set<String>> known = topology.tables();
        Set<String> tables = known.get(name.dbms());
        return new TarnException(
                ErrorCode.NO_TABLE_POLICY,
                "No node of the network has a table '" + name + "'."
                        + (tables == null
                                ? Suggestions.hint(name.dbms(), known.keySet())
                                : Suggestions.hint(name.table(), tables))
                        + " 'get virtual tables' lists the network's tables.");
    }
}
