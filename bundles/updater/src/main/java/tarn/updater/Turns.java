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
final class Turns {
    private static final Logger LOG = LoggerFactory.getLogger(Turns.class);
    private static final Duration PATIENCE = Duration.ofSeconds(20);
    private static final Duration POLL = Duration.ofMillis(10);
    private static final Duration FLUSH = Duration.ofMillis(100);

    private final Bundles bundles;
    private final Semaphore turn;
    private final AtomicReference<String> lateFailure;

    Turns(Switchboard switchboard, Bundles bundles) {
        this.bundles = bundles;
        this.turn = switchboard.retain("updater.turn", () -> new Semaphore(1, true));
        this.lateFailure = switchboard.retain("updater.failure", () -> new AtomicReference<>(""));
    }

    /** Work on the framework and the home. */
    @FunctionalInterface
    interface Work {
        void run() throws IOException, BundleException;
    }

    Turn take() {
        try {
            if (turn.tryAcquire(PATIENCE.toSeconds(), TimeUnit.SECONDS)) {
                lateFailure.set("");
                return new Turn();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        throw new TarnException(ErrorCode.BUSY, "Another bundle is being changed. Try again when that has finished.");
    }

    boolean taken() {
        return turn.availablePermits() == 0;
    }

    /** Why the latest change failed after its reply had left; empty if it did not. */
    String lateFailure() {
        return String.valueOf(lateFailure.get());
    }

    /** The right to change bundles. Whatever bystanders the change leaves are uninstalled as it ends. */
    final class Turn implements AutoCloseable {
        private final Thread caller = Thread.currentThread();
        private @Nullable Work remaining;

        /** Leaves the rest to a thread of its own, which outlives this bundle if it is the one replaced. */
        void endAfterReply(Work work) {
            remaining = work;
        }

        @Override
        public void close() {
            Work work = remaining;
            if (work == null) {
                end(() -> {});
                return;
            }
            Thread thread = new Thread(() -> end(() -> runAfterReply(work)), "tarn-update");
            // It would otherwise keep the caller's class loader, which may be the one on its way out.
            thread.setContextClassLoader(null);
            thread.start();
        }

        /** Nothing tells a command when its reply has left, but its thread can be seen to leave the dispatcher. */
        private void runAfterReply(Work work) throws IOException, BundleException {
            long deadline = System.nanoTime() + PATIENCE.toNanos();
            while (isDispatching() && System.nanoTime() - deadline < 0) {
                LockSupport.parkNanos(POLL.toNanos());
            }
            LockSupport.parkNanos(FLUSH.toNanos());
            work.run();
        }

        private boolean isDispatching() {
            return Stream.of(caller.getStackTrace())
                    .map(StackTraceElement::getClassName)
                    .anyMatch(name -> name.startsWith("tarn.node.") || name.startsWith("tarn.updater."));
        }

        private void end(Work work) {
            try {
                try {
                    work.run();
                } finally {
                    bundles.discardBystanders();
                }
            } catch (IOException | BundleException | RuntimeException e) {
                lateFailure.set(String.valueOf(e.getMessage()));
                LOG.error("A change to the bundles failed", e);
            } finally {
                turn.release();
            }
        }
    }
}
