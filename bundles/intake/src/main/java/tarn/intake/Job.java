package tarn.intake;

import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tarn.api.load.Batch;
import tarn.api.load.Body;
import tarn.api.load.Delivery;
import tarn.intake.json.BodyReader;
import tarn.intake.refusal.Refusal;
import tarn.intake.rows.TableRows;
import tarn.intake.rows.Target;
import tarn.kit.Digests;

/**
 * Received bodies on their way to the operator or the publisher.
 *
 * @param delivery with normalised names, which may be empty if there is a mapping
 * @param mapping the name of the topic or policy that the reader applies; null if it reads the body plainly
 * @param hash of the body; "0" when streaming
 * @param fileId set for a watched file. It makes a repeat after a crash harmless even if the rows have no time.
 * @param stored the tables that have their rows already
 */
record Job(
        Delivery delivery,
        List<Body> bodies,
        BodyReader reader,
        @Nullable String mapping,
        String hash,
        @Nullable String fileId,
        Set<String> stored) {

    long bytes() {
        long bytes = 0;
        for (Body body : bodies) {
            bytes += body.size();
        }
        return bytes;
    }

    /** The hash that a table's rows are registered under. */
    String hashOf(TableRows table) {
        if (delivery.key() != null) {
            return delivery.key();
        }
        if (delivery.streaming()) {
            return Delivery.NONE;
        }
        // One body may give a table a batch for each of several sources.
        String source = table.target().source();
        String apart =
                (source.equals(delivery.source()) ? "" : source) + (fileId == null || table.timed() ? "" : fileId);
        return apart.isEmpty() ? hash : Digests.of(hash + apart);
    }

    /** Whether a table that has loaded that hash skips the rows. */
    boolean once(TableRows table) {
        return delivery.key() != null || (!delivery.streaming() && (fileId != null || table.timed()));
    }

    Batch batchOf(TableRows table, long bytes, @Nullable Body original) {
        return new Batch(
                deliveryTo(table.target()),
                table.schema(),
                table.untyped(),
                table.rows(),
                table.count(),
                table.rejectedAt(),
                hashOf(table),
                once(table),
                bytes,
                original);
    }

    Delivery deliveryTo(Target target) {
        return new Delivery(
                target.dbms(),
                target.table(),
                delivery.streaming(),
                target.source(),
                delivery.instructions(),
                delivery.zone(),
                delivery.key());
    }

    Refusal refusal() {
        boolean byTopic = mapping != null && delivery.instructions().equals(Delivery.NONE);
        return new Refusal(
                delivery.dbms(),
                byTopic ? Objects.requireNonNull(mapping) : delivery.table(),
                delivery.source(),
                hash,
                delivery.instructions());
    }
}
