package tarn.databases.health;

import java.time.Duration;
import java.util.Set;
import tarn.api.command.Cancellation;
import tarn.api.data.ColumnType;
import tarn.api.data.Schema;
import tarn.api.error.TarnException;
import tarn.api.ledger.Ledger;
import tarn.api.ledger.NetworkTopology;
import tarn.api.wiring.Switchboard;
import tarn.databases.connection.ConnectionRegistry;
import tarn.databases.connection.DatabaseConnection;
import tarn.databases.write.LargeIntegerGuard;
import tarn.kit.Worker;

/**
 * Searches an integer column for large values as soon as another site has published it as float. Waiting for a query is
 * not enough: a replica that still runs 0.2.0 may get it, and would round them.
 */
public final class LargeIntegerSearch implements AutoCloseable {
    private static final Duration POLL_INTERVAL = Duration.ofMillis(500);

    private final ConnectionRegistry connections;
    private final NetworkTopology topology;
    private final Worker worker;
    private long checkedRevision = -1;

    public LargeIntegerSearch(
            ConnectionRegistry connections, NetworkTopology topology, Ledger ledger, Switchboard switchboard) {
        this.connections = connections;
        this.topology = topology;
        worker = new Worker("large-integers", () -> {
            switchboard.awaitStart();
            long revision = ledger.revision();
            if (revision != checkedRevision && searchAll()) {
                checkedRevision = revision;
            }
            return POLL_INTERVAL;
        });
        worker.start();
    }

    /** Returns whether every database could be read. */
    private boolean searchAll() {
        boolean complete = true;
        for (DatabaseConnection connection : connections.all()) {
            try {
                topology.tables().getOrDefault(connection.name(), Set.of()).forEach(table -> search(connection, table));
            } catch (TarnException failure) {
                // The database is unreachable, full or damaged. Its users get that error, and the next round retries.
                complete = false;
            }
        }
        return complete;
    }

    private void search(DatabaseConnection connection, String table) {
        if (topology.clustersOf(connection.name(), table).size() > 1) {
            Schema published = topology.schema(connection.name(), table).orElse(Schema.EMPTY);
            for (String column : published.namesOf(ColumnType.FLOAT)) {
                new LargeIntegerGuard(topology).hasLargeIntegers(connection, table, column, new Cancellation());
            }
        }
    }

    @Override
    public void close() {
        worker.close();
    }
}
