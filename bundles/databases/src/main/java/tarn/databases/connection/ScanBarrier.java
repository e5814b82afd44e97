package tarn.databases.connection;

import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import tarn.api.data.BlockSink;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;

/**
 * Makes several transactions look atomic to scans, by blocking new scans while they run. A scan passes the barrier with
 * its first block, when its snapshot is fixed. So a slow reader does not delay a change.
 */
public final class ScanBarrier {
    private static final int ALL_PERMITS = Integer.MAX_VALUE;
    private static final long CHANGE_TIMEOUT_SECONDS = 5;
    private static final long SCAN_TIMEOUT_SECONDS = 60;

    private final String dbms;
    private final Semaphore startPermits = new Semaphore(ALL_PERMITS, true);

    ScanBarrier(String dbms) {
        this.dbms = dbms;
    }

    public <T> T scan(BlockSink sink, Function<BlockSink, T> scan) {
        acquire(1, SCAN_TIMEOUT_SECONDS);
        AtomicBoolean started = new AtomicBoolean();
        Runnable release = () -> {
            if (!started.getAndSet(true)) {
                startPermits.release();
            }
        };
        try {
            return scan.apply(block -> {
                release.run();
                return sink.accept(block);
            });
        } finally {
            release.run();
        }
    }

    public void runAtomically(Runnable changes) {
        acquire(ALL_PERMITS, CHANGE_TIMEOUT_SECONDS);
        try {
            changes.run();
        } finally {
            startPermits.release(ALL_PERMITS);
        }
    }

    private void acquire(int permits, long seconds) {
        try {
            if (startPermits.tryAcquire(permits, seconds, TimeUnit.SECONDS)) {
                return;
            }
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        }
        throw new TarnException(ErrorCode.BUSY, "Database '" + dbms + "' is busy. Try again shortly.");
    }
}
