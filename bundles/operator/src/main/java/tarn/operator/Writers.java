package tarn.operator;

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
import tarn.api.store.Databases;
import tarn.api.store.Receipt;
import tarn.kit.Worker;

/** The writer of each database, and the streamer: the thread that seals their buffers on time. */
final class Writers implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Writers.class);
    private static final Duration TICK = Duration.ofMillis(200);

    private final Services services;
    private final Databases databases;
    private final Map<String, DatabaseWriter> byDatabase = new ConcurrentHashMap<>();
    private final Map<String, List<Object>> resumed = new ConcurrentHashMap<>();
    private final Worker streamer = new Worker("streamer", this::tick);
    private volatile boolean started;

    Writers(Services services) {
        this.services = services;
        this.databases = services.databases();
    }

    void start() {
        streamer.start();
    }

    /** Whether the batches that an earlier run held back are hidden again. */
    boolean ready() {
        return started || !services.thresholds().anyHolds();
    }

    DatabaseWriter of(String dbms) {
        return byDatabase.computeIfAbsent(dbms, name -> new DatabaseWriter(name, services));
    }

    Collection<DatabaseWriter> all() {
        return byDatabase.values();
    }

    Optional<Receipt> buffer(String dbms, String table) {
        return Optional.ofNullable(byDatabase.get(dbms))
                .flatMap(writer -> writer.buffers().peek(table));
    }

    /** How long it is until time seals a table's buffer, if it has one. */
    Optional<Long> microsLeft(String dbms, String table) {
        return Optional.ofNullable(byDatabase.get(dbms))
                .flatMap(writer -> writer.buffers().microsLeft(table));
    }

    void sealDue(DatabaseWriter writer) {
        if (writer.buffers().anyDue()) {
            writer.betweenCommits(Buffers::sealDue);
        }
    }

    private Duration tick() throws InterruptedException {
        services.switchboard().awaitStart();
        List<Database> connected = databases.connected();
        resumed.keySet().retainAll(connected.stream().map(Database::name).toList());
        for (Database database : connected) {
            attempt(() -> resume(database));
        }
        if (!started) {
            started = true;
            services.archive().start();
        }
        all().forEach(writer -> attempt(() -> sealDue(writer)));
        return TICK;
    }

    /**
     * Takes up a database that is new to this run, this cluster or this member: its held batches are hidden again, and
     * tables that the ledger lacks, as after a crash, are published.
     */
    private void resume(Database database) {
        String dbms = database.name();
        int member = services.topology().origin();
        List<Object> setting =
                List.of(database, member, services.topology().ownCluster().map(Cluster::id));
        if (setting.equals(resumed.get(dbms)) || !services.run().options().running()) {
            return;
        }
        for (String table : databases.tables(dbms)) {
            Map<Integer, Long> holdings = databases.lastRowIds(dbms, table);
            if (!services.thresholds().of(dbms, table).immediate()) {
                of(dbms).betweenCommits(buffers -> buffers.recover(table, member, holdings.getOrDefault(member, 0L)));
            }
            if (!holdings.isEmpty()) {
                databases
                        .schema(dbms, table)
                        .ifPresent(schema -> services.topology().publish(dbms, table, schema));
            }
        }
        resumed.put(dbms, setting);
    }

    /** A database that is away must not hold up the others. Its callers are told why, and the next tick tries again. */
    private static void attempt(Runnable work) {
        try {
            work.run();
        } catch (TarnException failure) {
            LOG.debug("The streamer will try again", failure);
        }
    }

    @Override
    public void close() {
        streamer.close();
        all().forEach(writer -> attempt(() -> writer.betweenCommits(Buffers::close)));
    }
}
