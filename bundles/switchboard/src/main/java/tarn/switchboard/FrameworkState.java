package tarn.switchboard;

import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.Constants;
import org.osgi.framework.startlevel.FrameworkStartLevel;

/** Tells whether the framework is still starting the bundles of its beginning start level, or has begun to stop. */
final class FrameworkState {
    private final Bundle framework;
    private final FrameworkStartLevel levels;
    private final int beginningLevel;
    private final AtomicBoolean levelRequested = new AtomicBoolean();
    private volatile boolean levelReached;

    FrameworkState(BundleContext context) {
        framework = context.getBundle(Constants.SYSTEM_BUNDLE_ID);
        levels = framework.adapt(FrameworkStartLevel.class);
        beginningLevel = Integer.parseInt(
                Objects.requireNonNullElse(context.getProperty(Constants.FRAMEWORK_BEGINNING_STARTLEVEL), "1"));
        levelReached = levels.getStartLevel() >= beginningLevel;
    }

    boolean isStopping() {
        return (framework.getState() & (Bundle.STARTING | Bundle.ACTIVE)) == 0;
    }

    boolean isStarting() {
        int state = framework.getState();
        if (state != Bundle.ACTIVE || levelReached) {
            return state == Bundle.STARTING;
        }
        // Felix waits for the start level with a single Object.wait, so a spurious wake-up makes it ACTIVE too early. A
        // second request queues behind the first, and so its callback marks the real end of the start. Only an ACTIVE
        // framework accepts that request.
        if (!levelRequested.getAndSet(true)) {
            levels.setStartLevel(Math.max(beginningLevel, levels.getStartLevel()), event -> levelReached = true);
        }
        return !levelReached;
    }
}
