package tarn.query.engine.task;

import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.ledger.UnheardMember;
import tarn.api.net.Address;
import tarn.api.net.PeerCall;
import tarn.api.net.PeerClient;
import tarn.columns.time.Timestamps;

/** Remembers which nodes let a call time out, so that not every query waits for them again. */
public final class PeerTimeoutTracker {
    /** How long a node may stay silent when the query can do without it. */
    public static final Duration FAILOVER_TIMEOUT = Duration.ofMillis(1_200);

    /** A node that has come back answers a ping within this, and a failure that comes sooner is not worth avoiding. */
    private static final Duration PING_WAIT = Duration.ofMillis(200);

    private static final Duration DEMOTION_PERIOD = Duration.ofSeconds(5);

    private final PeerClient peerClient;
    private final Executor threads;
    private final Map<Address, Long> timedOutAt = new ConcurrentHashMap<>();
    private final Map<Address, Long> answeredAt = new ConcurrentHashMap<>();
    private final Map<Address, CompletableFuture<Boolean>> pings = new ConcurrentHashMap<>();

    public PeerTimeoutTracker(PeerClient peerClient, Executor threads) {
        this.peerClient = peerClient;
        this.threads = threads;
    }

    /** Makes a call to a node, and takes note of how that went. */
    public <T> T track(Address node, Supplier<T> call) {
        long startNanos = System.nanoTime();
        try {
            T result = call.get();
            timedOutAt.remove(node);
            answeredAt.put(node, System.nanoTime());
            return result;
        } catch (TarnException failure) {
            long now = System.nanoTime();
            if (failure.code() == ErrorCode.UNREACHABLE && now - startNanos > PING_WAIT.toNanos()) {
                timedOutAt.put(node, now);
            } else {
                timedOutAt.remove(node);
            }
            throw failure;
        }
    }

    /** Whether another member should be asked first. */
    public boolean timedOutRecently(Address node) {
        Long when = timedOutAt.get(node);
        return when != null && System.nanoTime() - when < DEMOTION_PERIOD.toNanos();
    }

    /** Whether a node timed out and still does not answer. Its ping goes on in the background after a brief wait. */
    public boolean isStillUnresponsive(Address node) {
        if (!timedOutAt.containsKey(node)) {
            return false;
        }
        CompletableFuture<Boolean> newPing = new CompletableFuture<>();
        CompletableFuture<Boolean> running = pings.putIfAbsent(node, newPing);
        if (running == null) {
            threads.execute(() -> ping(node, newPing));
        }
        (running == null ? newPing.completeOnTimeout(false, PING_WAIT.toMillis(), TimeUnit.MILLISECONDS) : running)
                .join();
        return timedOutAt.containsKey(node);
    }

    private void ping(Address node, CompletableFuture<Boolean> ended) {
        try {
            track(
                    node,
                    () -> peerClient.call(
                            PeerCall.of(node, PeerCall.PING, new byte[0], FAILOVER_TIMEOUT), (head, in) -> true));
        } catch (TarnException unreachable) {
            // Noted by watch.
        } finally {
            pings.remove(node);
            ended.complete(true);
        }
    }

    public long lastHeardMicros(Address node) {
        Long when = answeredAt.get(node);
        return when == null
                ? UnheardMember.NEVER
                : Timestamps.now() - TimeUnit.NANOSECONDS.toMicros(System.nanoTime() - when);
    }
}
