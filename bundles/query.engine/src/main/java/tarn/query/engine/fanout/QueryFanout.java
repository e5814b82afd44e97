package tarn.query.engine.fanout;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;
import tarn.api.command.Cancellation;
import tarn.api.data.Block;
import tarn.api.data.BlockSink;
import tarn.api.data.Column;
import tarn.api.data.Schema;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.ledger.ClusterMember;
import tarn.api.ledger.UnheardMember;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.query.ScanReport;
import tarn.api.query.Sort;
import tarn.columns.sort.SortedBlockMerger;
import tarn.query.engine.fanout.ConcurrentBlockStreams.BlockQueue;
import tarn.query.engine.fanout.QuerySite.SiteNode;
import tarn.query.engine.task.CompanionFolding;
import tarn.query.engine.task.FragmentTask;
import tarn.query.engine.task.FragmentTaskResult;
import tarn.query.engine.task.LocalTaskRunner;
import tarn.query.engine.task.PeerTimeoutTracker;
import tarn.query.engine.task.QualifiedTableName;
import tarn.query.engine.task.RemoteTaskRunner;

/** Sends one query's fragments to its sites, with failover. A node that fails is not asked again by the same query. */
public final class QueryFanout {
    /** A column's type can widen only a few times, so a few replans are enough. */
    private static final int MAX_REPLANS = 3;

    /** Errors of the statement or its caller. Every member would report the same, so there is no failover. */
    private static final Set<ErrorCode> QUERY_FAULTS =
            Set.of(ErrorCode.SQL_FAILURE, ErrorCode.BAD_DATA, ErrorCode.OVER_MEMORY_BUDGET, ErrorCode.FORBIDDEN);

    private final FanoutServices services;
    private final RoutingOptions routing;
    private final Cancellation cancellation;
    private final List<NodeAttempt> attempts = Collections.synchronizedList(new ArrayList<>());
    private @Nullable QueryRoute route;
    private List<QuerySite> sites = List.of();
    private volatile boolean schemaOutdated;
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

    /** Finds the sites that hold the tables, and returns their merged schema. */
    public Schema resolveTables(List<QualifiedTableName> tables) {
        // A restarted query keeps its sites, which remember the nodes that failed.
        if (route == null || schemaOutdated) {
            replans = schemaOutdated ? replans + 1 : replans;
            route = services.router().route(tables, routing, schemaOutdated, cancellation);
            sites = route.sites();
            schemaOutdated = false;
        }
        return route.schema();
    }

    /** The time column of the resolved tables. Fails if their sites disagree on it. */
    public String timeColumn() {
        return Objects.requireNonNull(route).timeColumn();
    }

    /**
     * Makes the next {@link #resolveTables} ask the sites for their schemas, which may be newer than the ledger's.
     * Returns false if the sites were already asked, or the schema did not come from the ledger.
     */
    public boolean invalidateLedgerSchema() {
        if (schemaOutdated || !isSchemaFromLedger()) {
            return false;
        }
        schemaOutdated = true;
        return true;
    }

    private boolean isSchemaFromLedger() {
        return route != null && replans == 0 && routing.isNetwork();
    }

    /**
     * Whether the fragment selects every column in the ledger. It may then be a {@code select *} that misses newer
     * columns.
     */
    private boolean selectsAllLedgerColumns(Fragment fragment) {
        if (!isSchemaFromLedger() || !(fragment.shape() instanceof Fragment.Select select)) {
            return false;
        }
        List<Column> listed = Objects.requireNonNull(route).schema().columns();
        return select.outputs().size() >= listed.size()
                && Set.copyOf(select.outputs())
                        .containsAll(listed.stream().map(Expr::column).toList());
    }

    /**
     * Runs a fragment for all sites and tables in parallel, and pushes the results on this thread. A sorted selection
     * stays sorted. {@link #omissions()} is final before the first block is pushed.
     *
     * @throws QueryRestartException if the blocks pushed so far must be discarded
     */
    public void run(Fragment fragment, BlockSink sink) {
        gather(fragment, fragment.shape() instanceof Fragment.Select select ? select.order() : List.of(), sink);
    }

    public ResultOmissions omissions() {
        return new ResultOmissions(missingSites(), unheardMembers());
    }

    /** The most rows that a fragment asks for. */
    public static long rowLimit(Fragment fragment) {
        return fragment.shape() instanceof Fragment.Select select ? select.limit() : Fragment.Select.ALL;
    }

    private List<String> missingSites() {
        List<String> names = new ArrayList<>();
        for (QuerySite site : sites) {
            if (site.isMissing()) {
                names.add(site.name());
            }
        }
        return names;
    }

    /**
     * The members that no one could reach. Either their replicas answered, or their clusters were not known to hold the
     * tables.
     */
    private List<UnheardMember> unheardMembers() {
        Map<Integer, UnheardMember> byId = new LinkedHashMap<>();
        if (route != null) {
            route.unheard().forEach(unheard -> byId.put(unheard.member().id(), unheard));
        }
        for (QuerySite site : sites) {
            if (!site.isMissing()) {
                site.unheard().forEach(unheard -> byId.put(unheard.member().id(), unheard));
            }
        }
        return List.copyOf(byId.values());
    }

    public int answeringSiteCount() {
        return sites.size() - missingSites().size();
    }

    public List<NodeAttempt> attempts() {
        synchronized (attempts) {
            return List.copyOf(attempts);
        }
    }

    private void gather(Fragment fragment, List<Sort> order, BlockSink sink) {
        if (sites.size() == 1 && sites.get(0).tables().size() == 1) {
            fetchWithFailover(sites.get(0), sites.get(0).tables().get(0), fragment, cancellation, sink);
            return;
        }
        try (ConcurrentBlockStreams streams = new ConcurrentBlockStreams(services.threads(), cancellation)) {
            Map<BlockQueue, QuerySite> started = new LinkedHashMap<>();
            for (QuerySite site : sites) {
                for (QualifiedTableName table : site.tables()) {
                    started.put(
                            streams.start((fetchCancellation, queue) ->
                                    fetchWithFailover(site, table, fragment, fetchCancellation, queue)),
                            site);
                }
            }
            streams.awaitFirstBlocks();
            // A site that is missing for one table is left out for all of them.
            List<BlockQueue> answering = started.keySet().stream()
                    .filter(stream ->
                            !Objects.requireNonNull(started.get(stream)).isMissing())
                    .toList();
            if (order.isEmpty()) {
                ConcurrentBlockStreams.drainRoundRobin(answering, sink);
            } else {
                SortedBlockMerger.merge(List.copyOf(answering), order, Fragment.Select.ALL, sink);
            }
        }
    }

    /** Tries the site's members until one answers. */
    private void fetchWithFailover(
            QuerySite site,
            QualifiedTableName table,
            Fragment fragment,
            Cancellation fetchCancellation,
            BlockSink sink) {
        long limit = rowLimit(fragment);
        for (List<SiteNode> nodes = site.remainingNodes(); !nodes.isEmpty(); nodes = site.remainingNodes()) {
            SiteNode node = nodes.get(0);
            Duration timeout = nodes.size() > 1
                    ? Collections.min(List.of(PeerTimeoutTracker.FAILOVER_TIMEOUT, routing.timeout()))
                    : routing.timeout();
            AttemptSink attempt = new AttemptSink(sink, site, node, table, limit);
            try {
                attempt.recordAttempt(fetchFromNode(attempt, fragment, timeout, fetchCancellation), "");
            } catch (TarnException failure) {
                fetchCancellation.check();
                attempt.recordAttempt(ScanReport.NONE, failure.getMessage());
                handleNodeFailure(site, node, failure, attempt.rows > 0);
                continue;
            }
            return;
        }
        if (!routing.subset()) {
            throw site.missingError();
        }
    }

    /** Asks one node. If it cannot reach some of its replicas, relays their rows to it and asks again. */
    private ScanReport fetchFromNode(
            AttemptSink attempt, Fragment fragment, Duration timeout, Cancellation fetchCancellation) {
        QuerySite site = attempt.site;
        SiteNode node = attempt.node;
        Set<Integer> relayed = new HashSet<>();
        while (true) {
            FragmentTask task = new FragmentTask(
                    attempt.table.dbms(),
                    attempt.table.table(),
                    site.cluster(),
                    node.member(),
                    node.address(),
                    routing.committed(),
                    site.memberCoverage(relayed),
                    selectsAllLedgerColumns(fragment),
                    CompanionFolding.foldedColumns(Objects.requireNonNull(route).schema(), fragment),
                    fragment);
            FragmentTaskResult result = node.local()
                    ? services.localRunner().run(task, fetchCancellation, attempt)
                    : services.remoteRunner().run(task, routing.caller(), timeout, fetchCancellation, attempt);
            if (result.unreached().isEmpty()) {
                return result.report();
            }
            for (UnheardMember unreached : result.unreached()) {
                ClusterMember replica = unreached.member();
                if (!node.local()
                        && !site.isUnreachable(replica.id())
                        && services.relay()
                                .relayRows(
                                        replica, node.address(), attempt.table, routing.timeout(), fetchCancellation)) {
                    relayed.add(replica.id());
                } else {
                    site.markUnheard(unreached);
                }
            }
        }
    }

    /** Rethrows a failure that any other node would report too. */
    static void throwIfQueryIsAtFault(SiteNode node, TarnException failure, boolean named) {
        if (QUERY_FAULTS.contains(failure.code()) || (named && failure.code() == ErrorCode.DATABASE_NOT_CONNECTED)) {
            throw node.local()
                    ? failure
                    : new TarnException(failure.code(), node.name() + ": " + failure.getMessage(), failure);
        }
    }

    private void handleNodeFailure(QuerySite site, SiteNode node, TarnException failure, boolean sentRows) {
        if (failure.code() == ErrorCode.SCHEMA_CHANGED && replans < MAX_REPLANS) {
            schemaOutdated = true;
            throw new QueryRestartException(failure);
        }
        throwIfQueryIsAtFault(node, failure, site.cluster().isEmpty());
        if (site.isLocalOnly() && sites.size() == 1) {
            throw failure;
        }
        site.markFailed(node, failure);
        if (sentRows) {
            throw new QueryRestartException(new TarnException(
                    ErrorCode.UNREACHABLE,
                    "'" + site.name() + "' stopped answering part of the way through. " + failure.getMessage()
                            + " Run the query again.",
                    failure));
        }
    }

    /**
     * Counts and forwards one node's rows. If the downstream sink fails, the query is cancelled, so that the node is
     * not marked as failed.
     */
    private final class AttemptSink implements BlockSink {
        private final BlockSink sink;
        private final QuerySite site;
        private final SiteNode node;
        private final QualifiedTableName table;
        private final long limit;
        private final long startNanos = System.nanoTime();
        private long rows;

        AttemptSink(BlockSink sink, QuerySite site, SiteNode node, QualifiedTableName table, long limit) {
            this.limit = limit;
            this.sink = sink;
            this.site = site;
            this.node = node;
            this.table = table;
        }

        @Override
        public boolean accept(Block block) {
            rows += block.rows();
            try {
                // At the limit only the trailer is left. Reading it keeps the connection reusable.
                return block.rows() == 0 || sink.accept(block) || rows == limit;
            } catch (TarnException failure) {
                cancellation.cancel(failure);
                throw failure;
            }
        }

        void recordAttempt(ScanReport report, String error) {
            attempts.add(new NodeAttempt(
                    site.name(),
                    node.name(),
                    node.address(),
                    table,
                    rows,
                    System.nanoTime() - startNanos,
                    report,
                    error));
        }
    }
}
