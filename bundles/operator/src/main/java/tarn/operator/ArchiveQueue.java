package tarn.operator;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import tarn.api.store.Receipt;

/** The batches that wait for the archive. When it fills, loads slow down, and past that it takes no more. */
final class ArchiveQueue {
    private static final long COMFORTABLE_BYTES = 8 << 20;
    private static final long MOST_BYTES = 6 * COMFORTABLE_BYTES;
    private static final long LEAST_WEIGHT = 2 << 10;

    /**
     * Intake bounds the memory of large bodies, so these count only as work, and one of them must not fill the queue.
     */
    private static final long GREATEST_WEIGHT = 2 << 20;

    private static final Duration PATIENCE = Duration.ofSeconds(3);

    private final Deque<Job> jobs = new ArrayDeque<>();
    private volatile long weight;

    record Job(String dbms, Receipt receipt, Original original, long weight) {
        Job(String dbms, Receipt receipt, Original original) {
            this(dbms, receipt, original, Math.min(GREATEST_WEIGHT, LEAST_WEIGHT + original.size()));
        }
    }

    /** Holds a load back for a while if the archive is behind. */
    void awaitRoom() {
        if (weight > COMFORTABLE_BYTES) {
            awaitWeight(COMFORTABLE_BYTES, PATIENCE);
        }
    }

    void awaitEmpty(Duration patience) {
        awaitWeight(0, patience);
    }

    synchronized boolean offer(Job job) {
        if (weight > MOST_BYTES) {
            return false;
        }
        jobs.add(job);
        weight += job.weight();
        return true;
    }

    /** The oldest job, which counts as waiting until it is removed. */
    synchronized @Nullable Job peek() {
        return jobs.peek();
    }

    synchronized void remove() {
        Job done = jobs.poll();
        weight -= done == null ? 0 : done.weight();
        notifyAll();
    }

    synchronized int size() {
        return jobs.size();
    }

    synchronized void discard() {
        jobs.forEach(job -> job.original().close());
        jobs.clear();
        weight = 0;
    }

    private synchronized void awaitWeight(long most, Duration patience) {
        long deadline = System.nanoTime() + patience.toNanos();
        try {
            while (weight > most && deadline - System.nanoTime() > 0) {
                TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
            }
        } catch (InterruptedException stopping) {
            Thread.currentThread().interrupt();
        }
    }
}
