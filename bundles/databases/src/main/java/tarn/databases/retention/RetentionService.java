package tarn.databases.retention;

import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tarn.api.command.Command;
import tarn.api.command.Commands;
import tarn.api.error.TarnException;
import tarn.api.ledger.NetworkTopology;
import tarn.api.node.ErrorLog;
import tarn.api.node.Settings;
import tarn.api.replication.Replication;
import tarn.api.store.Database;
import tarn.api.store.DatabaseCatalog;
import tarn.api.store.Receipt;
import tarn.api.wiring.Switchboard;
import tarn.columns.time.Timestamps;
import tarn.databases.DatabaseRouter;
import tarn.kit.Worker;

/** Applies the tables' retention rules in the background, and answers {@code get retention}. */
@Component(immediate = true, service = Commands.class)
public final class RetentionService implements Commands {
    private static final Logger LOG = LoggerFactory.getLogger(RetentionService.class);
    private static final Duration ROUND_INTERVAL = Duration.ofSeconds(1);

    /** A crash sets the rules' times back by up to this much. They then catch up. */
    private static final Duration SAVE_INTERVAL = Duration.ofMinutes(10);

    private static final Duration BRIEF_SAVE_INTERVAL = Duration.ofSeconds(5);

    private final DatabaseCatalog databases;
    private final RowExpiry expiry;
    private final NetworkTopology topology;
    private final ErrorLog errors;
    private final RetentionClock clock;
    private final ClusterTurn turn;
    private final Map<String, TableRetention> tables = new ConcurrentHashMap<>();
    private final Worker worker;

    @Activate
    public RetentionService(
            @Reference DatabaseRouter router,
            @Reference Switchboard switchboard,
            @Reference Settings settings,
            @Reference NetworkTopology topology,
            @Reference Replication replication,
            @Reference ErrorLog errors) {
        this.databases = router;
        this.expiry = router.expiry();
        this.topology = topology;
        this.errors = errors;
        clock = new RetentionClock(settings, Timestamps::now, System::nanoTime);
        turn = new ClusterTurn(switchboard, replication, topology);
        worker = new Worker("retention", () -> {
            switchboard.awaitStart();
            if (!switchboard.stopping()) {
                applyRules();
            }
            return ROUND_INTERVAL;
        });
        worker.start();
    }

    @Deactivate
    public void close() {
        worker.close();
        clock.tick();
        saveClock(Duration.ZERO);
    }

    @Override
    public List<Command> commands() {
        return List.of(new RetentionReport(databases, expiry.connections(), clock, tables).command());
    }

    private void applyRules() {
        clock.tick();
        databases.connected().forEach(database -> readRules(database.name()));
        Set<String> connected =
                databases.connected().stream().map(Database::name).collect(Collectors.toSet());
        tables.values().removeIf(table -> !connected.contains(table.rule().dbms()));
        saveClock(tables.values().stream().anyMatch(TableRetention::isBrief) ? BRIEF_SAVE_INTERVAL : SAVE_INTERVAL);
        for (TableRetention table : tables.values()) {
            if (!worker.closed()) {
                table.apply(clock.now(table.rule().key()), errors);
            }
        }
    }

    private void readRules(String dbms) {
        Set<String> keys = new HashSet<>();
        try {
            for (String table : List.copyOf(databases.tables(dbms))) {
                databases
                        .schema(dbms, table)
                        .flatMap(schema -> RetentionRule.of(dbms, table, schema))
                        .ifPresent(rule -> {
                            follow(rule);
                            keys.add(rule.key());
                        });
            }
        } catch (TarnException unusable) {
            // The health check reports the database, and the next round tries again.
            return;
        }
        Predicate<String> gone = key -> key.startsWith(dbms + ".") && !keys.contains(key);
        tables.keySet().removeIf(gone);
        clock.forget(gone);
    }

    private void follow(RetentionRule rule) {
        TableRetention current = tables.get(rule.key());
        if (current == null || !current.rule().equals(rule)) {
            boolean known = clock.knows(rule.key(), rule.stamp());
            if (!known) {
                clock.start(rule.key(), rule.stamp(), latestTimeInCluster(rule));
            }
            tables.put(rule.key(), new TableRetention(rule, known, databases, expiry, turn));
        }
    }

    /**
     * A member that learns of a rule from a replica may have a wrong clock. So its rule starts no later than the newest
     * change or replica's batch, which is at least as new as the rule itself.
     */
    private long latestTimeInCluster(RetentionRule rule) {
        List<Integer> own = topology.origins();
        Map<Integer, Long> marks = databases.lastRowIds(rule.dbms(), rule.table());
        if (marks.keySet().stream().allMatch(member -> own.contains(Math.abs(member)))
                || topology.ownCluster()
                        .filter(cluster -> cluster.members().size() > 1)
                        .isEmpty()) {
            return Long.MAX_VALUE;
        }
        return marks.entrySet().stream()
                .filter(mark -> !own.contains(mark.getKey()))
                .flatMap(mark ->
                        databases
                                .receiptsAfter(rule.dbms(), rule.table(), mark.getKey(), mark.getValue() - 1, 1)
                                .stream())
                .mapToLong(Receipt::fileTimeMicros)
                .max()
                .orElse(Long.MAX_VALUE);
    }

    private void saveClock(Duration age) {
        try {
            clock.saveIfOlder(age);
        } catch (TarnException failure) {
            // Retention must go on when the disk is full.
            LOG.debug("Cannot save the retention clock", failure);
        }
    }
}
