package tarn.publisher;

import java.util.Objects;
import org.jspecify.annotations.Nullable;
import tarn.api.load.Delivery;

/**
 * A batch in the spool.
 *
 * @param delivery with the key that it loads under
 * @param repeatable whether the same body may come again, and must then go to the same cluster
 * @param file the name of the file that holds its body; empty if the database does
 */
record SpooledBatch(long id, Lane lane, Delivery delivery, boolean repeatable, Amount amount, String file) {
    SpooledBatch to(@Nullable Target target) {
        return new SpooledBatch(id, lane.to(target), delivery, repeatable, amount, file);
    }

    String key() {
        return Objects.requireNonNull(delivery.key());
    }
}
