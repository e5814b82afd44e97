package tarn.switchboard;

import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** A deadline on the monotonic clock. */
record MonotonicDeadline(long nanos) {
    static MonotonicDeadline after(Duration wait) {
        return new MonotonicDeadline(System.nanoTime() + wait.toNanos());
    }

    boolean hasPassed() {
        return System.nanoTime() - nanos >= 0;
    }

    MonotonicDeadline min(MonotonicDeadline other) {
        return nanos - other.nanos <= 0 ? this : other;
    }

    /** Waits once on a monitor that the caller holds. Returns false, without waiting, if the deadline has passed. */
    boolean await(Object monitor) throws InterruptedException {
        long remaining = nanos - System.nanoTime();
        TimeUnit.NANOSECONDS.timedWait(monitor, remaining);
        return remaining > 0;
    }
}
