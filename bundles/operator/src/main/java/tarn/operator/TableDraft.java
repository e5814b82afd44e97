package tarn.operator;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Rows;
import tarn.api.data.Schema;
import tarn.api.store.BatchId;
import tarn.api.store.Receipt;
import tarn.api.store.Segment;
import tarn.api.store.Write;
import tarn.kit.Thresholds.Threshold;

/** What one commit will add to one table. Nothing outside the draft changes until that commit has succeeded. */
final class TableDraft {
    private final Start start;
    private final List<Placed> placed = new ArrayList<>();
    private final List<Load> duplicates = new ArrayList<>();
    private final List<Receipt> originals = new ArrayList<>();
    private final Set<String> hashes = new HashSet<>();
    private final Map<BatchId, Receipt> receipts = new LinkedHashMap<>();
    private Schema settled;
    private Schema added = Schema.EMPTY;
    private long lastRowId;
    private @Nullable Receipt open;

    /**
     * The table as the commit found it.
     *
     * @param after this member's last {@code row_id}
     */
    record Start(String table, int member, long after, long now, Threshold threshold, RunOptions options) {}

    /** A load, and the receipt of its batch once it had joined. */
    record Placed(Load load, Receipt receipt, boolean closesBatch) {}

    TableDraft(Start start, Schema settled, @Nullable Receipt open) {
        this.start = start;
        this.settled = settled;
        this.open = open;
        this.lastRowId = start.after();
    }

    Schema settled() {
        return settled;
    }

    boolean immediate() {
        return start.threshold().immediate();
    }

    boolean loads(String hash) {
        return hashes.contains(hash);
    }

    /** Answers a load as a duplicate, once the replicas hold the batches that it repeats. */
    void addDuplicate(Load load, Collection<Receipt> repeated) {
        duplicates.add(load);
        originals.addAll(repeated);
    }

    void add(Load load, Schema grown, Supplier<BatchId> ids) {
        settled = grown;
        if (!added.equals(load.batch().schema())) {
            added = added.merge(load.batch().schema());
        }
        Receipt receipt = load.buffered() && open != null ? open : begin(load, ids.get());
        lastRowId += load.batch().rowCount();
        receipt = Filing.add(receipt, load.batch(), lastRowId);
        boolean closes = !load.buffered() || Filing.due(receipt, start.threshold(), 0);
        if (load.buffered()) {
            receipt = closes ? receipt.shown() : receipt;
            open = closes ? null : receipt;
        } else if (load.once()) {
            hashes.add(receipt.hash());
        }
        receipts.put(receipt.batch(), receipt);
        placed.add(new Placed(load, receipt, closes));
    }

    private Receipt begin(Load load, BatchId id) {
        Receipt receipt = Filing.begin(load, id, lastRowId, start.now(), start.options());
        if (load.buffered() && !start.threshold().immediate()) {
            return Filing.holding(receipt, start.threshold().micros(), start.now());
        }
        return open != null && Filing.held(open)
                ? Filing.noting(receipt, Filing.OPEN_BATCH, open.batch().id())
                : receipt;
    }

    /** The new rows, if there are any, and an empty segment at each batch that was sent again. */
    List<Segment> segments() {
        List<Segment> segments = new ArrayList<>();
        if (!placed.isEmpty()) {
            List<StampedRows.Part> parts = placed.stream()
                    .map(each -> new StampedRows.Part(
                            each.load().batch().rows(), each.receipt().batch().id()))
                    .toList();
            Rows rows = new StampedRows(parts, start.member(), start.after(), start.now());
            Write write = new Write(
                    start.table(), Schemas.withSystemColumns(added), rows, List.copyOf(receipts.values()), null);
            segments.add(new Segment(start.member(), start.after(), lastRowId, write));
        }
        for (Receipt original : originals) {
            segments.add(Segment.at(start.table(), original.batch().member(), original.lastRowId()));
        }
        return segments;
    }

    /** The size of the placed loads' JSON. */
    long bytes() {
        return placed.stream().mapToLong(each -> each.load().batch().bytes()).sum();
    }

    List<Placed> placed() {
        return placed;
    }

    List<Load> duplicates() {
        return duplicates;
    }
}
