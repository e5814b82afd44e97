package tarn.query.engine.fanout;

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
import tarn.api.net.Peers;
import tarn.columns.time.Timestamps;

/** Remembers which nodes let a call time out, so that not every query waits for them again. */
public final class SilentNodes {
    /** How long a node may stay silent when the query can do without it. */
    static final Duration PATIENCE = Duration.ofMillis(1_200);

    /** A node that has come back answers a ping within this, and a failure that comes sooner is not worth avoiding. */
    private static final Duration BRIEF = Duration.ofMillis(200);

    private static final Duration TRIED_LAST_FOR = Duration.ofSeconds(5);

    private final Peers peers;
    private final Executor threads;
    private final Map<Address, Long> timedOutAt = new ConcurrentHashMap<>();
    private final Map<Address, Long> answeredAt = new ConcurrentHashMap<>();
    private final Map<Address, CompletableFuture<Boolean>> pings = new ConcurrentHashMap<>();

    public SilentNodes(Peers peers, Executor threads) {
        this.peers = peers;
        this.threads = threads;
    }

    /** Makes a call to a node, and takes note of how that went. */
    <T> T watch(Address node, Supplier<T> call) {
        long began = System.nanoTime();
        try {
            T result = call.get();
            timedOutAt.remove(node);
            answeredAt.put(node, System.nanoTime());
            return result;
        } catch (TarnException failure) {
            long now = System.nanoTime();
            if (failure.code() == ErrorCode.UNREACHABLE && now - began > BRIEF.toNanos()) {
                timedOutAt.put(node, now);
            } else {
                timedOutAt.remove(node);
            }
            throw failure;
        }
    }

    /** Whether another member should be asked first. */
    boolean triedLast(Address node) {
        Long when = timedOutAt.get(node);
        return when != null && System.nanoTime() - when < TRIED_LAST_FOR.toNanos();
    }

    /** Whether a node timed out and still does not answer. Its ping goes on in the background after a brief wait. */
    boolean stillSilent(Address node) {
        if (!timedOutAt.containsKey(node)) {
            return false;
        }
        CompletableFuture<Boolean> brief = new CompletableFuture<>();
        CompletableFuture<Boolean> running = pings.putIfAbsent(node, brief);
        if (running == null) {
            threads.execute(() -> ping(node, brief));
        }
        (running == null ? brief.completeOnTimeout(false, BRIEF.toMillis(), TimeUnit.MILLISECONDS) : running).join();
        return timedOutAt.containsKey(node);
    }

    private void ping(Address node, CompletableFuture<Boolean> ended) {
        try {
            watch(node, () -> peers.call(PeerCall.of(node, PeerCall.PING, new byte[0], PATIENCE), (head, in) -> true));
        } catch (TarnException silent) {
            // Noted by watch.
        } finally {
            pings.remove(node);
            ended.complete(true);
        }
    }

    long lastHeardMicros(Address node) {
        Long when = answeredAt.get(node);
        return when == null
                ? UnheardMember.NEVER
                : Timestamps.now() - TimeUnit.NANOSECONDS.toMicros(System.nanoTime() - when);
    }
}
