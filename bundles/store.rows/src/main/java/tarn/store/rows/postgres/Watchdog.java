package tarn.store.rows.postgres;

import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Limits how long sending may block, since a socket's timeout covers only reading. One timer serves many sends. */
final class Watchdog {
    private final long patienceNanos;
    private final Runnable cut;
    private boolean sending;
    private boolean timerRunning;
    private long deadline;

    /** @param cut makes a blocked send fail, from another thread */
    Watchdog(Duration patience, Runnable cut) {
        patienceNanos = patience.toNanos();
        this.cut = cut;
    }

    void watch(Send send) throws SQLException {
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
        deadline = System.nanoTime() + patienceNanos;
        if (!timerRunning) {
            checkIn(patienceNanos);
        }
    }

    private void checkIn(long nanos) {
        timerRunning = true;
        CompletableFuture.delayedExecutor(nanos, TimeUnit.NANOSECONDS).execute(() -> {
            if (isOverdue()) {
                cut.run();
            }
        });
    }

    private synchronized boolean isOverdue() {
        timerRunning = false;
        long left = deadline - System.nanoTime();
        if (sending && left > 0) {
            checkIn(left);
        }
        return sending && left <= 0;
    }

    interface Send {
        void run() throws SQLException;
    }
}
