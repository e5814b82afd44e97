package tarn.operator.archive;

import tarn.api.store.Receipt;
import tarn.operator.archive.ArchivedBatch.ArchivePiece;

/** The batches of one table and origin that an archive file holds. Other batches may lie in between. */
public record ArchiveExtent(String table, int origin, long lastBatchId, long after, long upTo, long lastMicros) {

    static ArchiveExtent of(ArchivedBatch batch) {
        Receipt receipt = batch.receipt();
        long after =
                batch.pieces().stream().mapToLong(ArchivePiece::after).min().orElse(receipt.lastRowId());
        return new ArchiveExtent(
                receipt.table(),
                receipt.batch().member(),
                receipt.batch().id(),
                after,
                receipt.lastRowId(),
                receipt.fileTimeMicros());
    }

    public ArchiveExtent union(ArchiveExtent other) {
        return new ArchiveExtent(
                table,
                origin,
                Math.max(lastBatchId, other.lastBatchId),
                Math.min(after, other.after),
                Math.max(upTo, other.upTo),
                Math.max(lastMicros, other.lastMicros));
    }
}
