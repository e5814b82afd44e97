package tarn.publisher.spool;

import java.util.Objects;
import org.jspecify.annotations.Nullable;
import tarn.api.load.IngestRequest;

/**
 * A batch in the spool.
 *
 * @param request with the key that it loads under, and the format and options of its body
 * @param repeatable whether the same body may come again, and must then go to the same cluster
 * @param file the name of the file that holds its body; empty if the database does
 * @param arrival 0 if its rows have their own times. Otherwise batches must load in the order of this number, which is
 *     the same for those that arrived together.
 */
public record SpooledBatch(
        long id,
        SpoolQueueKey queue,
        IngestRequest request,
        boolean repeatable,
        SpoolSize size,
        String file,
        long arrival) {
    SpooledBatch withTarget(@Nullable DeliveryTarget target) {
        return new SpooledBatch(id, queue.withTarget(target), request, repeatable, size, file, arrival);
    }

    public String key() {
        return Objects.requireNonNull(request.key());
    }
}
