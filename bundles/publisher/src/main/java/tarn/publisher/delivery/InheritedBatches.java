package tarn.publisher.delivery;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.node.Settings;
import tarn.publisher.spool.PublisherSpool;
import tarn.publisher.spool.SpoolQueueKey;
import tarn.publisher.spool.SpoolTables;
import tarn.publisher.spool.SpooledBatch;

/**
 * Handles the spooled batches of a copied home, which the original node may also deliver. A cluster loads a batch once,
 * whoever sends it. But if a table has several targets, the original's choice is unknown, so the batch is moved to the
 * error directory.
 */
public final class InheritedBatches {
    private static final String SETTINGS_KIND = "publisher spool";
    private static final String SETTINGS_KEY = "inherited";
    private static final String LAST_ID_KEY = "last";

    private final PublisherSpool spool;
    private final DistributionRules distribution;
    private final BatchSender sender;
    private final long lastId;

    /** Must be constructed before the spool accepts new batches. */
    public InheritedBatches(
            Settings settings, PublisherSpool spool, DistributionRules distribution, BatchSender sender) {
        this.spool = spool;
        this.distribution = distribution;
        this.sender = sender;
        if (!settings.find(SETTINGS_KIND, SETTINGS_KEY)
                .map(saved -> saved.get(Settings.COPY_ID))
                .orElse("")
                .equals(settings.copyId())) {
            String last = Long.toString(spool.inTransaction(SpoolTables::lastId));
            settings.put(SETTINGS_KIND, SETTINGS_KEY, Map.of(Settings.COPY_ID, settings.copyId(), LAST_ID_KEY, last));
        }
        lastId = settings.find(SETTINGS_KIND, SETTINGS_KEY)
                .map(saved -> Long.parseLong(saved.getOrDefault(LAST_ID_KEY, "0")))
                .orElse(0L);
    }

    /** Runs before batches are given their targets. */
    public void rejectAmbiguous() throws IOException {
        if (lastId == 0) {
            return;
        }
        for (SpoolQueueKey queue : List.copyOf(spool.waiting().keySet())) {
            boolean more =
                    queue.target() == null && distribution.targetsOf(queue).size() > 1;
            while (more) {
                more = rejectOldest(queue);
            }
        }
    }

    private boolean rejectOldest(SpoolQueueKey queue) throws IOException {
        List<SpooledBatch> oldest = spool.inTransaction(tables -> tables.oldest(queue, 1));
        if (oldest.isEmpty() || oldest.get(0).id() > lastId) {
            return false;
        }
        SpooledBatch batch = oldest.get(0);
        sender.reject(
                batch,
                spool.inTransaction(tables -> tables.body(batch)),
                new TarnException(
                        ErrorCode.BAD_DATA,
                        "These rows were waiting when this home was copied, and the original may deliver them to any"
                                + " cluster. If no cluster's tsd_info has the file_hash " + batch.key()
                                + " and the original is gone, send them again."));
        spool.inTransaction(tables -> {
            tables.remove(batch);
            return batch;
        });
        spool.deleteFileOf(batch);
        return true;
    }
}
