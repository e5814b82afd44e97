package tarn.publisher;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.node.Settings;

/**
 * The batches that came with a copied home, and that the original may deliver too. One cluster loads a batch once, however
 * many send it. Where there is a choice of clusters the original's choice is unknown, so such a batch is set aside.
 */
final class InheritedBatches {
    private static final String KIND = "publisher spool";
    private static final String KEY = "inherited";
    private static final String LAST = "last";

    private final Spool spool;
    private final Distribution distribution;
    private final Sender sender;
    private final long lastId;

    /** Must be made before the spool takes new batches. */
    InheritedBatches(Settings settings, Spool spool, Distribution distribution, Sender sender) {
        this.spool = spool;
        this.distribution = distribution;
        this.sender = sender;
        if (!settings.find(KIND, KEY)
                .map(saved -> saved.get(Settings.COPY_ID))
                .orElse("")
                .equals(settings.copyId())) {
            String last = Long.toString(spool.inTransaction(SpoolTables::lastId));
            settings.put(KIND, KEY, Map.of(Settings.COPY_ID, settings.copyId(), LAST, last));
        }
        lastId = settings.find(KIND, KEY)
                .map(saved -> Long.parseLong(saved.getOrDefault(LAST, "0")))
                .orElse(0L);
    }

    /** Runs before batches are given their targets. */
    void setAsideAmbiguous() throws IOException {
        for (Lane lane :
                lastId == 0 ? List.<Lane>of() : List.copyOf(spool.waiting().keySet())) {
            boolean more = lane.target() == null && distribution.targetsOf(lane).size() > 1;
            while (more) {
                more = setAsideOldest(lane);
            }
        }
    }

    private boolean setAsideOldest(Lane lane) throws IOException {
        List<SpooledBatch> oldest = spool.inTransaction(tables -> tables.oldest(lane, 1));
        if (oldest.isEmpty() || oldest.get(0).id() > lastId) {
            return false;
        }
        SpooledBatch batch = oldest.get(0);
        sender.setAside(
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
