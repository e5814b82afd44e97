package tarn.operator.restore;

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
import tarn.api.load.RowIntake;
import tarn.api.node.ErrorLog;
import tarn.api.recovery.CommitRecords;
import tarn.api.recovery.MissingRows;
import tarn.api.recovery.RestoreStage;
import tarn.api.replication.Replication;
import tarn.api.store.Database;
import tarn.kit.Options;
import tarn.kit.Worker;
import tarn.kit.schema.IdentifierRules;
import tarn.operator.write.LoaderServices;

/** Watches each database for acknowledged rows that are missing, and has them restored. */
public final class MissingRowsWatcher implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(MissingRowsWatcher.class);
    private static final Duration POLL_INTERVAL = Duration.ofMillis(250);

    /** Replicas are the preferred source. Local copies are read once replication has restored nothing for this long. */
    private static final long REPLICA_GRACE_NANOS = TimeUnit.SECONDS.toNanos(2);

    /** The node reports ready after this long, even if rows are still being restored. */
    private static final long START_TIMEOUT_NANOS = TimeUnit.SECONDS.toNanos(10);

    private static final String LOST_CHANGES_ADVICE = " Rows whose new values were lost have been deleted."
            + " A change of which no record is left has been undone: check the table, and run it again.";

    private final LoaderServices context;
    private final CommitRecords records;
    private final RowIntake intake;
    private final ErrorLog errors;
    private final Map<String, RestoreProgress> searches = new ConcurrentHashMap<>();
    private final Set<Database> visited = new HashSet<>();
    private final Worker worker = new Worker("restorer", this::runOnce);
    private final long createdNanos = System.nanoTime();
    private volatile boolean started;

    /** How many rows are missing, and when that count last changed. */
    private record RestoreProgress(long missingRows, long sinceNanos) {}

    public MissingRowsWatcher(LoaderServices context, RowIntake intake, ErrorLog errors) {
        this.context = context;
        this.records = context.records();
        this.intake = intake;
        this.errors = errors;
    }

    public void start() {
        worker.start();
    }

    public boolean isReady() {
        return started || System.nanoTime() - createdNanos > START_TIMEOUT_NANOS;
    }

    public List<String> problems() {
        return searches.entrySet().stream()
                .map(search -> "%d missing rows of database '%s' are being restored."
                        .formatted(search.getValue().missingRows(), search.getKey()))
                .toList();
    }

    public Command command() {
        return new Command(
                Help.writes(
                        "accept missing rows",
                        "where dbms = [name]",
                        "Restores what it can of the rows that a database has lost, and gives up the rest.",
                        "accept missing rows where dbms = plant"),
                this::acceptMissingRows);
    }

    private synchronized Reply acceptMissingRows(Invocation call) throws IOException {
        String dbms = IdentifierRules.database(Options.of(call, "dbms").require("dbms"));
        if (!records.missing(dbms).isEmpty()) {
            new MissingRowsRestorer(dbms, context, intake, errors, RestoreStage.GIVEN_UP).run();
            context.renewOriginIfRowsMissing(dbms);
        }
        List<String> lines = records.acceptLoss(dbms).stream()
                .map(rows -> "Gave up " + rows.describe(dbms) + "." + (rows.areChanges() ? LOST_CHANGES_ADVICE : ""))
                .toList();
        lines.forEach(LOG::warn);
        return new Reply.Text(lines.isEmpty() ? "No rows are missing." : String.join("\n", lines));
    }

    /** File databases are checked first, so that an unreachable database server does not delay the start. */
    private Duration runOnce() throws InterruptedException {
        context.switchboard().awaitStart();
        List<Database> connected = context.databases().connected();
        visited.retainAll(connected);
        searches.keySet().retainAll(connected.stream().map(Database::name).toList());
        connected.stream().filter(MissingRowsWatcher::isFile).forEach(this::checkDatabase);
        started |= searches.isEmpty();
        connected.stream().filter(database -> !isFile(database)).forEach(this::checkDatabase);
        return POLL_INTERVAL;
    }

    private static boolean isFile(Database database) {
        return database.option("file").isPresent();
    }

    /** A failure is only logged, so that it does not block the other databases. */
    private synchronized void checkDatabase(Database database) {
        String dbms = database.name();
        try {
            if (!isFile(database)) {
                // A server may be restored from a backup while the node runs. This call makes its store notice.
                context.databases().lastSequence(dbms);
            }
            boolean searching = records.searching(dbms);
            if (!visited.contains(database) || (searching && !searches.containsKey(dbms))) {
                records.reapplyDrops(dbms);
                visited.add(database);
            }
            if (!searching || tryRestore(dbms)) {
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
    private boolean tryRestore(String dbms) {
        long rows = records.missing(dbms).stream().mapToLong(MissingRows::rows).sum();
        RestoreProgress progress = searches.merge(
                dbms,
                new RestoreProgress(rows, System.nanoTime()),
                (before, now) -> before.missingRows() == rows ? before : now);
        boolean replicated = context.switchboard().provides(Replication.class)
                && context.topology()
                        .ownCluster()
                        .filter(cluster -> cluster.members().size() > 1)
                        .isPresent();
        if (replicated && System.nanoTime() - progress.sinceNanos() < REPLICA_GRACE_NANOS) {
            return false;
        }
        try {
            new MissingRowsRestorer(
                            dbms,
                            context,
                            intake,
                            errors,
                            replicated ? RestoreStage.AWAITING_REPLICAS : RestoreStage.ENDED)
                    .run();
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
