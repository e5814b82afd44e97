package tarn.intake;

import org.jspecify.annotations.Nullable;
import tarn.api.load.IngestRequest;
import tarn.api.load.RowBatch;
import tarn.intake.rows.TargetTable;
import tarn.kit.io.ContentHash;

/**
 * How a request is recognised when it comes again. A body is a resend if its bytes repeat and it gives its rows their
 * times. Without times, equal bytes are a new reading, unless the sender's key or a watched file's id says otherwise.
 *
 * @param hash of the body; "0" if nothing needs it
 * @param mayBeResend false for streaming PUTs and broker messages
 * @param topic what besides the bytes decides the rows of a mapped POST; otherwise empty
 * @param fileId set for a watched file
 */
record BodyIdentity(
        String hash,
        boolean mayBeResend,
        String topic,
        @Nullable String fileId) {
    static final BodyIdentity NONE = new BodyIdentity(IngestRequest.NONE, false, "", null);

    /** How one table's batch is registered. See {@link RowBatch}. */
    record BatchIdentity(String hash, boolean deduplicate, String bodyHash) {}

    /** The hash under which a sender's key is known to one table. Devices on other topics may use the same keys. */
    String keyHash(IngestRequest request, TargetTable target) {
        return ContentHash.of(String.join(
                "\n",
                IngestRequest.IDEMPOTENCY_KEY,
                target.toString(),
                target.source(),
                topic,
                request.idempotencyKey()));
    }

    /**
     * @param hasEventTime whether the body gives any of its tables times. One is enough to recognise the whole body.
     */
    BatchIdentity ofBatch(IngestRequest request, TargetTable target, boolean hasEventTime) {
        if (request.key() != null) {
            return new BatchIdentity(request.key(), true, "");
        }
        boolean knownByBytes = mayBeResend && hasEventTime;
        if (!knownByBytes && !request.idempotencyKey().isEmpty()) {
            return new BatchIdentity(keyHash(request, target), true, hash);
        }
        if (!knownByBytes && request.streaming()) {
            return new BatchIdentity(IngestRequest.NONE, false, "");
        }
        // One body may give a table one batch per source, and each needs its own hash.
        String discriminator = topic
                + (target.source().equals(request.source()) ? "" : target.source())
                + (fileId == null || knownByBytes ? "" : fileId);
        return new BatchIdentity(
                discriminator.isEmpty() ? hash : ContentHash.of(hash + discriminator),
                knownByBytes || fileId != null,
                "");
    }
}
