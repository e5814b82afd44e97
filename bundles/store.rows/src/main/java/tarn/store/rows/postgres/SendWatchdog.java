package tarn.store.rows.postgres;

import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * Aborts a send that blocks for too long, because a socket's timeout covers only reads. One timer serves many sends.
 */
final class SendWatchdog {
    private final long timeoutNanos;
    private final Runnable abort;
    private boolean sending;
    private boolean timerRunning;
    private long deadline;

    /** The watchdog runs {@code abort} on another thread, to make a blocked send fail. */
    SendWatchdog(Duration timeout, Runnable abort) {
        timeoutNanos = timeout.toNanos();
        this.abort = abort;
    }

    void watch(BlockingSend send) throws SQLException {
        begin();
        try {
            send.run();
        } finally {
            synchronized (this) {
                sending = false;
            }
        }
    }

    private synchronized void begin() {
        sending = true;
        deadline = System.nanoTime() + timeoutNanos;
        if (!timerRunning) {
            scheduleCheck(timeoutNanos);
        }
    }

    private void scheduleCheck(long nanos) {
        timerRunning = true;
        CompletableFuture.delayedExecutor(nanos, TimeUnit.NANOSECONDS).execute(() -> {
            if (checkOverdue()) {
                abort.run();
            }
        });
    }

    private synchronized boolean checkOverdue() {
        timerRunning = false;
        long left = deadline - System.nanoTime();
        if (sending && left > 0) {
            scheduleCheck(left);
        }
        return sending && left <= 0;
    }

    interface BlockingSend {
        void run() throws SQLException;
    }
}
