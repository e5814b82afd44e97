package tarn.operator.write;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Rows;
import tarn.api.data.Schema;
import tarn.api.query.MaterializedView;
import tarn.api.store.BatchId;
import tarn.api.store.HighWaterMarks;
import tarn.api.store.Receipt;
import tarn.api.store.RowSegment;
import tarn.api.store.Write;
import tarn.kit.load.BufferThresholds.BufferThreshold;
import tarn.operator.batch.BatchReceipts;
import tarn.operator.batch.LoadRequest;
import tarn.operator.batch.StagedLoad;
import tarn.operator.batch.StampedRows;
import tarn.operator.batch.StampedRows.BatchRows;

/** What one commit will add to one table. Nothing outside this object changes until the commit succeeds. */
final class PendingTableWrite {
    private final TableWriteStart start;
    private final List<StagedLoad> staged = new ArrayList<>();
    private final List<LoadRequest> duplicates = new ArrayList<>();
    private final List<Receipt> duplicatedReceipts = new ArrayList<>();
    private final Set<String> hashes = new HashSet<>();
    private final Map<BatchId, Receipt> receipts = new LinkedHashMap<>();
    private Schema schema;
    private Schema addedColumns = Schema.EMPTY;
    private long lastRowId;
    private @Nullable Receipt openBatch;
    private @Nullable String seenRows;

    /**
     * The table as the commit found it.
     *
     * @param after this member's last {@code row_id}
     * @param counter the {@link Receipt#COUNTER} of its new batches; 0 if the table has never had a key
     */
    record TableWriteStart(
            String table,
            int member,
            long after,
            Map<Integer, Long> highWaterMarks,
            long now,
            long counter,
            BufferThreshold threshold,
            OperatorOptions options) {}

    PendingTableWrite(TableWriteStart start, Schema schema, @Nullable Receipt openBatch) {
        this.start = start;
        this.schema = schema;
        this.openBatch = openBatch;
        this.lastRowId = start.after();
    }

    Schema schema() {
        return schema;
    }

    boolean isImmediate() {
        return start.threshold().immediate();
    }

    boolean containsHash(String hash) {
        return hashes.contains(hash);
    }

    /** Stages a duplicate. It is answered only once the replicas hold the batches that it repeats. */
    void addDuplicate(LoadRequest load, Collection<Receipt> earlier) {
        duplicates.add(load);
        duplicatedReceipts.addAll(earlier);
    }

    /** Gives the files that are added from now on the note {@link Receipt#SEEN}. */
    void noteSeenRows() {
        Map<Integer, Long> others = new HashMap<>(start.highWaterMarks());
        others.keySet().removeIf(member -> member == start.member() || HighWaterMarks.countsChanges(member));
        seenRows = HighWaterMarks.format(others);
    }

    void add(LoadRequest load, Schema widened, Supplier<BatchId> ids) {
        schema = widened;
        if (!addedColumns.equals(load.batch().schema())) {
            addedColumns = addedColumns.merge(load.batch().schema());
        }
        Receipt receipt = load.isBuffered() && openBatch != null ? openBatch : beginBatch(load, ids.get());
        lastRowId += load.batch().rowCount();
        receipt = BatchReceipts.withRows(receipt, load.batch(), lastRowId);
        boolean closesBatch = !load.isBuffered() || BatchReceipts.isDue(receipt, start.threshold(), 0);
        if (load.isBuffered()) {
            receipt = closesBatch ? receipt.released() : receipt;
            openBatch = closesBatch ? null : receipt;
        } else if (load.isDeduplicated()) {
            hashes.add(receipt.hash());
        }
        receipts.put(receipt.batch(), receipt);
        staged.add(new StagedLoad(load, receipt, closesBatch));
    }

    private Receipt beginBatch(LoadRequest load, BatchId id) {
        Receipt receipt = BatchReceipts.newReceipt(
                load,
                id,
                lastRowId,
                start.now(),
                MaterializedView.isStateTable(start.table())
                        ? null
                        : start.options().archiveExtension(load.batch().extension()));
        if (start.counter() > 0) {
            receipt = BatchReceipts.withNote(receipt, Receipt.COUNTER, start.counter());
        }
        if (seenRows != null && load.isDeduplicated()) {
            receipt = BatchReceipts.withNote(receipt, Receipt.SEEN, seenRows);
        }
        if (load.isBuffered() && !start.threshold().immediate()) {
            return BatchReceipts.withHold(receipt, start.threshold().micros(), start.now());
        }
        return openBatch != null && BatchReceipts.isHeld(openBatch)
                ? BatchReceipts.withNote(
                        receipt,
                        BatchReceipts.OPEN_BATCH_NOTE,
                        openBatch.batch().id())
                : receipt;
    }

    /** The new rows, if there are any, and an empty segment at each batch that was sent again. */
    List<RowSegment> segments() {
        List<RowSegment> segments = new ArrayList<>();
        if (!staged.isEmpty()) {
            List<BatchRows> parts = staged.stream()
                    .map(each -> new BatchRows(
                            each.load().batch().rows(), each.receipt().batch().id()))
                    .toList();
            Rows rows = new StampedRows(parts, start.member(), start.after(), start.now());
            Write write = new Write(
                    start.table(),
                    LoadSchemas.ofWrite(addedColumns, schema),
                    rows,
                    List.copyOf(receipts.values()),
                    null);
            segments.add(new RowSegment(start.member(), start.after(), lastRowId, write));
        }
        for (Receipt original : duplicatedReceipts) {
            segments.add(RowSegment.at(start.table(), original.batch().member(), original.lastRowId()));
        }
        return segments;
    }

    long jsonBytes() {
        return staged.stream().mapToLong(each -> each.load().batch().bytes()).sum();
    }

    List<StagedLoad> staged() {
        return staged;
    }

    List<LoadRequest> duplicates() {
        return duplicates;
    }
}
