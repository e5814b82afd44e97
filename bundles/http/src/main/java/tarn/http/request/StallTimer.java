package tarn.http.request;

/**
 * Measures how long a request has waited for its client. Each byte transferred takes a millisecond off, so only a
 * client slower than 1,000 bytes a second counts as stalled.
 */
final class StallTimer {
    private static final long NANOS_PER_BYTE = 1_000_000;

    private long stalledNanos;
    private long waitingSince;
    private boolean waiting;

    synchronized void beginWait() {
        waitingSince = System.nanoTime();
        waiting = true;
    }

    synchronized void endWait(long bytesMoved) {
        stalledNanos = Math.max(0, (waiting ? nanos() : stalledNanos) - bytesMoved * NANOS_PER_BYTE);
        waiting = false;
    }

    /** Zero unless the request is waiting for its client right now. */
    synchronized long nanos() {
        return waiting ? stalledNanos + (System.nanoTime() - waitingSince) : 0;
    }
}
