package tarn.intake;

import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tarn.api.load.BufferedBody;
import tarn.api.load.IngestRequest;
import tarn.api.load.RowBatch;
import tarn.intake.decode.BodyReader;
import tarn.intake.rejection.ErrorFileName;
import tarn.intake.rows.TableRows;
import tarn.intake.rows.TargetTable;
import tarn.kit.io.ContentHash;

/**
 * Received bodies, with what is needed to parse them and send their rows to the operator or the publisher.
 *
 * @param request has normalised names, which may be empty if there is a mapping
 * @param mappingName the topic or policy that the reader applies; null if the body is not mapped
 * @param hash the body's hash; "0" when streaming
 * @param fileId set for a watched file, so that loading it again after a crash adds no rows even if they have no time
 * @param storedTables the tables whose rows are already stored
 */
record IngestJob(
        IngestRequest request,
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
        if (request.key() != null) {
            return request.key();
        }
        if (request.streaming()) {
            return IngestRequest.NONE;
        }
        // One body may give a table one batch per source, and each needs its own hash.
        String source = table.target().source();
        String discriminator = (source.equals(request.source()) ? "" : source)
                + (fileId == null || table.hasEventTime() ? "" : fileId);
        return discriminator.isEmpty() ? hash : ContentHash.of(hash + discriminator);
    }

    /** Whether the batch is skipped if the table has already loaded its hash. */
    boolean loadsOnce(TableRows table) {
        return request.key() != null || (!request.streaming() && (fileId != null || table.hasEventTime()));
    }

    RowBatch toBatch(TableRows table, long bytes, @Nullable BufferedBody original) {
        return new RowBatch(
                requestFor(table.target()),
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

    IngestRequest requestFor(TargetTable target) {
        return new IngestRequest(
                target.dbms(),
                target.table(),
                request.streaming(),
                target.source(),
                request.instructions(),
                request.zone(),
                request.key());
    }

    ErrorFileName errorFileName() {
        boolean byTopic = mappingName != null && request.instructions().equals(IngestRequest.NONE);
        return new ErrorFileName(
                request.dbms(),
                byTopic ? Objects.requireNonNull(mappingName) : request.table(),
                request.source(),
                hash,
                request.instructions());
    }
}
