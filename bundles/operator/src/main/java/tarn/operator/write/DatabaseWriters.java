package tarn.operator.write;

import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tarn.api.error.TarnException;
import tarn.api.ledger.Cluster;
import tarn.api.store.Database;
import tarn.api.store.DatabaseCatalog;
import tarn.api.store.Receipt;
import tarn.kit.Worker;

/** Holds the writer of each database, and runs the streamer: the thread that seals their buffers on time. */
public final class DatabaseWriters implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(DatabaseWriters.class);
    private static final Duration POLL_INTERVAL = Duration.ofMillis(200);

    private final LoaderServices context;
    private final DatabaseCatalog databases;
    private final Map<String, DatabaseWriter> byDatabase = new ConcurrentHashMap<>();
    private final Map<String, List<Object>> resumed = new ConcurrentHashMap<>();
    private final Worker streamer = new Worker("streamer", this::runOnce);
    private volatile boolean started;

    public DatabaseWriters(LoaderServices context) {
        this.context = context;
        this.databases = context.databases();
    }

    public void start() {
        streamer.start();
    }

    /** Whether the batches that were held at the last stop are hidden again. */
    public boolean isReady() {
        return started || !context.thresholds().anyDefersWrites();
    }

    public DatabaseWriter writerFor(String dbms) {
        return byDatabase.computeIfAbsent(dbms, name -> new DatabaseWriter(name, context));
    }

    public Collection<DatabaseWriter> all() {
        return byDatabase.values();
    }

    public Optional<Receipt> openReceipt(String dbms, String table) {
        return Optional.ofNullable(byDatabase.get(dbms))
                .flatMap(writer -> writer.buffers().openReceipt(table));
    }

    /** The time until a table's buffer reaches its time threshold; empty if it has no buffer. */
    public Optional<Long> microsLeft(String dbms, String table) {
        return Optional.ofNullable(byDatabase.get(dbms))
                .flatMap(writer -> writer.buffers().microsLeft(table));
    }

    public void sealDue(DatabaseWriter writer) {
        if (writer.buffers().anyDue()) {
            writer.betweenCommits(StreamingBuffers::sealDue);
        }
    }

    private Duration runOnce() throws InterruptedException {
        context.switchboard().awaitStart();
        List<Database> connected = databases.connected();
        resumed.keySet().retainAll(connected.stream().map(Database::name).toList());
        for (Database database : connected) {
            runIgnoringFailure(() -> resume(database));
        }
        if (!started) {
            started = true;
            context.archiver().start();
        }
        all().forEach(writer -> runIgnoringFailure(() -> sealDue(writer)));
        return POLL_INTERVAL;
    }

    /**
     * Runs once for a database, and again when its connection, the cluster or the origin id changes. It hides held
     * batches again, and publishes tables that the ledger lacks, as after a crash.
     */
    private void resume(Database database) {
        String dbms = database.name();
        int member = context.topology().origin();
        List<Object> identity =
                List.of(database, member, context.topology().ownCluster().map(Cluster::id));
        if (identity.equals(resumed.get(dbms)) || !context.runState().options().running()) {
            return;
        }
        for (String table : databases.tables(dbms)) {
            Map<Integer, Long> highWaterMarks = databases.lastRowIds(dbms, table);
            if (!context.thresholds().of(dbms, table).immediate()) {
                writerFor(dbms)
                        .betweenCommits(buffers ->
                                buffers.recoverHeldBatch(table, member, highWaterMarks.getOrDefault(member, 0L)));
            }
            if (!highWaterMarks.isEmpty()) {
                databases
                        .schema(dbms, table)
                        .ifPresent(schema -> context.topology().publishTable(dbms, table, schema));
            }
        }
        resumed.put(dbms, identity);
    }

    /** An unreachable database must not block the others. Its own callers get the error, and the next round retries. */
    private static void runIgnoringFailure(Runnable work) {
        try {
            work.run();
        } catch (TarnException failure) {
            LOG.debug("The streamer will try again", failure);
        }
    }

    @Override
    public void close() {
        streamer.close();
        all().forEach(writer -> runIgnoringFailure(() -> writer.betweenCommits(StreamingBuffers::close)));
    }
}
