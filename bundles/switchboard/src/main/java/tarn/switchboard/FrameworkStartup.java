package tarn.switchboard;

import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.Constants;
import org.osgi.framework.startlevel.FrameworkStartLevel;

/** Knows when the framework has started every bundle of its beginning start level, and when it has begun to stop. */
final class FrameworkStartup {
    private final Bundle framework;
    private final FrameworkStartLevel levels;
    private final int beginningLevel;
    private final AtomicBoolean levelRequested = new AtomicBoolean();
    private volatile boolean levelReached;

    FrameworkStartup(BundleContext context) {
        framework = context.getBundle(Constants.SYSTEM_BUNDLE_ID);
        levels = framework.adapt(FrameworkStartLevel.class);
        beginningLevel = Integer.parseInt(
                Objects.requireNonNullElse(context.getProperty(Constants.FRAMEWORK_BEGINNING_STARTLEVEL), "1"));
        levelReached = levels.getStartLevel() >= beginningLevel;
    }

    boolean isStopping() {
        return (framework.getState() & (Bundle.STARTING | Bundle.ACTIVE)) == 0;
    }

    boolean isInProgress() {
        int state = framework.getState();
        if (state != Bundle.ACTIVE || levelReached) {
            return state == Bundle.STARTING;
        }
        // Felix waits for the level with a single Object.wait, so a spurious wake-up makes it ACTIVE too early. A
        // second
        // request queues behind the first, and is answered when that one is done, but only by an ACTIVE framework.
        if (!levelRequested.getAndSet(true)) {
            levels.setStartLevel(Math.max(beginningLevel, levels.getStartLevel()), event -> levelReached = true);
        }
        return !levelReached;
    }
}
