package tarn.query.engine.fanout;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tarn.api.command.Cancellation;
import tarn.api.data.BlockSink;
import tarn.api.data.Schema;
import tarn.api.error.TarnException;
import tarn.api.ledger.UnheardMember;
import tarn.api.query.Fragment;
import tarn.query.engine.fanout.QuerySite.SiteNode;
import tarn.query.engine.frozen.ViewRead;
import tarn.query.engine.task.LocalTaskRunner;
import tarn.query.engine.task.QualifiedTableName;
import tarn.query.engine.task.RemoteTaskRunner;

/**
 * The routes of one query's tables, and what it has learnt of their sites. A node that fails is not asked again by the
 * same query, for any table. Several scans may run at once.
 */
public final class QueryFanout {
    /** A column's type can widen only a few times, so a few replans are enough. */
    private static final int MAX_REPLANS = 3;

    /** A correlated subquery may ask the sites any number of times. */
    private static final int MAX_RECORDED_ATTEMPTS = 500;

    private final FanoutServices services;
    private final RoutingOptions routing;
    private final Cancellation cancellation;
    private final Map<List<QualifiedTableName>, QueryRoute> routes = new LinkedHashMap<>(2);
    private final List<NodeAttempt> attempts = new ArrayList<>();
    private final Map<SiteNode, TarnException> failedNodes = new HashMap<>();
    private final Set<String> sitesWithRows = new HashSet<>();
    private final List<UnheardMember> otherUnheard = new ArrayList<>(0);
    private final List<String> otherAnswering = new ArrayList<>(0);
    private boolean schemaOutdated;
    private int replans;

    /** The services that the fan-outs of all queries share. */
    public record FanoutServices(
            QueryRouter router,
            LocalTaskRunner localRunner,
            RemoteTaskRunner remoteRunner,
            ReplicaRowRelay relay,
            Executor threads) {}

    public QueryFanout(FanoutServices services, RoutingOptions routing, Cancellation cancellation) {
        this.services = services;
        this.routing = routing;
        this.cancellation = cancellation;
    }

    /** A fan-out that reads only this node's rows of one table, held back or not, under a given schema. */
    public static QueryFanout ofLocalRows(
            FanoutServices services,
            RoutingOptions routing,
            Cancellation cancellation,
            QualifiedTableName table,
            Schema schema) {
        FanoutServices local = new FanoutServices(
                services.router(),
                services.localRunner().includingHeldBack(),
                services.remoteRunner(),
                services.relay(),
                services.threads());
        QueryFanout fanout = new QueryFanout(local, routing.withDestination(""), cancellation);
        fanout.routes.put(List.of(table), services.router().localRoute(table, schema));
        return fanout;
    }

    /** The sites that hold a table. */
    public List<TableHolder> holdersOf(QualifiedTableName table) {
        return route(List.of(table)).holders();
    }

    /** Whether a table has been looked up since the routes were last discarded. */
    public synchronized boolean hasRouted(QualifiedTableName table) {
        return routes.containsKey(List.of(table));
    }

    /** Counts a site that a change went to among those that answered. */
    public synchronized void addAnswering(String siteKey) {
        otherAnswering.add(siteKey);
    }

    /** Adds members to the {@link #omissions()}. */
    public synchronized void addUnheard(List<UnheardMember> members) {
        otherUnheard.addAll(members);
    }

    /** Call it before each planning. A restarted query keeps its routes, unless their schemas are outdated. */
    public synchronized void beginAttempt() {
        sitesWithRows.clear();
        if (schemaOutdated) {
            schemaOutdated = false;
            replans++;
            routes.clear();
        }
    }

    /** Finds the sites that hold some tables that are read as one, and returns their merged schema. */
    public Schema resolveTables(List<QualifiedTableName> tables) {
        return route(tables).schema();
    }

    /** The time column of those tables. Fails if their sites disagree on it. */
    public String timeColumn(List<QualifiedTableName> tables) {
        return route(tables).timeColumn();
    }

    /**
     * Makes the next attempt ask the sites for their schemas, which may be newer than the ledger's. Returns false if
     * the sites were already asked, or no schema came from the ledger.
     */
    public synchronized boolean invalidateLedgerSchema() {
        return !schemaOutdated && !routes.isEmpty() && isSchemaFromLedger() && requestReplan();
    }

    /**
     * Runs a fragment for all sites and tables in parallel. A sorted selection stays sorted. What it adds to
     * {@link #omissions()} is known before the first block is pushed.
     *
     * @param view the materialized view whose partial groups the fragment makes, or null
     * @param observer is told of each node that was asked
     * @throws QueryRestartException if the blocks pushed so far must be discarded
     */
    public void run(
            List<QualifiedTableName> tables,
            Fragment fragment,
            @Nullable ViewRead view,
            Cancellation scanCancellation,
            Consumer<NodeAttempt> observer,
            BlockSink sink) {
        QueryRoute route = route(tables);
        synchronized (this) {
            failedNodes.forEach((node, failure) -> route.sites().forEach(site -> site.markFailed(node, failure)));
        }
        new FragmentFanout(this, route, fragment, view, observer.andThen(this::recordAttempt))
                .run(scanCancellation, sink);
    }

    public synchronized ResultOmissions omissions() {
        Set<String> missing = new LinkedHashSet<>();
        Set<Integer> missingMembers = new HashSet<>();
        // Either these members' replicas answered, or their clusters were not known to hold the tables.
        Map<Integer, UnheardMember> unheard = new LinkedHashMap<>();
        otherUnheard.forEach(member -> unheard.put(member.member().id(), member));
        for (QueryRoute route : routes.values()) {
            route.unheard().forEach(member -> unheard.put(member.member().id(), member));
            for (QuerySite site : route.sites()) {
                if (site.isMissing()) {
                    missing.add(site.name());
                    missingMembers.addAll(site.memberIds());
                } else {
                    site.unheard().forEach(member -> unheard.put(member.member().id(), member));
                }
            }
        }
        unheard.keySet().removeAll(missingMembers);
        return new ResultOmissions(List.copyOf(missing), List.copyOf(unheard.values()));
    }

    public synchronized int answeringSiteCount() {
        Set<String> answering = new HashSet<>(otherAnswering);
        for (QueryRoute route : routes.values()) {
            for (QuerySite site : route.sites()) {
                if (!site.isMissing()) {
                    answering.add(site.key());
                }
            }
        }
        return answering.size();
    }

    /** The names of the sites that hold some tables. */
    public List<String> siteNames(List<QualifiedTableName> tables) {
        return route(tables).sites().stream().map(QuerySite::name).toList();
    }

    public synchronized List<NodeAttempt> attempts() {
        return List.copyOf(attempts);
    }

    /** The most rows that a fragment asks for. */
    public static long rowLimit(Fragment fragment) {
        return fragment.shape() instanceof Fragment.Select select ? select.limit() : Fragment.Select.ALL;
    }

    FanoutServices services() {
        return services;
    }

    public RoutingOptions routing() {
        return routing;
    }

    synchronized boolean isSchemaFromLedger() {
        return replans == 0 && routing.isNetwork();
    }

    /** Returns false if the query has been planned too often. */
    synchronized boolean requestReplan() {
        schemaOutdated = replans < MAX_REPLANS;
        return schemaOutdated;
    }

    synchronized void recordRowsFrom(QuerySite site) {
        sitesWithRows.add(site.key());
    }

    /** Returns whether that leaves out a site whose rows an earlier scan has used. */
    synchronized boolean recordFailure(QuerySite site, SiteNode node, TarnException failure) {
        site.markFailed(node, failure);
        failedNodes.putIfAbsent(node, failure);
        return routing.subset() && site.isMissing() && sitesWithRows.contains(site.key());
    }

    private synchronized void recordAttempt(NodeAttempt attempt) {
        if (attempts.size() < MAX_RECORDED_ATTEMPTS) {
            attempts.add(attempt);
        }
    }

    private synchronized QueryRoute route(List<QualifiedTableName> tables) {
        return routes.computeIfAbsent(
                tables, key -> services.router().route(tables, routing, replans > 0, cancellation));
    }
}
