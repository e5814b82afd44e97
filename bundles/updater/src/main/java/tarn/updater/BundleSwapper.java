package tarn.updater;

import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleException;
import org.osgi.framework.startlevel.BundleStartLevel;
import tarn.api.wiring.Switchboard;
import tarn.updater.check.BundleVerifier;

/** Stops one bundle and starts its replacement while callers wait. It writes nothing to disk. */
final class BundleSwapper {
    /** How long calls in flight may take to end. New calls are let through between attempts to drain. */
    private static final Duration DRAIN_TIMEOUT = Duration.ofSeconds(30);

    private final Switchboard switchboard;
    private final InstalledBundles bundles;
    private final BundleVerifier verifier;

    BundleSwapper(Switchboard switchboard, InstalledBundles bundles, BundleVerifier verifier) {
        this.switchboard = switchboard;
        this.bundles = bundles;
        this.verifier = verifier;
    }

    /** Returns how long callers were held. If the new bundle does not start, the old one is restarted. */
    Duration replace(@Nullable Bundle old, Bundle replacement) throws BundleException {
        if (old != null) {
            replacement
                    .adapt(BundleStartLevel.class)
                    .setStartLevel(old.adapt(BundleStartLevel.class).getStartLevel());
        }
        try (Switchboard.Pause pause = switchboard.pause(replacement.getSymbolicName(), DRAIN_TIMEOUT)) {
            long startNanos = System.nanoTime();
            boolean wasRunning = old != null && old.getState() == Bundle.ACTIVE;
            try {
                if (old != null) {
                    old.stop();
                }
                replacement.start();
                verifier.awaitComponents(replacement);
            } catch (BundleException e) {
                replacement.stop();
                if (old != null && wasRunning) {
                    old.start();
                }
                throw e;
            }
            bundles.promote(replacement);
            if (old != null) {
                bundles.retire(old);
            }
            return Duration.ofNanos(System.nanoTime() - startNanos);
        }
    }

    void remove(Bundle old) throws BundleException {
        try (Switchboard.Pause pause = switchboard.pause(old.getSymbolicName(), DRAIN_TIMEOUT)) {
            old.stop();
            bundles.retire(old);
        }
    }
}
