package tarn.network;

import java.io.IOException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import tarn.api.net.Address;
import tarn.kit.Worker;
import tarn.kit.concurrent.CachedThreadPool;

/**
 * Tells a busy peer from one that is frozen or cut off. While a call waits, the peer is pinged on another connection,
 * and only silence on both ends the call. Silence is counted in ticks and not by the clock, so a pause of this node
 * does not count against its peers.
 */
final class PeerWatchdog implements AutoCloseable {
    private static final Duration TICK = Duration.ofMillis(100);
    private static final Duration UNTIL_WOKEN = Duration.ofDays(1);

    /** A peer is pinged after this fraction of a call's time-out, and has the rest of it to answer. */
    private static final int PING_DIVISOR = 5;

    private record SilenceLimit(Duration timeout, Duration connectAllowance, boolean pings) {}

    private final Map<PeerExchange, SilenceLimit> watched = new ConcurrentHashMap<>();
    private final Set<Address> pinging = ConcurrentHashMap.newKeySet();
    private final Predicate<Address> answersPing;
    private final CachedThreadPool pingThreads = new CachedThreadPool("peer-ping");
    private final Worker worker = new Worker("peer-watch", this::tick);
    private volatile boolean asleep;

    /** Whether a call began since the last tick. The thread then stays awake, which saves a wake-up per call. */
    private final AtomicBoolean called = new AtomicBoolean();

    PeerWatchdog(Predicate<Address> answersPing) {
        this.answersPing = answersPing;
    }

    static IOException stopping() {
        return new IOException("this node's network bundle is stopping");
    }

    void start() {
        worker.start();
    }

    /** @param connectAllowance added to the time-out until the request's headers are sent */
    void watch(PeerExchange exchange, Duration timeout, Duration connectAllowance, boolean pings) {
        watched.put(exchange, new SilenceLimit(timeout, connectAllowance, pings));
        called.set(true);
        if (worker.closed()) {
            exchange.abort(stopping());
        } else if (asleep) {
            worker.wake();
        }
    }

    void forget(PeerExchange exchange) {
        watched.remove(exchange);
    }

    @Override
    public void close() {
        worker.close();
        watched.keySet().forEach(exchange -> exchange.abort(stopping()));
        pingThreads.close();
    }

    private Duration tick() {
        asleep = false;
        watched.forEach(this::check);
        if (called.getAndSet(false) || !watched.isEmpty()) {
            return TICK;
        }
        // Set before looking, so that a call that begins just now either is seen or wakes this thread.
        asleep = true;
        asleep = watched.isEmpty();
        return asleep ? UNTIL_WOKEN : TICK;
    }

    private void check(PeerExchange exchange, SilenceLimit limit) {
        long silentMillis = exchange.tick() * TICK.toMillis();
        long timeoutMillis = limit.timeout().toMillis()
                + (exchange.headersSent() ? 0 : limit.connectAllowance().toMillis());
        if (silentMillis > Math.max(timeoutMillis, 2 * TICK.toMillis())) {
            exchange.abort(new SocketTimeoutException("it gave no sign of life for " + timeoutMillis / 1000.0 + " s"));
        } else if (limit.pings() && silentMillis > timeoutMillis / PING_DIVISOR && pinging.add(exchange.peer())) {
            pingThreads.execute(() -> ping(exchange.peer()));
        }
    }

    private void ping(Address peer) {
        try {
            if (answersPing.test(peer)) {
                watched.keySet().stream()
                        .filter(exchange -> exchange.peer().equals(peer))
                        .forEach(PeerExchange::resetSilence);
            }
        } finally {
            pinging.remove(peer);
        }
    }
}
