package tarn.api.store;

import java.util.Map;

/**
 * The record of a batch, committed with its rows. Each group commit of a streaming batch replaces it.
 *
 * @param hash 32 hex digits, or "0" for none
 * @param lastRowId the greatest {@code row_id} in the batch so far
 * @param notes further facts for the loader and for replication, which a store keeps without reading
 */
public record Receipt(
        BatchId batch,
        String table,
        String source,
        String hash,
        String instructions,
        long fileTimeMicros,
        long rows,
        long lastRowId,
        Map<String, String> notes) {

    public Receipt {
        notes = Map.copyOf(notes);
    }

    /** A receipt and its place in one database's order of changes, which starts at 1 and never repeats. */
    public record Change(long sequence, Receipt receipt) {}
}
