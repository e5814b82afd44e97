package tarn.databases;

import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import tarn.api.data.BlockSink;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;

/**
 * Keeps scans from starting between two transactions that are only right together. A scan that has given a block has
 * chosen the state that it reads, so a slow reader holds nothing up.
 */
final class Curtain {
    private static final int EVERY_SCAN = Integer.MAX_VALUE;
    private static final long CHANGE_PATIENCE_SECONDS = 5;
    private static final long SCAN_PATIENCE_SECONDS = 60;

    private final String dbms;
    private final Semaphore starting = new Semaphore(EVERY_SCAN, true);

    Curtain(String dbms) {
        this.dbms = dbms;
    }

    <T> T scan(BlockSink sink, Function<BlockSink, T> scan) {
        acquire(1, SCAN_PATIENCE_SECONDS);
        AtomicBoolean started = new AtomicBoolean();
        Runnable release = () -> {
            if (!started.getAndSet(true)) {
                starting.release();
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

    void behind(Runnable changes) {
        acquire(EVERY_SCAN, CHANGE_PATIENCE_SECONDS);
        try {
            changes.run();
        } finally {
            starting.release(EVERY_SCAN);
        }
    }

    private void acquire(int permits, long seconds) {
        try {
            if (starting.tryAcquire(permits, seconds, TimeUnit.SECONDS)) {
                return;
            }
        } catch (InterruptedException stopping) {
            Thread.currentThread().interrupt();
        }
        throw new TarnException(ErrorCode.BUSY, "Database '" + dbms + "' is busy. Try again shortly.");
    }
}
