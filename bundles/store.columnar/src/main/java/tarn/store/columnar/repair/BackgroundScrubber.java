package tarn.store.columnar.repair;

import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.slf4j.LoggerFactory;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.kit.Worker;
import tarn.store.columnar.table.ColumnarDatabase;
import tarn.store.columnar.table.OpenDatabaseRegistry;

/** Periodically verifies every open database at a low rate, to find damage while a replica still has the rows. */
public final class BackgroundScrubber implements AutoCloseable {
    private static final Duration INITIAL_DELAY = Duration.ofMinutes(10);
    private static final int SLEEP_TO_WORK_RATIO = 19;

    private final OpenDatabaseRegistry databases;
    private final Duration period;
    private final Worker worker = new Worker("scrubber", this::scrub);
    private boolean initialDelayPassed;
    private long workStartNanos;

    public BackgroundScrubber(OpenDatabaseRegistry databases, Duration period) {
        this.databases = databases;
        this.period = period;
        if (period.compareTo(Duration.ZERO) > 0) {
            worker.start();
        }
    }

    @Override
    public void close() {
        worker.close();
    }

    private Duration scrub() {
        if (!initialDelayPassed) {
            initialDelayPassed = true;
            return Collections.min(List.of(INITIAL_DELAY, period));
        }
        for (ColumnarDatabase database : databases.onDisk()) {
            workStartNanos = System.nanoTime();
            try {
                new DatabaseVerifier(database, this::throttle).run();
            } catch (TarnException failure) {
                LoggerFactory.getLogger(BackgroundScrubber.class)
                        .debug("Cannot scrub a database. The next scrub will retry.", failure);
            }
        }
        return period;
    }

    private void throttle() {
        try {
            TimeUnit.NANOSECONDS.sleep(Math.max(1, SLEEP_TO_WORK_RATIO * (System.nanoTime() - workStartNanos)));
            workStartNanos = System.nanoTime();
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            throw new TarnException(ErrorCode.BUSY, "The store is stopping.");
        }
    }
}
