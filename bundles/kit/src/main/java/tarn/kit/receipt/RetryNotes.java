package tarn.kit.receipt;

import java.time.Duration;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import tarn.api.load.IngestRequest;
import tarn.api.load.RetryIdentity;
import tarn.api.store.Receipt;

/** The notes by which a receipt knows a retry of its request, so that a retry does not bring deleted rows back. */
public final class RetryNotes {
    /** On a batch that is registered under an idempotency key: the hash of the bytes that came with the key. */
    public static final String BODY_HASH = "body";

    /** How long a request with a key, or from a publisher, is at least known by its receipt. */
    public static final Duration RETRY_PERIOD = Duration.ofDays(7);

    private static final String KEY = "key";
    private static final String PUBLISHER = "publisher";
    private static final String POSITION = "position";
    private static final String OLDEST_WAITING = "oldest_waiting";

    private RetryNotes() {}

    /** Notes how a retry is recognised. The hash of the body is empty unless the batch has an idempotency key. */
    public static void add(Map<String, String> notes, RetryIdentity retry, String bodyHash) {
        if (!bodyHash.isEmpty()) {
            notes.put(BODY_HASH, bodyHash);
        } else if (!retry.key().isEmpty()) {
            notes.put(KEY, retry.key());
        }
        if (!retry.publisher().isEmpty()) {
            notes.put(PUBLISHER, retry.publisher());
            notes.put(POSITION, Long.toString(retry.position()));
            notes.put(OLDEST_WAITING, Long.toString(retry.oldestWaiting()));
        }
    }

    /** Whether a request repeats the very one that a receipt of the same hash records. */
    public static boolean isRetry(IngestRequest request, Receipt earlier) {
        RetryIdentity retry = request.retry();
        // The hash of a streamed batch, or one that stands for a key, is no other request's.
        return request.streaming()
                || earlier.notes().containsKey(BODY_HASH)
                || retry.key().equals(earlier.notes().get(KEY))
                || (retry.publisher().equals(earlier.notes().get(PUBLISHER))
                        && retry.position() == earlier.number(POSITION));
    }

    /** Records, by publisher, the lowest position that may still be retried as far as a receipt tells. */
    public static void advance(Map<String, Long> oldestWaiting, Receipt receipt) {
        String publisher = receipt.notes().get(PUBLISHER);
        if (publisher != null) {
            oldestWaiting.merge(publisher, receipt.number(OLDEST_WAITING), Math::max);
        }
    }

    /** Whether a receipt must outlive its rows, because its request may yet be retried. */
    public static boolean mayBeRetried(Receipt receipt, Map<String, Long> oldestWaiting, long nowMicros) {
        Map<String, String> notes = receipt.notes();
        String publisher = notes.get(PUBLISHER);
        if (publisher != null && receipt.number(POSITION) >= oldestWaiting.getOrDefault(publisher, 0L)) {
            return true;
        }
        return (publisher != null || notes.containsKey(KEY) || notes.containsKey(BODY_HASH))
                && nowMicros - receipt.fileTimeMicros() < TimeUnit.MICROSECONDS.convert(RETRY_PERIOD);
    }
}
