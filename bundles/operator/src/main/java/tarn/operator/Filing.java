package tarn.operator;

import java.util.HashMap;
import java.util.Map;
import tarn.api.load.Batch;
import tarn.api.load.Delivery;
import tarn.api.store.BatchId;
import tarn.api.store.Receipt;
import tarn.kit.Digests;
import tarn.kit.RejectedPositions;
import tarn.kit.Thresholds.Threshold;

/** Writes the receipts of this member's batches. */
final class Filing {
    /** A note on a batch that belongs in the archive: the file name's ending. */
    static final String ARCHIVE = "archive";

    /** A note on a streaming batch: the {@code row_id} before its first row. */
    static final String AFTER = "after";

    /** A note on a file's receipt: the id of the held batch that was open, which a restart finds by it. */
    static final String OPEN_BATCH = "open";

    private Filing() {}

    /** The receipt of a batch with no rows yet. */
    static Receipt begin(Load load, BatchId id, long lastRowId, long now, RunOptions options) {
        Delivery delivery = load.batch().delivery();
        Map<String, String> notes = new HashMap<>();
        String hash = load.hash();
        if (options.archive()) {
            notes.put(ARCHIVE, options.compress() ? "json.gz" : "json");
        }
        if (load.once()) {
            notes.put(Receipt.ONCE, "");
            if (load.batch().rejected() > 0) {
                notes.put(
                        RejectedPositions.NOTE,
                        RejectedPositions.encode(load.batch().rejectedAt()));
            }
        }
        if (load.buffered()) {
            notes.put(AFTER, Long.toString(lastRowId));
            notes.put(Receipt.STREAMED, "0");
            // Its content is not known yet, and equal readings must not look like one file loaded twice.
            hash = Digests.of(delivery.dbms() + " " + id + " " + now);
        }
        return new Receipt(
                id, delivery.table(), delivery.source(), hash, delivery.instructions(), now, 0, lastRowId, notes);
    }

    /** The receipt once a caller's rows have joined the batch. Sources or policies that differ become "0". */
    static Receipt add(Receipt receipt, Batch batch, long lastRowId) {
        Map<String, String> notes = new HashMap<>(receipt.notes());
        if (batch.rejected() > 0) {
            notes.put(Receipt.REJECTED, Long.toString(receipt.number(Receipt.REJECTED) + batch.rejected()));
        }
        if (notes.containsKey(Receipt.STREAMED)) {
            notes.put(Receipt.STREAMED, Long.toString(receipt.number(Receipt.STREAMED) + batch.bytes()));
        }
        return new Receipt(
                receipt.batch(),
                receipt.table(),
                receipt.source().equals(batch.delivery().source()) ? receipt.source() : "0",
                receipt.hash(),
                receipt.instructions().equals(batch.delivery().instructions()) ? receipt.instructions() : "0",
                receipt.fileTimeMicros(),
                receipt.rows() + batch.rowCount(),
                lastRowId,
                notes);
    }

    static Receipt noting(Receipt receipt, String note, long value) {
        Map<String, String> notes = new HashMap<>(receipt.notes());
        notes.put(note, Long.toString(value));
        return receipt.with(receipt.rows(), notes);
    }

    /** The receipt of a batch that is held back for some time from now. */
    static Receipt holding(Receipt receipt, long micros, long now) {
        return noting(noting(receipt, Receipt.HELD_FOR, micros), Receipt.HELD_UNTIL, now + micros);
    }

    static boolean held(Receipt receipt) {
        return receipt.notes().containsKey(Receipt.HELD_UNTIL);
    }

    /** How long it is until time seals an open batch. */
    static long microsLeft(Receipt open, Threshold threshold, long ageMicros) {
        long byAge = threshold.micros() - ageMicros;
        return held(open) ? Math.min(byAge, open.number(Receipt.HELD_FOR)) : byAge;
    }

    /** Whether an open batch can take no more: it is full or old, or was opened under the other {@code write_immediate}. */
    static boolean due(Receipt open, Threshold threshold, long ageMicros) {
        return open.number(Receipt.STREAMED) >= threshold.bytes()
                || microsLeft(open, threshold, ageMicros) <= 0
                || held(open) == threshold.immediate();
    }
}
