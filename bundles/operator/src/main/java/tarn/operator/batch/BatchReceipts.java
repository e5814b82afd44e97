package tarn.operator.batch;

import java.time.ZoneId;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tarn.api.decode.InputOptions;
import tarn.api.load.IngestRequest;
import tarn.api.load.RowBatch;
import tarn.api.store.BatchId;
import tarn.api.store.Receipt;
import tarn.kit.io.ContentHash;
import tarn.kit.load.BufferThresholds.BufferThreshold;
import tarn.kit.load.InputOptionsCodec;
import tarn.kit.receipt.RejectedPositions;
import tarn.kit.receipt.RetryNotes;

/** Builds and inspects the receipts of this member's batches. */
public final class BatchReceipts {
    /** Marks a batch that is to be archived. The value is the extension of its file. */
    public static final String ARCHIVE_NOTE = "archive";

    /** The options that the name of the archive file has, if any. */
    public static final String ARCHIVE_OPTIONS_NOTE = "archive_options";

    /** Marks a watched file or a large body, which shares its archive file with no other batch. */
    private static final String OWN_FILE_NOTE = "own_file";

    /** On a file's receipt: the id of the held batch that was open then. A restart finds that batch through it. */
    public static final String OPEN_BATCH_NOTE = "open";

    private BatchReceipts() {}

    /** Whether a batch has the idempotency key of an earlier one, but other bytes. */
    public static boolean reusesKey(RowBatch batch, Receipt earlier) {
        return !batch.bodyHash().isEmpty()
                && !earlier.notes()
                        .getOrDefault(RetryNotes.BODY_HASH, batch.bodyHash())
                        .equals(batch.bodyHash());
    }

    /**
     * The receipt of a batch with no rows yet.
     *
     * @param archiveExtension that of the batch's archive file; null if it is not to be archived
     */
    public static Receipt newReceipt(
            LoadRequest load, BatchId id, long lastRowId, long now, @Nullable String archiveExtension) {
        IngestRequest request = load.batch().request();
        Map<String, String> notes = new HashMap<>();
        String hash = load.hash();
        if (archiveExtension != null) {
            notes.put(ARCHIVE_NOTE, archiveExtension);
            if (!load.batch().small() && !load.isBuffered()) {
                notes.put(OWN_FILE_NOTE, "");
            }
            String options = load.batch().body() == null ? "" : InputOptionsCodec.toFileName(optionsWithZone(request));
            if (!options.isEmpty()) {
                notes.put(ARCHIVE_OPTIONS_NOTE, options);
            }
        }
        if (load.isDeduplicated()) {
            notes.put(Receipt.ONCE, "");
            RetryNotes.add(notes, request.retry(), load.batch().bodyHash());
            if (load.batch().rejected() > 0) {
                notes.put(
                        RejectedPositions.NOTE,
                        RejectedPositions.encode(load.batch().rejectedAt()));
            }
        }
        if (load.isBuffered()) {
            notes.put(Receipt.AFTER, Long.toString(lastRowId));
            notes.put(Receipt.STREAMED, "0");
            hash = streamHash(request.dbms(), id, now);
        }
        return new Receipt(
                id, request.table(), request.source(), hash, request.instructions(), now, 0, lastRowId, notes);
    }

    /** A streaming batch's content is not known yet, and equal readings must not look like one file loaded twice. */
    public static String streamHash(String dbms, BatchId id, long micros) {
        return ContentHash.of(dbms + " " + id + " " + micros);
    }

    /** Whether a closed batch may share an archive file with others. */
    public static boolean isSmall(Receipt receipt) {
        return !receipt.notes().containsKey(OWN_FILE_NOTE)
                && receipt.number(Receipt.STREAMED) < RowBatch.OWN_FILE_BYTES;
    }

    /** A publisher's batch is read in the publisher's zone, which the watch directory would not know. */
    private static InputOptions optionsWithZone(IngestRequest request) {
        InputOptions input = request.input();
        boolean ownZone =
                request.zone().normalized().equals(ZoneId.systemDefault().normalized());
        return ownZone || input.find(InputOptions.TIMEZONE).isPresent()
                ? input
                : input.with(InputOptions.TIMEZONE, request.zone().getId());
    }

    /** The receipt once a caller's rows have joined the batch. Sources or policies that differ become "0". */
    public static Receipt withRows(Receipt receipt, RowBatch batch, long lastRowId) {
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
                receipt.source().equals(batch.request().source()) ? receipt.source() : "0",
                receipt.hash(),
                receipt.instructions().equals(batch.request().instructions()) ? receipt.instructions() : "0",
                receipt.fileTimeMicros(),
                receipt.rows() + batch.rowCount(),
                lastRowId,
                notes);
    }

    public static Receipt withNote(Receipt receipt, String note, Object value) {
        Map<String, String> notes = new HashMap<>(receipt.notes());
        notes.put(note, value.toString());
        return receipt.with(receipt.rows(), notes);
    }

    /** The receipt of a batch that is hidden from queries until {@code now + micros}. */
    public static Receipt withHold(Receipt receipt, long micros, long now) {
        return withNote(withNote(receipt, Receipt.HELD_FOR, micros), Receipt.HELD_UNTIL, now + micros);
    }

    public static boolean isHeld(Receipt receipt) {
        return receipt.notes().containsKey(Receipt.HELD_UNTIL);
    }

    public static long microsUntilSeal(Receipt open, BufferThreshold threshold, long ageMicros) {
        long byAge = threshold.micros() - ageMicros;
        return isHeld(open) ? Math.min(byAge, open.number(Receipt.HELD_FOR)) : byAge;
    }

    /**
     * Whether an open batch must be sealed: it is full or too old, or {@code write_immediate} changed since it opened.
     */
    public static boolean isDue(Receipt open, BufferThreshold threshold, long ageMicros) {
        return open.number(Receipt.STREAMED) >= threshold.bytes()
                || microsUntilSeal(open, threshold, ageMicros) <= 0
                || isHeld(open) == threshold.immediate();
    }
}
