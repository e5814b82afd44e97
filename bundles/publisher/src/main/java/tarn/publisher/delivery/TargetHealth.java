package tarn.publisher.delivery;

import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tarn.api.net.Address;
import tarn.publisher.spool.DeliveryTarget;

/** Tracks which targets accept rows, and at which member. A target is probed before a batch is assigned to it. */
final class TargetHealth {
    /** A batch that is sent to a hung operator must wait for it, so an idle target is probed again after this long. */
    private static final Duration READY_TTL = Duration.ofSeconds(1);

    private static final Duration RETRY_INTERVAL = Duration.ofMillis(500);

    enum TargetReadiness {
        READY,
        /** It was ready or unknown, and a probe is in flight. It keeps its place in the rotation. */
        PROBING,
        UNAVAILABLE
    }

    private record TargetProbeResult(@Nullable Address member, long atNanos) {
        boolean isOlderThan(Duration age) {
            return System.nanoTime() - atNanos > age.toNanos();
        }
    }

    private final Map<DeliveryTarget, TargetProbeResult> probeResults = new ConcurrentHashMap<>();
    private final Set<DeliveryTarget> probing = ConcurrentHashMap.newKeySet();
    private final Function<DeliveryTarget, Optional<Address>> findReady;
    private final Executor threads;
    private final Runnable onChange;

    TargetHealth(Function<DeliveryTarget, Optional<Address>> findReady, Executor threads, Runnable onChange) {
        this.findReady = findReady;
        this.threads = threads;
        this.onChange = onChange;
    }

    /** Does not block. Starts a probe in the background if the last result has expired. */
    TargetReadiness check(DeliveryTarget target) {
        TargetProbeResult known = probeResults.get(target);
        boolean unavailable = known != null && known.member() == null;
        if (known != null && !known.isOlderThan(unavailable ? RETRY_INTERVAL : READY_TTL)) {
            return unavailable ? TargetReadiness.UNAVAILABLE : TargetReadiness.READY;
        }
        if (probing.add(target)) {
            threads.execute(() -> {
                try {
                    recordProbe(target, findReady.apply(target).orElse(null));
                } finally {
                    probing.remove(target);
                    onChange.run();
                }
            });
        }
        return unavailable ? TargetReadiness.UNAVAILABLE : TargetReadiness.PROBING;
    }

    /** The member that last answered. */
    Address memberOf(DeliveryTarget target) {
        return Optional.ofNullable(probeResults.get(target))
                .map(TargetProbeResult::member)
                .orElse(target.preferredMember());
    }

    /** @param member null if none answered */
    void recordProbe(DeliveryTarget target, @Nullable Address member) {
        probeResults.put(target, new TargetProbeResult(member, System.nanoTime()));
    }
}
