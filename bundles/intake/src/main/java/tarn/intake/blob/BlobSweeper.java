package tarn.intake.blob;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.ThreadLocalRandom;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tarn.api.command.Cancellation;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.node.Home;
import tarn.api.node.Launch;
import tarn.api.recovery.CommitRecords;
import tarn.api.store.DatabaseCatalog;
import tarn.api.wiring.Switchboard;
import tarn.kit.Worker;

/** Runs the {@link BlobSweep} in the background. */
@Component(immediate = true)
public final class BlobSweeper {
    private static final Logger LOG = LoggerFactory.getLogger(BlobSweeper.class);

    /** A sweep reads all the text that the node stores, so it may take one part in so many of the time. */
    private static final int REST_FACTOR = 100;

    private static final int SWEEPS_PER_GRACE = 12;

    private final Cancellation cancellation = new Cancellation();
    private final Worker worker;

    @Activate
    public BlobSweeper(
            @Reference Launch launch,
            @Reference Switchboard switchboard,
            @Reference Home home,
            @Reference DatabaseCatalog databases,
            @Reference CommitRecords records) {
        // A blob is written before its row commits, and must not go in between.
        Duration grace = Duration.ofSeconds(Math.max(1, launch.number("blob.grace.seconds", 3_600)));
        BlobSweep sweep = new BlobSweep(new BlobMarkers(home), databases, records);
        worker = new Worker("blob-sweep", () -> {
            switchboard.awaitStart();
            long start = System.nanoTime();
            if (switchboard.provides(DatabaseCatalog.class)) {
                run(sweep, grace);
            }
            return grace.dividedBy(SWEEPS_PER_GRACE).plusNanos((System.nanoTime() - start) * REST_FACTOR);
        });
        worker.start();
    }

    private void run(BlobSweep sweep, Duration grace) {
        try {
            long deleted = sweep.run(
                    Instant.now().minus(grace), ThreadLocalRandom.current().nextLong(), cancellation);
            if (deleted > 0) {
                LOG.info("Deleted {} blobs, since no row names them", deleted);
            }
        } catch (IOException | TarnException failure) {
            if (!worker.closed()) {
                LOG.warn("Cannot look for blobs that no row names: {}", failure.getMessage());
            }
        }
    }

    @Deactivate
    void deactivate() {
        cancellation.cancel(new TarnException(ErrorCode.CANCELLED, "The bundle is stopping."));
        worker.close();
    }
}
