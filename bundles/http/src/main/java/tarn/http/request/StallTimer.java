package tarn.http.request;

/**
 * Measures how long a request has waited for its client. Each byte that moves takes a millisecond off, so a slow link
 * is not stalled, and a trickle is.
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

    /** Zero while the node itself is at work on the request. */
    synchronized long nanos() {
        return waiting ? stalledNanos + (System.nanoTime() - waitingSince) : 0;
    }
}
