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
import tarn.api.ledger.Member;
import tarn.api.ledger.UnheardMember;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.query.ScanReport;
import tarn.api.query.Sort;
import tarn.columns.compute.SortedMerge;

/** One query's calls to its sites. A node that fails is not asked again by this query. */
public final class Fanout {
    /** A table's types can widen only so often. */
    private static final int MOST_REPLANS = 3;

    /** Faults of the statement or its caller, which every member would report alike. */
    private static final Set<ErrorCode> NOT_THE_NODES =
            Set.of(ErrorCode.SQL_FAILURE, ErrorCode.BAD_DATA, ErrorCode.OVER_MEMORY_BUDGET, ErrorCode.FORBIDDEN);

    private final Means means;
    private final Routing routing;
    private final Cancellation cancellation;
    private final List<Answer> answers = Collections.synchronizedList(new ArrayList<>());
    private @Nullable Sources sources;
    private List<Site> sites = List.of();
    private volatile boolean columnsOutdated;
    private int replans;

    /** What every query's fan-out works with. */
    public record Means(Router router, LocalTasks local, PeerTasks peers, RowRelay relay, Executor threads) {}

    public Fanout(Means means, Routing routing, Cancellation cancellation) {
        this.means = means;
        this.routing = routing;
        this.cancellation = cancellation;
    }

    /** Finds the sites that hold the tables, and returns the columns of them all. */
    public Schema locate(List<TableName> tables) {
        // A query that begins again keeps its sites, which remember who has failed.
        if (sources == null || columnsOutdated) {
            replans = columnsOutdated ? replans + 1 : replans;
            sources = means.router().route(tables, routing, columnsOutdated, cancellation);
            sites = sources.sites();
            columnsOutdated = false;
        }
        return sources.schema();
    }

    /**
     * Has the next {@link #locate} ask the sites for their columns, which the ledger may not show yet. Returns false if
     * they have been asked, or the columns were not the ledger's.
     */
    public boolean doubtColumns() {
        if (columnsOutdated || !columnsFromLedger()) {
            return false;
        }
        columnsOutdated = true;
        return true;
    }

    private boolean columnsFromLedger() {
        return sources != null && replans == 0 && routing.destination().equalsIgnoreCase("network");
    }

    /** Whether a fragment may stand for {@code select *}, and the ledger's list of columns be too short for it. */
    private boolean selectsAllListed(Fragment fragment) {
        if (!columnsFromLedger() || !(fragment.shape() instanceof Fragment.Select select)) {
            return false;
        }
        List<Column> listed = Objects.requireNonNull(sources).schema().columns();
        return select.outputs().size() >= listed.size()
                && Set.copyOf(select.outputs())
                        .containsAll(listed.stream().map(Expr::column).toList());
    }

    /**
     * Runs a fragment for every site and table at once, and pushes the results on this thread, keeping a sorted selection
     * in order. {@link #missing()} and {@link #unheard()} are settled before the first block.
     *
     * @throws BrokenOff if the blocks pushed so far are to be forgotten
     */
    public void run(Fragment fragment, BlockSink sink) {
        gather(fragment, fragment.shape() instanceof Fragment.Select select ? select.order() : List.of(), sink);
    }

    /** The names of the sites that are left out. */
    public List<String> missing() {
        List<String> names = new ArrayList<>();
        for (Site site : sites) {
            if (site.missing()) {
                names.add(site.name());
            }
        }
        return names;
    }

    /** The members that no one could reach. Their replicas answered, or their clusters were not known to hold the tables. */
    public List<UnheardMember> unheard() {
        Map<Integer, UnheardMember> byId = new LinkedHashMap<>();
        if (sources != null) {
            sources.unheard().forEach(unheard -> byId.put(unheard.member().id(), unheard));
        }
        for (Site site : sites) {
            if (!site.missing()) {
                site.unheard().forEach(unheard -> byId.put(unheard.member().id(), unheard));
            }
        }
        return List.copyOf(byId.values());
    }

    public int answeringSites() {
        return sites.size() - missing().size();
    }

    public List<Answer> answers() {
        synchronized (answers) {
            return List.copyOf(answers);
        }
    }

    private void gather(Fragment fragment, List<Sort> order, BlockSink sink) {
        if (sites.size() == 1 && sites.get(0).tables().size() == 1) {
            fetch(sites.get(0), sites.get(0).tables().get(0), fragment, cancellation, sink);
            return;
        }
        try (Feeds feeds = new Feeds(means.threads(), cancellation)) {
            Map<Feeds.Feed, Site> started = new LinkedHashMap<>();
            for (Site site : sites) {
                for (TableName table : site.tables()) {
                    started.put(feeds.start((stop, into) -> fetch(site, table, fragment, stop, into)), site);
                }
            }
            feeds.awaitFirstBlocks();
            // A site that is missing for one table is left out for all of them.
            List<Feeds.Feed> whole = started.keySet().stream()
                    .filter(feed -> !Objects.requireNonNull(started.get(feed)).missing())
                    .toList();
            if (order.isEmpty()) {
                Feeds.inTurn(whole, sink);
            } else {
                SortedMerge.merge(List.copyOf(whole), order, Fragment.Select.ALL, sink);
            }
        }
    }

    /** Tries the site's members until one answers. */
    private void fetch(Site site, TableName table, Fragment fragment, Cancellation stop, BlockSink sink) {
        long limit = fragment.shape() instanceof Fragment.Select select ? select.limit() : Fragment.Select.ALL;
        for (List<Site.Node> nodes = site.remaining(); !nodes.isEmpty(); nodes = site.remaining()) {
            Site.Node node = nodes.get(0);
            Duration patience = nodes.size() > 1
                    ? Collections.min(List.of(SilentNodes.PATIENCE, routing.timeout()))
                    : routing.timeout();
            Tally tally = new Tally(sink, site, node, table, limit);
            try {
                tally.record(ask(tally, fragment, patience, stop), "");
            } catch (TarnException failure) {
                stop.check();
                tally.record(ScanReport.NONE, failure.getMessage());
                blame(site, node, failure, tally.rows > 0);
                continue;
            }
            return;
        }
        if (!routing.subset()) {
            throw site.whyMissing();
        }
    }

    /** Asks one node. If it cannot reach some of its replicas, their rows are carried to it and it is asked again. */
    private ScanReport ask(Tally tally, Fragment fragment, Duration patience, Cancellation stop) {
        Site site = tally.site;
        Site.Node node = tally.node;
        Set<Integer> relayed = new HashSet<>();
        while (true) {
            Task task = new Task(
                    tally.table.dbms(),
                    tally.table.table(),
                    site.cluster(),
                    node.member(),
                    node.address(),
                    routing.committed(),
                    site.members(relayed),
                    selectsAllListed(fragment),
                    fragment);
            TaskResult result = node.local()
                    ? means.local().run(task, stop, tally)
                    : means.peers().ask(task, routing.caller(), patience, stop, tally);
            if (result.unreached().isEmpty()) {
                return result.report();
            }
            for (UnheardMember unreached : result.unreached()) {
                Member replica = unreached.member();
                if (!node.local()
                        && !site.unreachable(replica.id())
                        && means.relay().carry(replica, node.address(), tally.table, routing.timeout(), stop)) {
                    relayed.add(replica.id());
                } else {
                    site.goWithout(unreached);
                }
            }
        }
    }

    /** Throws a failure that no other node would do better on. */
    static void throwIfQueryIsAtFault(Site.Node node, TarnException failure, boolean named) {
        if (NOT_THE_NODES.contains(failure.code()) || (named && failure.code() == ErrorCode.DATABASE_NOT_CONNECTED)) {
            throw node.local()
                    ? failure
                    : new TarnException(failure.code(), node.name() + ": " + failure.getMessage(), failure);
        }
    }

    private void blame(Site site, Site.Node node, TarnException failure, boolean midway) {
        if (failure.code() == ErrorCode.SCHEMA_CHANGED && replans < MOST_REPLANS) {
            columnsOutdated = true;
            throw new BrokenOff(failure);
        }
        throwIfQueryIsAtFault(node, failure, site.cluster().isEmpty());
        if (site.isThisNode() && sites.size() == 1) {
            throw failure;
        }
        site.fail(node, failure);
        if (midway) {
            throw new BrokenOff(new TarnException(
                    ErrorCode.UNREACHABLE,
                    "'" + site.name() + "' stopped answering part of the way through. " + failure.getMessage()
                            + " Run the query again.",
                    failure));
        }
    }

    /** Counts one node's rows. A failure of the sink cancels the query, so that the node is not blamed for it. */
    private final class Tally implements BlockSink {
        private final BlockSink sink;
        private final Site site;
        private final Site.Node node;
        private final TableName table;
        private final long limit;
        private final long start = System.nanoTime();
        private long rows;

        Tally(BlockSink sink, Site site, Site.Node node, TableName table, long limit) {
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
                // At its limit the node has only its report left to send, and reading that keeps the connection.
                return block.rows() == 0 || sink.accept(block) || rows == limit;
            } catch (TarnException failure) {
                cancellation.cancel(failure);
                throw failure;
            }
        }

        void record(ScanReport report, String error) {
            answers.add(new Answer(
                    site.name(), node.name(), node.address(), table, rows, System.nanoTime() - start, report, error));
        }
    }
}
