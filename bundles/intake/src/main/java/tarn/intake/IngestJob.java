package tarn.intake;

import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tarn.api.load.BufferedBody;
import tarn.api.load.IngestRequest;
import tarn.api.load.RowBatch;
import tarn.intake.json.BodyReader;
import tarn.intake.refusal.ErrorFileName;
import tarn.intake.rows.TableRows;
import tarn.intake.rows.TargetTable;
import tarn.kit.io.ContentHash;

/**
 * Received bodies, with what is needed to parse them and send their rows to the operator or the publisher.
 *
 * @param delivery has normalised names, which may be empty if there is a mapping
 * @param mappingName the topic or policy that the reader applies; null if the body is not mapped
 * @param hash the body's hash; "0" when streaming
 * @param fileId set for a watched file, so that loading it again after a crash adds no rows even if they have no time
 * @param storedTables the tables whose rows are already stored
 */
record IngestJob(
        IngestRequest delivery,
        List<BufferedBody> bodies,
        BodyReader reader,
        @Nullable String mappingName,
        String hash,
        @Nullable String fileId,
        Set<String> storedTables) {

    long totalBytes() {
        long bytes = 0;
        for (BufferedBody body : bodies) {
            bytes += body.size();
        }
        return bytes;
    }

    /** The hash under which a table's batch is registered. */
    String batchHash(TableRows table) {
        if (delivery.key() != null) {
            return delivery.key();
        }
        if (delivery.streaming()) {
            return IngestRequest.NONE;
        }
        // One body may give a table one batch per source, and each needs its own hash.
        String source = table.target().source();
        String discriminator = (source.equals(delivery.source()) ? "" : source)
                + (fileId == null || table.hasEventTime() ? "" : fileId);
        return discriminator.isEmpty() ? hash : ContentHash.of(hash + discriminator);
    }

    /** Whether the batch is skipped if the table has already loaded its hash. */
    boolean loadsOnce(TableRows table) {
        return delivery.key() != null || (!delivery.streaming() && (fileId != null || table.hasEventTime()));
    }

    RowBatch toBatch(TableRows table, long bytes, @Nullable BufferedBody original) {
        return new RowBatch(
                deliveryTo(table.target()),
                table.schema(),
                table.untypedColumns(),
                table.rows(),
                table.rowCount(),
                table.rejectedAt(),
                batchHash(table),
                loadsOnce(table),
                bytes,
                original);
    }

    IngestRequest deliveryTo(TargetTable targetTable) {
        return new IngestRequest(
                targetTable.dbms(),
                targetTable.table(),
                delivery.streaming(),
                targetTable.source(),
                delivery.instructions(),
                delivery.zone(),
                delivery.key());
    }

    ErrorFileName errorFileName() {
        boolean byTopic = mappingName != null && delivery.instructions().equals(IngestRequest.NONE);
        return new ErrorFileName(
                delivery.dbms(),
                byTopic ? Objects.requireNonNull(mappingName) : delivery.table(),
                delivery.source(),
                hash,
                delivery.instructions());
    }
}
