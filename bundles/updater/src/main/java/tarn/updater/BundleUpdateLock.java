package tarn.updater;

import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.BundleException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.wiring.Switchboard;

/** Lets one change to the bundles happen at a time, including the part of it that must wait for its reply to leave. */
final class BundleUpdateLock {
    private static final Logger LOG = LoggerFactory.getLogger(BundleUpdateLock.class);
    private static final Duration MAX_WAIT = Duration.ofSeconds(20);
    private static final Duration POLL_INTERVAL = Duration.ofMillis(10);
    private static final Duration REPLY_FLUSH_DELAY = Duration.ofMillis(100);

    private final InstalledBundles bundles;
    private final Semaphore semaphore;
    private final AtomicReference<String> deferredFailure;

    BundleUpdateLock(Switchboard switchboard, InstalledBundles bundles) {
        this.bundles = bundles;
        this.semaphore = switchboard.retain("updater.turn", () -> new Semaphore(1, true));
        this.deferredFailure = switchboard.retain("updater.failure", () -> new AtomicReference<>(""));
    }

    /** Work on the framework and the home. */
    @FunctionalInterface
    interface UpdateAction {
        void run() throws IOException, BundleException;
    }

    UpdatePermit acquire() {
        try {
            if (semaphore.tryAcquire(MAX_WAIT.toSeconds(), TimeUnit.SECONDS)) {
                deferredFailure.set("");
                return new UpdatePermit();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        throw new TarnException(ErrorCode.BUSY, "Another bundle is being changed. Try again when that has finished.");
    }

    boolean isLocked() {
        return semaphore.availablePermits() == 0;
    }

    /** Why the latest change failed after its reply had left; empty if it did not. */
    String deferredFailure() {
        return String.valueOf(deferredFailure.get());
    }

    /** The right to change bundles. Whatever bystanders the change leaves are uninstalled as it ends. */
    final class UpdatePermit implements AutoCloseable {
        private final Thread caller = Thread.currentThread();
        private @Nullable UpdateAction deferred;

        /** Leaves the rest to a thread of its own, which outlives this bundle if it is the one replaced. */
        void deferUntilReplySent(UpdateAction action) {
            deferred = action;
        }

        @Override
        public void close() {
            UpdateAction action = deferred;
            if (action == null) {
                runAndRelease(() -> {});
                return;
            }
            Thread thread = new Thread(() -> runAndRelease(() -> runAfterReply(action)), "tarn-update");
            // It would otherwise keep the caller's class loader, which may be the one on its way out.
            thread.setContextClassLoader(null);
            thread.start();
        }

        /** Nothing tells a command when its reply has left, but its thread can be seen to leave the dispatcher. */
        private void runAfterReply(UpdateAction action) throws IOException, BundleException {
            long deadline = System.nanoTime() + MAX_WAIT.toNanos();
            while (isDispatching() && System.nanoTime() - deadline < 0) {
                LockSupport.parkNanos(POLL_INTERVAL.toNanos());
            }
            LockSupport.parkNanos(REPLY_FLUSH_DELAY.toNanos());
            action.run();
        }

        private boolean isDispatching() {
            return Stream.of(caller.getStackTrace())
                    .map(StackTraceElement::getClassName)
                    .anyMatch(name -> name.startsWith("tarn.node.") || name.startsWith("tarn.updater."));
        }

        private void runAndRelease(UpdateAction action) {
            try {
                try {
                    action.run();
                } finally {
                    bundles.uninstallStandbys();
                }
            } catch (IOException | BundleException | RuntimeException e) {
                deferredFailure.set(String.valueOf(e.getMessage()));
                LOG.error("A change to the bundles failed", e);
            } finally {
                semaphore.release();
            }
        }
    }
}
