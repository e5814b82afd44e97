package tarn.query.engine.fanout;

import java.time.Duration;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tarn.api.command.Cancellation;
import tarn.api.data.Block;
import tarn.api.data.BlockSink;
import tarn.api.data.Column;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.ledger.ClusterMember;
import tarn.api.ledger.UnheardMember;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.query.MaterializedView;
import tarn.api.query.ScanReport;
import tarn.api.query.Sort;
import tarn.columns.sort.SortedBlockMerger;
import tarn.query.engine.fanout.ConcurrentBlockStreams.BlockQueue;
import tarn.query.engine.fanout.QueryFanout.FanoutServices;
import tarn.query.engine.fanout.QuerySite.SiteNode;
import tarn.query.engine.frozen.ViewRead;
import tarn.query.engine.task.CompanionFolding;
import tarn.query.engine.task.FragmentTask;
import tarn.query.engine.task.FragmentTaskResult;
import tarn.query.engine.task.PeerTimeoutTracker;
import tarn.query.engine.task.QualifiedTableName;

/** Sends one fragment to the sites of a route, with failover, and merges their replies. */
final class FragmentFanout {
    /** Errors of the statement or its caller. Every member would report the same, so there is no failover. */
    private static final Set<ErrorCode> QUERY_FAULTS =
            Set.of(ErrorCode.SQL_FAILURE, ErrorCode.BAD_DATA, ErrorCode.OVER_MEMORY_BUDGET, ErrorCode.FORBIDDEN);

    private final QueryFanout query;
    private final FanoutServices services;
    private final RoutingOptions routing;
    private final QueryRoute route;
    private final Fragment fragment;
    private final @Nullable ViewRead view;
    private final Consumer<NodeAttempt> observer;

    FragmentFanout(
            QueryFanout query,
            QueryRoute route,
            Fragment fragment,
            @Nullable ViewRead view,
            Consumer<NodeAttempt> observer) {
        this.view = view;
        this.query = query;
        this.services = query.services();
        this.routing = query.routing();
        this.route = route;
        this.fragment = fragment;
        this.observer = observer;
    }

    void run(Cancellation cancellation, BlockSink sink) {
        List<QuerySite> sites = route.sites();
        List<Sort> order = fragment.shape() instanceof Fragment.Select select ? select.order() : List.of();
        if (sites.size() == 1 && sites.get(0).tables().size() == 1) {
            fetchWithFailover(sites.get(0), sites.get(0).tables().get(0), cancellation, sink);
            return;
        }
        try (ConcurrentBlockStreams streams = new ConcurrentBlockStreams(services.threads(), cancellation)) {
            Map<BlockQueue, QuerySite> started = new LinkedHashMap<>();
            for (QuerySite site : sites) {
                for (QualifiedTableName table : site.tables()) {
                    started.put(
                            streams.start((fetchCancellation, queue) ->
                                    fetchWithFailover(site, table, fetchCancellation, queue)),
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
            QuerySite site, QualifiedTableName table, Cancellation fetchCancellation, BlockSink sink) {
        for (List<SiteNode> nodes = site.remainingNodes(); !nodes.isEmpty(); nodes = site.remainingNodes()) {
            SiteNode node = nodes.get(0);
            Duration timeout = nodes.size() > 1
                    ? Collections.min(List.of(PeerTimeoutTracker.FAILOVER_TIMEOUT, routing.timeout()))
                    : routing.timeout();
            AttemptSink attempt = new AttemptSink(sink, site, node, table);
            try {
                attempt.recordAttempt(fetchFromNode(attempt, timeout, fetchCancellation), "");
            } catch (TarnException failure) {
                attempt.rethrowSinkFailure();
                fetchCancellation.check();
                attempt.recordAttempt(ScanReport.NONE, failure.getMessage());
                handleNodeFailure(site, node, failure, attempt.rows > 0);
                continue;
            }
            attempt.rethrowSinkFailure();
            return;
        }
        if (!routing.subset()) {
            throw site.missingError();
        }
    }

    /** Asks one node. If it cannot reach some of its replicas, relays their rows to it and asks again. */
    private ScanReport fetchFromNode(AttemptSink attempt, Duration timeout, Cancellation fetchCancellation) {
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
                    selectsAllLedgerColumns(),
                    route.plannedTimeColumn(),
                    route.historyOf(attempt.table),
                    CompanionFolding.foldedColumns(route.schema(), fragment),
                    fragment,
                    view);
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
                        && tablesToRelay(attempt.table).stream()
                                .allMatch(table -> services.relay()
                                        .relayRows(
                                                replica,
                                                node.address(),
                                                table,
                                                routing.timeout(),
                                                fetchCancellation))) {
                    relayed.add(replica.id());
                } else {
                    site.markUnheard(unreached);
                }
            }
        }
    }

    /** A relay brings the replica's drops too, so a view's frozen buckets must follow. */
    private List<QualifiedTableName> tablesToRelay(QualifiedTableName table) {
        return view == null
                ? List.of(table)
                : List.of(table, new QualifiedTableName(table.dbms(), MaterializedView.stateTable(view.id())));
    }

    /** Rethrows a failure that any other node would report too. */
    static void throwIfQueryIsAtFault(SiteNode node, TarnException failure, boolean named) {
        if (QUERY_FAULTS.contains(failure.code()) || (named && failure.code() == ErrorCode.DATABASE_NOT_CONNECTED)) {
            throw node.local()
                    ? failure
                    : new TarnException(failure.code(), node.name() + ": " + failure.getMessage(), failure);
        }
    }

    /** Whether the fragment may be a {@code select *} that misses columns which the ledger does not list yet. */
    private boolean selectsAllLedgerColumns() {
        if (!(fragment.shape() instanceof Fragment.Select select) || !query.isSchemaFromLedger()) {
            return false;
        }
        List<Column> listed = route.schema().columns();
        if (select.outputs().size() < listed.size() - Column.SYSTEM.size()) {
            return false;
        }
        Set<Expr> selected = Set.copyOf(select.outputs());
        return listed.stream()
                .allMatch(column -> Column.SYSTEM.contains(column) || selected.contains(Expr.column(column)));
    }

    private void handleNodeFailure(QuerySite site, SiteNode node, TarnException failure, boolean sentRows) {
        if (failure.code() == ErrorCode.SCHEMA_CHANGED && query.requestReplan()) {
            throw new QueryRestartException(failure);
        }
        throwIfQueryIsAtFault(node, failure, site.cluster().isEmpty());
        if (site.isLocalOnly() && route.sites().size() == 1) {
            throw failure;
        }
        if (query.recordFailure(site, node, failure) || sentRows) {
            throw new QueryRestartException(new TarnException(
                    ErrorCode.UNREACHABLE,
                    "'" + site.name() + "' stopped answering part of the way through. " + failure.getMessage()
                            + " Run the query again.",
                    failure));
        }
    }

    /** Counts and forwards one node's rows. A failure of the later steps is kept apart, since it is not the node's. */
    private final class AttemptSink implements BlockSink {
        private final BlockSink sink;
        private final QuerySite site;
        private final SiteNode node;
        private final QualifiedTableName table;
        private final long startNanos = System.nanoTime();
        private long rows;
        private long sinkNanos;
        private @Nullable RuntimeException sinkFailure;

        AttemptSink(BlockSink sink, QuerySite site, SiteNode node, QualifiedTableName table) {
            this.sink = sink;
            this.site = site;
            this.node = node;
            this.table = table;
        }

        @Override
        public boolean accept(Block block) {
            if (block.rows() == 0) {
                return true;
            }
            if (rows == 0) {
                query.recordRowsFrom(site);
            }
            rows += block.rows();
            long start = System.nanoTime();
            try {
                // At the limit only the trailer is left. Reading it keeps the connection reusable.
                return sink.accept(block) || rows == QueryFanout.rowLimit(fragment);
            } catch (RuntimeException failure) {
                sinkFailure = failure;
                return false;
            } finally {
                sinkNanos += System.nanoTime() - start;
            }
        }

        void rethrowSinkFailure() {
            if (sinkFailure != null) {
                throw sinkFailure;
            }
        }

        void recordAttempt(ScanReport report, String error) {
            long nanos = System.nanoTime() - startNanos - sinkNanos;
            observer.accept(
                    new NodeAttempt(site.name(), node.name(), node.address(), table, rows, nanos, report, error));
        }
    }
}
