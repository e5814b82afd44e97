package tarn.databases;

import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import tarn.api.error.TarnException;
import tarn.api.wiring.Switchboard;
import tarn.kit.Worker;

/** Has each database give checksums to its old receipts, in short commits between which loads go on. */
final class ReceiptUpgrader implements AutoCloseable {
    private static final Duration BETWEEN_COMMITS = Duration.ofMillis(20);
    private static final Duration REST = Duration.ofSeconds(2);

    private final Connections connections;
    private final Set<Connection> done = new HashSet<>();
    private final Worker worker;

    ReceiptUpgrader(Connections connections, Switchboard switchboard) {
        this.connections = connections;
        worker = new Worker("receipt-upgrade", () -> {
            switchboard.awaitStart();
            return step() ? BETWEEN_COMMITS : REST;
        });
        worker.start();
    }

    private boolean step() {
        List<Connection> connected = connections.all();
        done.retainAll(connected);
        boolean more = false;
        for (Connection connection : connected) {
            try {
                if (!done.contains(connection)
                        && connection.writing(() -> connection.store().addChecksums(connection.database()))) {
                    more = true;
                } else {
                    done.add(connection);
                }
            } catch (TarnException failure) {
                // It is away, full or damaged, which those who use it are told. The next round tries again.
            }
        }
        return more;
    }

    @Override
    public void close() {
        worker.close();
    }
}
