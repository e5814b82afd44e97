package tarn.intake;

import java.util.LinkedHashMap;
import java.util.Map;
import tarn.api.load.IngestRequest;
import tarn.api.wiring.Switchboard;
import tarn.intake.rows.TargetTable;

/**
 * The bytes that recent idempotency keys came with. A body with times is registered under its own hash and not its
 * key's, so no receipt would show that its key is used again for other bytes.
 */
final class RecentIdempotencyKeys {
    private static final int MAX_KEYS = 4_096;

    private final Map<String, String> bodyHashes;

    RecentIdempotencyKeys(Switchboard switchboard) {
        bodyHashes = switchboard.retain("intake.idempotency.keys", LinkedHashMap::new);
    }

    /** Refuses a job whose key came to the table with other bytes. */
    void check(IngestJob job, TargetTable target) {
        if (!job.request().idempotencyKey().isEmpty()) {
            String key = job.identity().keyHash(job.request(), target);
            synchronized (bodyHashes) {
                String hash = job.identity().hash();
                if (!bodyHashes.getOrDefault(key, hash).equals(hash)) {
                    throw IngestRequest.keyReused(target.toString());
                }
            }
        }
    }

    /** Records that the table has the job's rows. */
    void add(IngestJob job, TargetTable target) {
        if (!job.request().idempotencyKey().isEmpty()) {
            String key = job.identity().keyHash(job.request(), target);
            synchronized (bodyHashes) {
                bodyHashes.put(key, job.identity().hash());
                if (bodyHashes.size() > MAX_KEYS) {
                    bodyHashes.remove(bodyHashes.keySet().iterator().next());
                }
            }
        }
    }
}
