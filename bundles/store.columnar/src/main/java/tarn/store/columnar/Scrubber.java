package tarn.store.columnar;

import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.slf4j.LoggerFactory;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.kit.Worker;
import tarn.store.columnar.table.OpenDatabase;
import tarn.store.columnar.table.Verifier;

/** Now and then reads every open database slowly, to find damage while a replica still has the rows. */
final class Scrubber implements AutoCloseable {
    private static final Duration FIRST_WAIT = Duration.ofMinutes(10);
    private static final int REST_PER_WORK = 19;

    private final OpenDatabases databases;
    private final Duration period;
    private final Worker worker = new Worker("scrubber", this::scrub);
    private boolean waited;
    private long restedAt;

    Scrubber(OpenDatabases databases, Duration period) {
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
        if (!waited) {
            waited = true;
            return Collections.min(List.of(FIRST_WAIT, period));
        }
        for (OpenDatabase database : databases.onDisk()) {
            restedAt = System.nanoTime();
            try {
                new Verifier(database, this::rest).run();
            } catch (TarnException failure) {
                LoggerFactory.getLogger(Scrubber.class).debug("A database is left for the next scrub", failure);
            }
        }
        return period;
    }

    private void rest() {
        try {
            TimeUnit.NANOSECONDS.sleep(Math.max(1, REST_PER_WORK * (System.nanoTime() - restedAt)));
            restedAt = System.nanoTime();
        } catch (InterruptedException stopping) {
            Thread.currentThread().interrupt();
            throw new TarnException(ErrorCode.BUSY, "The store is stopping.");
        }
    }
}
