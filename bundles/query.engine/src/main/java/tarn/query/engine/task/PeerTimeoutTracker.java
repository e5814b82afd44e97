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

/** Tracks the peers whose last call timed out, so that later queries do not wait for them again. */
public final class PeerTimeoutTracker {
    /** The timeout for a node that the query can do without. */
    public static final Duration FAILOVER_TIMEOUT = Duration.ofMillis(1_200);

    /**
     * A node that is back answers a ping within this time. A call that fails sooner is cheap, and is not counted as a
     * timeout.
     */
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

    /** Makes a call to a node, and records whether it answered or timed out. */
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

    /** Whether the node should be tried after the other members. */
    public boolean timedOutRecently(Address node) {
        Long when = timedOutAt.get(node);
        return when != null && System.nanoTime() - when < DEMOTION_PERIOD.toNanos();
    }

    /**
     * Whether a node timed out and still does not answer. Waits briefly for a ping, which then continues in the
     * background.
     */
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
            // track() has recorded the failure.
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
