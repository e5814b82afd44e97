package tarn.operator.archive;

import java.io.IOException;
import java.util.List;
import tarn.api.store.BatchId;
import tarn.api.store.Receipt;
import tarn.api.store.RowSet;

/**
 * Tells one sweep which of a database's batches have an intact copy in a shared file. It reads only as far back in the
 * index as it is asked.
 */
final class SharedBatchLookup {
    private final ArchiveIndex index;
    private final String dbms;

    /** Batch ids, where the set usually has row ids. */
    private final RowSet archived = new RowSet();

    private long leastBatchId = Long.MAX_VALUE;
    private long leastMicros = Long.MAX_VALUE;

    SharedBatchLookup(ArchiveIndex index, String dbms) {
        this.index = index;
        this.dbms = dbms;
    }

    /** Notes a batch that has been archived since the sweep began. */
    synchronized void add(BatchId batch) {
        archived.add(batch.member(), batch.id());
    }

    /** Those of some batches that no shared file holds. */
    List<Receipt> missingAmong(List<Receipt> receipts) throws IOException {
        List<Receipt> unknown = unknownAmong(receipts);
        long batchId = unknown.stream()
                .mapToLong(receipt -> receipt.batch().id())
                .min()
                .orElse(leastBatchId);
        long micros = unknown.stream().mapToLong(Receipt::fileTimeMicros).min().orElse(leastMicros);
        if (batchId < leastBatchId || micros < leastMicros) {
            load(Math.min(batchId, leastBatchId), Math.min(micros, leastMicros));
        }
        return unknownAmong(unknown);
    }

    private synchronized List<Receipt> unknownAmong(List<Receipt> receipts) {
        return receipts.stream()
                .filter(receipt -> !archived.contains(
                        receipt.batch().member(), receipt.batch().id()))
                .toList();
    }

    private void load(long batchId, long micros) throws IOException {
        index.readFrom(dbms, ArchiveFileName.firstDayHolding(micros), record -> {
            if (record.isShared()
                    && record.extent().lastBatchId() >= batchId
                    && record.range().isIn(ArchiveFiles.readShared(index.fileOf(record)))) {
                record.batches().forEach(batch -> add(batch.receipt().batch()));
            }
        });
        leastBatchId = batchId;
        leastMicros = micros;
    }
}
