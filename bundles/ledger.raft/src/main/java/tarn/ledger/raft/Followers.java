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
import tarn.api.ledger.LedgerSync;
import tarn.api.net.Address;
import tarn.api.net.PeerCall;
import tarn.api.net.Peers;

/** Tells the nodes that have asked for the log when it grows. One that misses the call finds out when it next asks. */
final class Followers implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Followers.class);
    private static final Duration TIMEOUT = Duration.ofSeconds(1);
    private static final int CALLERS = 8;

    /** A node is told once, and is listed again when it asks, so one that has gone costs a single call. */
    private final Set<Address> waiting = ConcurrentHashMap.newKeySet();

    private final ThreadPoolExecutor calls = new ThreadPoolExecutor(
            CALLERS,
            CALLERS,
            5,
            TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(),
            call -> new Thread(call, "tarn-ledger-tell"),
            new ThreadPoolExecutor.DiscardPolicy());
    private final Peers peers;

    Followers(Peers peers) {
        this.peers = peers;
        calls.allowCoreThreadTimeOut(true);
    }

    void add(Address node) {
        waiting.add(node);
    }

    void tell() {
        for (Address node : List.copyOf(waiting)) {
            if (waiting.remove(node)) {
                calls.execute(() -> tell(node));
            }
        }
    }

    private void tell(Address node) {
        try {
            peers.call(PeerCall.of(node, LedgerSync.CHANGED_PATH, new byte[0], TIMEOUT), (headers, body) -> true);
        } catch (TarnException unreachable) {
            LOG.debug("{} was not told of a change", node, unreachable);
        }
    }

    @Override
    public void close() throws InterruptedException {
        calls.shutdownNow();
        calls.awaitTermination(2, TimeUnit.SECONDS);
    }
}
