package tarn.operator;

import java.io.IOException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tarn.api.command.Command;
import tarn.api.command.Help;
import tarn.api.command.Invocation;
import tarn.api.command.Reply;
import tarn.api.error.TarnException;
import tarn.api.load.Intake;
import tarn.api.load.Replication;
import tarn.api.node.ErrorLog;
import tarn.api.store.CommitRecords;
import tarn.api.store.Database;
import tarn.api.store.MissingRows;
import tarn.kit.Names;
import tarn.kit.Options;
import tarn.kit.Worker;

/** Watches each database for acknowledged rows that are missing, and has them restored. */
final class MissingRowsWatcher implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(MissingRowsWatcher.class);
    private static final Duration REST = Duration.ofMillis(250);

    /** Replicas come first: this node's copies are read once they have brought nothing for so long. */
    private static final long REPLICAS_TURN_NANOS = TimeUnit.SECONDS.toNanos(2);

    /** A node is ready after so long, even if some rows are still being restored. */
    private static final long START_PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(10);

    private final Services services;
    private final CommitRecords records;
    private final Intake intake;
    private final ErrorLog errors;
    private final Map<String, Progress> searches = new ConcurrentHashMap<>();
    private final Set<Database> visited = new HashSet<>();
    private final Worker worker = new Worker("restorer", this::step);
    private final long created = System.nanoTime();
    private volatile boolean started;

    /** How many rows were missing, and since when. */
    private record Progress(long rows, long since) {}

    MissingRowsWatcher(Services services, Intake intake, ErrorLog errors) {
        this.services = services;
        this.records = services.records();
        this.intake = intake;
        this.errors = errors;
    }

    void start() {
        worker.start();
    }

    boolean ready() {
        return started || System.nanoTime() - created > START_PATIENCE_NANOS;
    }

    List<String> problems() {
        return searches.entrySet().stream()
                .map(search -> "%d missing rows of database '%s' are being restored."
                        .formatted(search.getValue().rows(), search.getKey()))
                .toList();
    }

    Command command() {
        return new Command(
                Help.writes(
                        "accept missing rows",
                        "where dbms = [name]",
                        "Restores what it can of the rows that a database has lost, and gives up the rest.",
                        "accept missing rows where dbms = plant"),
                this::accept);
    }

    private synchronized Reply accept(Invocation call) throws IOException {
        String dbms = Names.database(Options.of(call, "dbms").require("dbms"));
        if (!records.missing(dbms).isEmpty()) {
            new RowSearch(dbms, services, intake, errors, true).run();
            services.avoidMissing(dbms);
        }
        List<String> lines = records.accept(dbms).stream()
                .map(rows -> "Gave up " + rows.describe(dbms) + ".")
                .toList();
        lines.forEach(LOG::warn);
        return new Reply.Text(lines.isEmpty() ? "No rows are missing." : String.join("\n", lines));
    }

    /** Files go first, so that a server that is away does not hold up the start. */
    private Duration step() throws InterruptedException {
        services.switchboard().awaitStart();
        List<Database> connected = services.databases().connected();
        visited.retainAll(connected);
        searches.keySet().retainAll(connected.stream().map(Database::name).toList());
        connected.stream().filter(MissingRowsWatcher::isFile).forEach(this::visit);
        started |= searches.isEmpty();
        connected.stream().filter(database -> !isFile(database)).forEach(this::visit);
        return REST;
    }

    private static boolean isFile(Database database) {
        return database.option("file").isPresent();
    }

    /** One database's trouble must not hold up the others. */
    private synchronized void visit(Database database) {
        String dbms = database.name();
        try {
            if (!isFile(database)) {
                // A server can be restored while the node runs, and its store finds that out when it is asked.
                services.databases().lastSequence(dbms);
            }
            boolean searching = records.searching(dbms);
            if (!visited.contains(database) || (searching && !searches.containsKey(dbms))) {
                records.repeatDrops(dbms);
                visited.add(database);
            }
            if (!searching || search(dbms)) {
                searches.remove(dbms);
            }
        } catch (TarnException failure) {
            LOG.debug("Cannot look for missing rows of {} just now", dbms, failure);
            if (!failure.code().passing()) {
                searches.remove(dbms);
            }
        }
    }

    /** Returns whether the search has ended. */
    private boolean search(String dbms) {
        long rows = records.missing(dbms).stream().mapToLong(MissingRows::rows).sum();
        Progress progress = searches.merge(
                dbms, new Progress(rows, System.nanoTime()), (before, now) -> before.rows() == rows ? before : now);
        boolean replicated = services.switchboard().provides(Replication.class)
                && services.topology()
                        .ownCluster()
                        .filter(cluster -> cluster.members().size() > 1)
                        .isPresent();
        if (replicated && System.nanoTime() - progress.since() < REPLICAS_TURN_NANOS) {
            return false;
        }
        try {
            new RowSearch(dbms, services, intake, errors, !replicated).run();
        } catch (IOException | RuntimeException thrown) {
            TarnException failure = TarnException.of("restore the missing rows of database '" + dbms + "'", thrown);
            if (failure.code().passing() || worker.closed()) {
                throw failure;
            }
            errors.add(failure.getMessage());
        }
        records.endSearch(dbms);
        return true;
    }

    @Override
    public void close() {
        worker.close();
    }
}
