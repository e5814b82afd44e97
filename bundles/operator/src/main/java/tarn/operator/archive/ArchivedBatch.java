package tarn.operator.archive;

import java.security.MessageDigest;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import tarn.api.data.Schema;
import tarn.api.decode.InputOptions;
import tarn.api.store.Receipt;
import tarn.kit.io.ContentHash;
import tarn.kit.receipt.RetryNotes;
import tarn.operator.batch.BatchReceipts;

/** What is needed to restore a batch's rows from its archive file. */
record ArchivedBatch(Receipt receipt, List<ArchivePiece> pieces) {
    /** Stand for hashes that can be worked out again. A hash would be most of a small batch's index entry. */
    private static final String CONTENT_HASH = "=content";

    private static final String STREAM_HASH = "=stream";

    /**
     * A byte range of the file that holds consecutive rows of one commit.
     *
     * @param after the {@code row_id} before the first row
     */
    record ArchivePiece(
            long offset, long length, long after, long rows, long insertMicros, ParseSettings parseSettings) {

        ArchivePiece movedBy(long bytes) {
            return new ArchivePiece(offset + bytes, length, after, rows, insertMicros, parseSettings);
        }
    }

    /**
     * The settings with which a piece was parsed.
     *
     * @param types the table's columns and properties, without the system columns
     * @param zone the time zone of timestamps that name none
     * @param instructions the mapping policy, or "0" for none
     * @param printed whether the piece was printed from stored rows
     */
    record ParseSettings(Schema types, ZoneId zone, String instructions, InputOptions input, boolean printed) {}

    ArchivedBatch movedBy(long bytes) {
        return new ArchivedBatch(
                receipt, pieces.stream().map(piece -> piece.movedBy(bytes)).toList());
    }

    /** This batch without the hashes that follow from the file's content or from the rest of its receipt. */
    ArchivedBatch withoutHashes(String dbms, byte[] content) {
        return replacingHashes(Map.of(contentHash(content), CONTENT_HASH, streamHash(dbms), STREAM_HASH));
    }

    /** Undoes {@link #withoutHashes}. */
    ArchivedBatch withHashes(String dbms, byte[] content) {
        return replacingHashes(Map.of(CONTENT_HASH, contentHash(content), STREAM_HASH, streamHash(dbms)));
    }

    private String contentHash(byte[] content) {
        MessageDigest digest = ContentHash.newDigest();
        digest.update(content, (int) pieces.get(0).offset(), (int) pieces.get(0).length());
        return ContentHash.finish(digest);
    }

    private String streamHash(String dbms) {
        return receipt.notes().containsKey(Receipt.STREAMED)
                ? BatchReceipts.streamHash(dbms, receipt.batch(), receipt.fileTimeMicros())
                : STREAM_HASH;
    }

    private ArchivedBatch replacingHashes(Map<String, String> replacements) {
        Map<String, String> notes = new HashMap<>(receipt.notes());
        notes.computeIfPresent(RetryNotes.BODY_HASH, (note, hash) -> replacements.getOrDefault(hash, hash));
        return new ArchivedBatch(
                new Receipt(
                        receipt.batch(),
                        receipt.table(),
                        receipt.source(),
                        replacements.getOrDefault(receipt.hash(), receipt.hash()),
                        receipt.instructions(),
                        receipt.fileTimeMicros(),
                        receipt.rows(),
                        receipt.lastRowId(),
                        notes),
                pieces);
    }
}
