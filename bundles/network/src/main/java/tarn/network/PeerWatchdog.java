package tarn.network;

import java.io.IOException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.Predicate;
import tarn.api.net.Address;
import tarn.kit.Worker;

/**
 * Tells a peer that is at work from one that is frozen or cut off. While a call waits, the peer is pinged on another
 * connection, and only silence on both ends the call. Silence is counted in ticks rather than on the clock, so a pause of
 * this node is not held against its peers.
 */
final class PeerWatchdog implements AutoCloseable {
    private static final Duration TICK = Duration.ofMillis(100);
    private static final Duration SLEEP = Duration.ofDays(1);

    /** A peer is pinged after this share of a call's patience, and has the rest to answer in. */
    private static final int PING_DIVISOR = 5;

    private record Watch(Duration patience, boolean pings) {}

    private final Map<PeerSocket, Watch> watched = new ConcurrentHashMap<>();
    private final Set<Address> pinging = ConcurrentHashMap.newKeySet();
    private final PeerSocketPool pool;
    private final Predicate<Address> answersPing;
    private final Executor executor;
    private final Worker worker = new Worker("peer-watch", this::tick);
    private volatile boolean asleep;

    PeerWatchdog(PeerSocketPool pool, Predicate<Address> answersPing, Executor executor) {
        this.pool = pool;
        this.answersPing = answersPing;
        this.executor = executor;
    }

    void start() {
        worker.start();
    }

    void watch(PeerSocket peerSocket, Duration patience, boolean pings) {
        watched.put(peerSocket, new Watch(patience, pings));
        if (asleep) {
            worker.wake();
        }
    }

    void forget(PeerSocket peerSocket) {
        watched.remove(peerSocket);
    }

    @Override
    public void close() {
        worker.close();
        watched.keySet()
                .forEach(peerSocket -> peerSocket.fail(new IOException("this node's network bundle is stopping")));
    }

    private Duration tick() {
        watched.forEach((peerSocket, watch) -> {
            long silentMillis = peerSocket.tick() * TICK.toMillis();
            long patience = watch.patience().toMillis();
            if (silentMillis > Math.max(patience, 2 * TICK.toMillis())) {
                peerSocket.fail(new SocketTimeoutException("it gave no sign of life for " + patience / 1000.0 + " s"));
            } else if (watch.pings() && silentMillis > patience / PING_DIVISOR && pinging.add(peerSocket.peer())) {
                executor.execute(() -> ping(peerSocket.peer()));
            }
        });
        // Set before looking, so that a call that begins just now either is seen or wakes this thread.
        asleep = true;
        boolean idle = watched.isEmpty();
        boolean resting = pool.closeOld();
        asleep = idle && !resting;
        return asleep ? SLEEP : TICK;
    }

    private void ping(Address peer) {
        try {
            if (answersPing.test(peer)) {
                watched.keySet().stream()
                        .filter(peerSocket -> peerSocket.peer().equals(peer))
                        .forEach(PeerSocket::heard);
            }
        } finally {
            pinging.remove(peer);
        }
    }
}
