package tarn.switchboard;

import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** A moment on the monotonic clock. */
record Deadline(long nanos) {
    static Deadline after(Duration wait) {
        return new Deadline(System.nanoTime() + wait.toNanos());
    }

    boolean passed() {
        return System.nanoTime() - nanos >= 0;
    }

    Deadline orSooner(Deadline other) {
        return nanos - other.nanos <= 0 ? this : other;
    }

    /** Waits once on a monitor that the caller holds. Returns false, without waiting, if the moment has passed. */
    boolean await(Object monitor) throws InterruptedException {
        long left = nanos - System.nanoTime();
        TimeUnit.NANOSECONDS.timedWait(monitor, left);
        return left > 0;
    }
}
