package tarn.query.engine.fanout;

import java.net.ConnectException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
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
import tarn.api.data.Schema;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.query.Fragment;
import tarn.api.query.ScanReport;
import tarn.api.query.Sort;
import tarn.columns.compute.SortedMerge;

/** One query's calls to its sites. A node that fails is not asked again by this query. */
public final class Fanout {
    /** How long a member may stay silent while another could answer in its place. */
    private static final Duration FAILOVER_AFTER = Duration.ofMillis(1_200);

    /** Faults of the statement or its caller, which every member would report alike. */
    private static final Set<ErrorCode> NOT_THE_NODES =
            Set.of(ErrorCode.SQL_FAILURE, ErrorCode.BAD_DATA, ErrorCode.OVER_MEMORY_BUDGET, ErrorCode.FORBIDDEN);

    private final Means means;
    private final Routing routing;
    private final Cancellation cancellation;
    private final List<Answer> answers = Collections.synchronizedList(new ArrayList<>());
    private Router.@Nullable Sources sources;
    private List<Site> sites = List.of();

    /** What every query's fan-out works with. */
    public record Means(Router router, LocalTasks local, PeerTasks peers, Executor threads) {}

    public Fanout(Means means, Routing routing, Cancellation cancellation) {
        this.means = means;
        this.routing = routing;
        this.cancellation = cancellation;
    }

    /** Finds the sites that hold the tables, and returns the columns of them all. */
    public Schema locate(List<TableName> tables) {
        // A query that begins again keeps its sites, which remember who has failed.
        Router.Sources found = sources == null ? means.router().route(tables, routing) : sources;
        sources = found;
        sites = found.sites();
        return found.schema().orElseGet(() -> askForColumns(tables));
    }

    private Schema askForColumns(List<TableName> tables) {
        List<Schema> schemas = new ArrayList<>();
        gather(null, List.of(), block -> schemas.add(block.schema()));
        for (TableName table : tables) {
            if (answers().stream().noneMatch(answer -> answer.table().equals(table) && answer.rows() > 0)) {
                throw sites.stream()
                        .filter(Site::missing)
                        .findFirst()
                        .map(Site::whyMissing)
                        .orElseGet(() -> new TarnException(
                                ErrorCode.UNKNOWN_TABLE,
                                "No node of '" + routing.destination() + "' has a table '" + table
                                        + "'. 'get data nodes' shows where it is."));
            }
        }
        answers.clear();
        return schemas.stream().reduce(Schema.EMPTY, Schema::merge);
    }

    /**
     * Runs a fragment for every site and table at once, and pushes the results on this thread, keeping a sorted selection
     * in order. {@link #missing()} is settled before the first block.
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

    public int answeringSites() {
        return sites.size() - missing().size();
    }

    public List<Answer> answers() {
        synchronized (answers) {
            return List.copyOf(answers);
        }
    }

    private void gather(@Nullable Fragment fragment, List<Sort> order, BlockSink sink) {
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
    private void fetch(Site site, TableName table, @Nullable Fragment fragment, Cancellation stop, BlockSink sink) {
        long limit = fragment != null && fragment.shape() instanceof Fragment.Select select
                ? select.limit()
                : Fragment.Select.ALL;
        for (List<Site.Node> nodes = site.remaining(); !nodes.isEmpty(); nodes = site.remaining()) {
            Site.Node node = nodes.get(0);
            Task task = new Task(
                    table.dbms(),
                    table.table(),
                    site.cluster(),
                    node.member(),
                    node.address(),
                    routing.committed(),
                    fragment);
            Duration patience =
                    nodes.size() > 1 ? Collections.min(List.of(FAILOVER_AFTER, routing.timeout())) : routing.timeout();
            Tally tally = new Tally(sink, site, node, table, limit);
            try {
                tally.record(
                        node.local()
                                ? means.local().run(task, stop, tally)
                                : means.peers().ask(task, routing.caller(), patience, stop, tally),
                        "");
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

    private void blame(Site site, Site.Node node, TarnException failure, boolean midway) {
        boolean noSuchDatabase = site.cluster().isEmpty() && failure.code() == ErrorCode.DATABASE_NOT_CONNECTED;
        if (NOT_THE_NODES.contains(failure.code()) || noSuchDatabase || (site.isThisNode() && sites.size() == 1)) {
            throw node.local()
                    ? failure
                    : new TarnException(failure.code(), node.name() + ": " + failure.getMessage(), failure);
        }
        if (failure.code() == ErrorCode.UNREACHABLE && !(failure.getCause() instanceof ConnectException)) {
            means.router().noteSilent(node.address());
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
