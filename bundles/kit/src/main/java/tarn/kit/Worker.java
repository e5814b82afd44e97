package tarn.kit;

import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A named thread that repeats a step, with a delay in between, until it is closed. */
public final class Worker implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Worker.class);
    private static final Duration DELAY_AFTER_FAILURE = Duration.ofSeconds(1);
    private static final long GRACE_MILLIS = 100;
    private static final long JOIN_TIMEOUT_MILLIS = 4_000;

    private final Semaphore wakeUps = new Semaphore(0);
    private final Step step;
    private final Thread thread;
    private volatile boolean closed;

    /** One round of work. */
    @FunctionalInterface
    public interface Step {
        /**
         * Returns how long to wait before the next round, unless woken. A failure is logged, and the step is tried
         * again.
         */
        Duration run() throws IOException, InterruptedException;
    }

    /** Creates the thread. Call {@link #start()} once the step's owner is fully constructed. */
    public Worker(String name, Step step) {
        this.step = step;
        this.thread = new Thread(this::repeat, "tarn-" + name);
        thread.setDaemon(true);
    }

    public void start() {
        thread.start();
    }

    /** Ends the current delay, or skips the next one. */
    public void wake() {
        if (wakeUps.availablePermits() == 0) {
            wakeUps.release();
        }
    }

    /** Whether the worker has been closed. A long step should check this regularly. */
    public boolean closed() {
        return closed;
    }

    private void repeat() {
        String lastFailure = "";
        try {
            while (!closed) {
                Duration delay = DELAY_AFTER_FAILURE;
                try {
                    delay = step.run();
                    lastFailure = "";
                } catch (IOException | RuntimeException | VirtualMachineError | LinkageError failure) {
                    if (!closed && !failure.toString().equals(lastFailure)) {
                        LOG.warn("{} failed and will try again", thread.getName(), failure);
                    }
                    lastFailure = failure.toString();
                }
                if (!closed && wakeUps.tryAcquire(delay.toNanos(), TimeUnit.NANOSECONDS)) {
                    wakeUps.drainPermits();
                }
            }
        } catch (InterruptedException closing) {
            Thread.currentThread().interrupt();
        }
    }

    /** Lets a short step finish, interrupts a long one, and joins the thread. */
    @Override
    public void close() {
        closed = true;
        wakeUps.release();
        if (Thread.currentThread().equals(thread)) {
            return;
        }
        try {
            thread.join(GRACE_MILLIS);
            thread.interrupt();
            thread.join(JOIN_TIMEOUT_MILLIS);
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
