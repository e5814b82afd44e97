package tarn.databases.alter;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;
import tarn.api.change.TableChange;
import tarn.api.change.TableChanges;
import tarn.api.data.Schema;
import tarn.api.data.TableProperties;
import tarn.api.data.TableSettings;
import tarn.api.error.TarnException;
import tarn.api.ledger.Ledger;
import tarn.api.ledger.NetworkTopology;
import tarn.api.node.ErrorLog;
import tarn.api.store.DatabaseCatalog;
import tarn.api.store.RowEdit;
import tarn.api.store.Write;
import tarn.api.wiring.Switchboard;
import tarn.databases.connection.ConnectionRegistry;
import tarn.databases.connection.DatabaseConnection;
import tarn.kit.Worker;

/**
 * Gives this node's tables the alterations and settings that the ledger has and they lack, as after a statement that did
 * not reach this site. Also publishes those that a crash kept from the ledger.
 */
public final class LedgerFollower implements AutoCloseable {
    private static final Duration POLL_INTERVAL = Duration.ofMillis(200);

    /** A replica can bring a table that lags, without any change to the ledger. */
    private static final int POLLS_PER_ROUND = 10;

    /** A master of 0.2.0 never keeps what is published, so it must not be asked without pause. */
    private static final int POLLS_BETWEEN_PUBLICATIONS = 300;

    private final ConnectionRegistry connections;
    private final DatabaseCatalog databases;
    private final NetworkTopology topology;
    private final TableChanges changes;
    private final BiPredicate<String, String> levelWithReplicas;
    private final ErrorLog errors;
    private final Worker worker;

    /** The tables that differed from the ledger in the last round. */
    private Map<List<String>, Difference> differences = new HashMap<>();

    private long polls;
    private long checkedRevision = -1;

    private static final class Difference {
        final long firstPoll;
        long nextPublication;
        String failure = "";

        Difference(long firstPoll) {
            this.firstPoll = firstPoll;
        }
    }

    /**
     * @param levelWithReplicas whether this member has all of its cluster's rows and drops of a database's table. One
     *     that has been away may hold a table that the others have dropped and made again.
     */
    public LedgerFollower(
            ConnectionRegistry connections,
            DatabaseCatalog databases,
            TableChanges changes,
            BiPredicate<String, String> levelWithReplicas,
            NetworkTopology topology,
            Ledger ledger,
            Switchboard switchboard,
            ErrorLog errors) {
        this.connections = connections;
        this.databases = databases;
        this.topology = topology;
        this.changes = changes;
        this.levelWithReplicas = levelWithReplicas;
        this.errors = errors;
        worker = new Worker("ledger-follower", () -> {
            switchboard.awaitStart();
            poll(ledger.revision());
            return POLL_INTERVAL;
        });
        worker.start();
    }

    private void poll(long revision) {
        if (++polls % POLLS_PER_ROUND != 0 && revision == checkedRevision) {
            return;
        }
        checkedRevision = revision;
        Map<List<String>, Difference> found = new HashMap<>();
        for (DatabaseConnection connection : connections.all()) {
            try {
                if (!DatabaseCatalog.SYSTEM_DATABASES.contains(connection.name())) {
                    List.copyOf(databases.tables(connection.name())).forEach(table -> check(connection, table, found));
                }
            } catch (TarnException unavailable) {
                // The database's users get that error, and the next round tries again.
            }
        }
        differences = found;
    }

    private void check(DatabaseConnection connection, String table, Map<List<String>, Difference> found) {
        TableProperties published = published(connection, table);
        if (published.equals(connection.schema(table).properties().sharedChanges())) {
            return;
        }
        List<String> key = List.of(connection.name(), table);
        Difference difference = differences.getOrDefault(key, new Difference(polls));
        found.put(key, difference);
        try {
            follow(connection, table, published);
            // A statement that is under way gets the time to do the rest itself, and to count the rows.
            if (polls - difference.firstPoll >= POLLS_PER_ROUND && levelWithReplicas.test(connection.name(), table)) {
                followKey(connection, table);
                publish(connection, table, difference);
            }
        } catch (TarnException failure) {
            String text = "Table %s.%s has yet to follow an ALTER TABLE. %s"
                    .formatted(connection.name(), table, failure.getMessage());
            if (!text.equals(difference.failure)) {
                errors.add(text);
            }
            difference.failure = text;
        }
    }

    private TableProperties published(DatabaseConnection connection, String table) {
        return topology.schema(connection.name(), table)
                .orElse(Schema.EMPTY)
                .properties()
                .sharedChanges();
    }

    private void follow(DatabaseConnection connection, String table, TableProperties published) {
        Schema stored = connection.schema(table);
        Schema followed =
                stored.merge(Schema.EMPTY.withProperties(published.withoutSetting(TableSettings.PRIMARY_KEY)));
        if (!followed.equals(stored)) {
            databases.write(connection.name(), List.of(Write.ofProperties(table, followed.properties())));
        }
    }

    /** A new key deletes rows, so it is a change that replicates, made where all the rows are. */
    private void followKey(DatabaseConnection connection, String table) {
        Schema stored = connection.schema(table);
        Schema followed = stored.merge(Schema.EMPTY.withProperties(published(connection, table)));
        if (!followed.equals(stored) && !stored.columns().isEmpty()) {
            changes.commit(connection.name(), table, new TableChange(null, followed, RowEdit.NONE));
        }
    }

    private void publish(DatabaseConnection connection, String table, Difference difference) {
        if (polls >= difference.nextPublication) {
            difference.nextPublication = polls + POLLS_BETWEEN_PUBLICATIONS;
            connection.runShared(() -> databases
                    .schema(connection.name(), table)
                    .ifPresent(stored -> topology.publishTable(connection.name(), table, stored)));
        }
    }

    @Override
    public void close() {
        worker.close();
    }
}
