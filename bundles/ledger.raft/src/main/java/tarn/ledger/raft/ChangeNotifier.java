package tarn.ledger.raft;

import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tarn.api.error.TarnException;
import tarn.api.ledger.LedgerSyncProtocol;
import tarn.api.net.Address;
import tarn.api.net.PeerCall;
import tarn.api.net.PeerClient;

/** Notifies subscribed nodes when the log grows. A node that misses the call catches up at its next poll. */
final class ChangeNotifier implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ChangeNotifier.class);
    private static final Duration TIMEOUT = Duration.ofSeconds(1);
    private static final int THREADS = 8;

    /** Notifying a node unsubscribes it until its next poll, so a dead node is called only once. */
    private final Set<Address> subscribers = ConcurrentHashMap.newKeySet();

    private final ThreadPoolExecutor executor = new ThreadPoolExecutor(
            THREADS,
            THREADS,
            5,
            TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(),
            call -> new Thread(call, "tarn-ledger-tell"),
            new ThreadPoolExecutor.DiscardPolicy());
    private final PeerClient peerClient;

    ChangeNotifier(PeerClient peerClient) {
        this.peerClient = peerClient;
        executor.allowCoreThreadTimeOut(true);
    }

    void subscribe(Address node) {
        subscribers.add(node);
    }

    void notifySubscribers() {
        for (Address node : List.copyOf(subscribers)) {
            if (subscribers.remove(node)) {
                executor.execute(() -> notifyNode(node));
            }
        }
    }

    private void notifyNode(Address node) {
        try {
            peerClient.call(
                    PeerCall.of(node, LedgerSyncProtocol.CHANGED_PATH, new byte[0], TIMEOUT), (headers, body) -> true);
        } catch (TarnException unreachable) {
            LOG.debug("Cannot notify {} of a ledger change", node, unreachable);
        }
    }

    @Override
    public void close() throws InterruptedException {
        executor.shutdownNow();
        executor.awaitTermination(2, TimeUnit.SECONDS);
    }
}
