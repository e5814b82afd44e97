package tarn.operator.archive;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import tarn.api.store.Receipt;

/** The bounded queue of batches that wait for the archive. It slows loads as it fills, and refuses jobs when full. */
public final class ArchiveQueue {
    private static final long THROTTLE_BYTES = 8 << 20;
    private static final long MAX_BYTES = 6 * THROTTLE_BYTES;
    private static final long MIN_JOB_WEIGHT = 2 << 10;

    /** Intake already bounds the memory of large bodies, so their weight is capped: one must not fill the queue. */
    private static final long MAX_JOB_WEIGHT = 2 << 20;

    private static final Duration THROTTLE_TIMEOUT = Duration.ofSeconds(3);

    private final Deque<ArchiveJob> jobs = new ArrayDeque<>();
    private volatile long weight;

    record ArchiveJob(String dbms, Receipt receipt, ReceivedBodies bodies, long weight) {
        ArchiveJob(String dbms, Receipt receipt, ReceivedBodies bodies) {
            this(dbms, receipt, bodies, Math.min(MAX_JOB_WEIGHT, MIN_JOB_WEIGHT + bodies.size()));
        }
    }

    /** Delays the caller, up to a timeout, while the archive is behind. */
    public void throttle() {
        if (weight > THROTTLE_BYTES) {
            awaitWeight(THROTTLE_BYTES, THROTTLE_TIMEOUT);
        }
    }

    void awaitEmpty(Duration timeout) {
        awaitWeight(0, timeout);
    }

    synchronized boolean offer(ArchiveJob job) {
        if (weight > MAX_BYTES) {
            return false;
        }
        jobs.add(job);
        weight += job.weight();
        return true;
    }

    /** The oldest job, which counts as waiting until it is removed. */
    synchronized @Nullable ArchiveJob peek() {
        return jobs.peek();
    }

    synchronized void remove() {
        ArchiveJob done = jobs.poll();
        weight -= done == null ? 0 : done.weight();
        notifyAll();
    }

    public synchronized int size() {
        return jobs.size();
    }

    synchronized void discard() {
        jobs.forEach(job -> job.bodies().close());
        jobs.clear();
        weight = 0;
    }

    private synchronized void awaitWeight(long maxWeight, Duration timeout) {
        long deadline = System.nanoTime() + timeout.toNanos();
        try {
            while (weight > maxWeight && deadline - System.nanoTime() > 0) {
                TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
            }
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
