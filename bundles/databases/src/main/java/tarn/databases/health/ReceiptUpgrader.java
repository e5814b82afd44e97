package tarn.databases.health;

import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import tarn.api.error.TarnException;
import tarn.api.wiring.Switchboard;
import tarn.databases.connection.ConnectionRegistry;
import tarn.databases.connection.DatabaseConnection;
import tarn.kit.Worker;

/** Adds checksums to receipts in the old format, in the background. Its commits are short, so loading continues. */
public final class ReceiptUpgrader implements AutoCloseable {
    private static final Duration COMMIT_INTERVAL = Duration.ofMillis(20);
    private static final Duration IDLE_INTERVAL = Duration.ofSeconds(2);

    private final ConnectionRegistry connections;
    private final Set<DatabaseConnection> upgraded = new HashSet<>();
    private final Worker worker;

    public ReceiptUpgrader(ConnectionRegistry connections, Switchboard switchboard) {
        this.connections = connections;
        worker = new Worker("receipt-upgrade", () -> {
            switchboard.awaitStart();
            return upgradeSome() ? COMMIT_INTERVAL : IDLE_INTERVAL;
        });
        worker.start();
    }

    private boolean upgradeSome() {
        List<DatabaseConnection> connected = connections.all();
        upgraded.retainAll(connected);
        boolean more = false;
        for (DatabaseConnection connection : connected) {
            try {
                if (!upgraded.contains(connection)
                        && connection.withSharedLock(() -> connection.store().addChecksums(connection.database()))) {
                    more = true;
                } else {
                    upgraded.add(connection);
                }
            } catch (TarnException failure) {
                // The database is unreachable, full or damaged. Its users get that error, and the next round retries.
            }
        }
        return more;
    }

    @Override
    public void close() {
        worker.close();
    }
}
