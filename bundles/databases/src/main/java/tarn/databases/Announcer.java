package tarn.databases;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import tarn.api.command.Dispatcher;
import tarn.api.error.TarnException;
import tarn.api.ledger.Topology;
import tarn.api.wiring.Switchboard;
import tarn.kit.Worker;

/**
 * Tells the ledger of the tables that a database already has when it is connected. A crash can come between a commit and
 * the saving of the ledger, and the network's queries would pass over rows that the ledger does not list.
 */
final class Announcer implements AutoCloseable {
    private static final Duration UNTIL_READY = Duration.ofMillis(50);
    private static final Duration REST = Duration.ofSeconds(1);

    private final Connections connections;
    private final Topology topology;
    private final Switchboard switchboard;
    private final Dispatcher dispatcher;
    private final List<Connection> announced = new ArrayList<>();
    private final Worker worker = new Worker("announcer", this::round);

    Announcer(Connections connections, Topology topology, Switchboard switchboard, Dispatcher dispatcher) {
        this.connections = connections;
        this.topology = topology;
        this.switchboard = switchboard;
        this.dispatcher = dispatcher;
    }

    void start() {
        worker.start();
    }

    private Duration round() throws InterruptedException {
        switchboard.awaitStart();
        List<Connection> waiting = new ArrayList<>(connections.all());
        announced.retainAll(waiting);
        waiting.removeAll(announced);
        // A node that is ready has heard from its replicas what was dropped while it was away.
        if (!waiting.isEmpty() && dispatcher.waitingFor().isPresent()) {
            return UNTIL_READY;
        }
        waiting.stream().filter(this::announce).forEach(announced::add);
        return REST;
    }

    private boolean announce(Connection connection) {
        try {
            for (String table : connection.store().tables(connection.database())) {
                if (worker.closed()) {
                    return false;
                }
                connection.writing(() -> announce(connection, table));
            }
            return true;
        } catch (TarnException unavailable) {
            return false;
        }
    }

    /** A table without receipts is a kept result, or another program's. */
    private boolean announce(Connection connection, String table) {
        boolean loaded = !connection.lastRowIds(table).isEmpty();
        if (loaded) {
            connection
                    .store()
                    .schema(connection.database(), table)
                    .ifPresent(schema -> topology.publish(connection.name(), table, schema));
        }
        return loaded;
    }

    @Override
    public void close() {
        worker.close();
    }
}
