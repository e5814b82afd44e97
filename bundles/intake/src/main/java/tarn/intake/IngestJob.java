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
 * Received bodies on their way to the operator or the publisher.
 *
 * @param delivery with normalised names, which may be empty if there is a mapping
 * @param mappingName the name of the topic or policy that the reader applies; null if it reads the body plainly
 * @param hash of the body; "0" when streaming
 * @param fileId set for a watched file. It makes a repeat after a crash harmless even if the rows have no time.
 * @param storedTables the tables that have their rows already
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

    /** The hash that a table's rows are registered under. */
    String batchHash(TableRows table) {
        if (delivery.key() != null) {
            return delivery.key();
        }
        if (delivery.streaming()) {
            return IngestRequest.NONE;
        }
        // One body may give a table a batch for each of several sources.
        String source = table.target().source();
        String discriminator = (source.equals(delivery.source()) ? "" : source)
                + (fileId == null || table.hasEventTime() ? "" : fileId);
        return discriminator.isEmpty() ? hash : ContentHash.of(hash + discriminator);
    }

    /** Whether a table that has loaded that hash skips the rows. */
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
