package tarn.publisher;

import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tarn.api.net.Address;

/** Which targets are taking rows, and at which member. A target is asked before it is trusted with a batch. */
final class Roads {
    /** A batch sent to an operator that has just frozen must wait for it, so a quiet one is asked again first. */
    private static final Duration TRUSTED_FOR = Duration.ofSeconds(1);

    private static final Duration ASK_AGAIN_AFTER = Duration.ofMillis(500);

    /** How a target stands. */
    enum State {
        OPEN,
        /** It was fine or unknown, and its answer is on the way. It keeps its turn. */
        ASKING,
        CLOSED
    }

    private record Finding(@Nullable Address member, long atNanos) {
        boolean olderThan(Duration age) {
            return System.nanoTime() - atNanos > age.toNanos();
        }
    }

    private final Map<Target, Finding> findings = new ConcurrentHashMap<>();
    private final Set<Target> asking = ConcurrentHashMap.newKeySet();
    private final Function<Target, Optional<Address>> findReady;
    private final Executor threads;
    private final Runnable changed;

    Roads(Function<Target, Optional<Address>> findReady, Executor threads, Runnable changed) {
        this.findReady = findReady;
        this.threads = threads;
        this.changed = changed;
    }

    /** Answers at once, and asks the target in the background if what is known is old. */
    State check(Target target) {
        Finding known = findings.get(target);
        boolean closed = known != null && known.member() == null;
        if (known != null && !known.olderThan(closed ? ASK_AGAIN_AFTER : TRUSTED_FOR)) {
            return closed ? State.CLOSED : State.OPEN;
        }
        if (asking.add(target)) {
            threads.execute(() -> {
                try {
                    found(target, findReady.apply(target).orElse(null));
                } finally {
                    asking.remove(target);
                    changed.run();
                }
            });
        }
        return closed ? State.CLOSED : State.ASKING;
    }

    /** The member that last answered. */
    Address memberOf(Target target) {
        return Optional.ofNullable(findings.get(target)).map(Finding::member).orElse(target.first());
    }

    /** @param member null if none answered */
    void found(Target target, @Nullable Address member) {
        findings.put(target, new Finding(member, System.nanoTime()));
    }
}
