package tarn.api.store;

import java.util.HashMap;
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

    /** A note on a batch that is held back from scans: the microsecond at which it shows, by its member's clock. */
    public static final String HELD_UNTIL = "held_until";

    /** A note beside {@link #HELD_UNTIL}: the microseconds that were left when the receipt was written. */
    public static final String HELD_FOR = "held_for";

    /** A note on a batch that counts once, however many members loaded its hash. */
    public static final String ONCE = "once";

    /** A note: how many rows of the batch were rejected. */
    public static final String REJECTED = "rejected";

    /** A note on a batch that grew in a streaming buffer: the bytes of JSON in it. */
    public static final String STREAMED = "streamed";

    /** A note beside {@link #STREAMED}: the {@code row_id} before the batch's first row. */
    public static final String AFTER = "after";

    /** A note on a batch whose rows were deleted because another member had loaded the same file: that batch. */
    public static final String SAME_AS = "same_as";

    /** A note beside {@link #SAME_AS}: how many rows the batch had before. */
    public static final String LOADED = "loaded";

    /**
     * A note on a change, or on a batch of a table with a primary key: the logical counter that orders it. Every row of
     * the batch has that counter.
     */
    public static final String COUNTER = "counter";

    /**
     * A note on a batch that counts {@link #ONCE}, in a table that has lost rows: the high-water marks of the other
     * members when it was loaded. It is empty if there were none.
     */
    public static final String SEEN = "seen";

    /** The source of a {@linkplain #standIn stand-in}. */
    public static final String STAND_IN = "stand-in";

    public Receipt {
        notes = Map.copyOf(notes);
    }

    /** A receipt rebuilt from a batch's stored rows, to replace one that was lost. */
    public static Receipt standIn(BatchId batch, String table, long rows, long lastRowId) {
        return new Receipt(batch, table, STAND_IN, "0", "0", 0, rows, lastRowId, Map.of());
    }

    public boolean isStandIn() {
        return fileTimeMicros == 0 && source.equals(STAND_IN);
    }

    /** This receipt as it was when the batch ended at another row. */
    public Receipt endingAt(long newRows, long newLastRowId) {
        return new Receipt(batch, table, source, hash, instructions, fileTimeMicros, newRows, newLastRowId, notes);
    }

    /** The receipt of a batch that is no longer held back. */
    public Receipt released() {
        Map<String, String> remaining = new HashMap<>(notes);
        remaining.remove(HELD_UNTIL);
        remaining.remove(HELD_FOR);
        return with(rows, remaining);
    }

    /** A numeric note; 0 if there is none. */
    public long number(String note) {
        String text = notes.get(note);
        return text == null ? 0 : Long.parseLong(text);
    }

    /**
     * How long scans are to leave the batch out. The wall clock is asked only for a receipt without {@link #HELD_FOR}.
     */
    public long heldMicros(long now) {
        if (!notes.containsKey(HELD_UNTIL)) {
            return 0;
        }
        return notes.containsKey(HELD_FOR)
                ? number(HELD_FOR)
                : Math.max(0, number(HELD_UNTIL) - Math.max(now, fileTimeMicros));
    }

    /** This receipt after its rows were deleted as duplicates of another batch of the same file. */
    public Receipt asDuplicateOf(BatchId kept, long rowsLeft) {
        Map<String, String> updated = new HashMap<>(notes);
        updated.put(SAME_AS, kept.member() + "." + kept.id());
        updated.put(LOADED, Long.toString(rowsLoaded()));
        return with(rowsLeft, updated);
    }

    /** Whether this batch was loaded in knowledge of an earlier copy of its file, which therefore had no rows left. */
    public boolean supersedes(Receipt copy) {
        String seen = notes.get(SEEN);
        if (seen == null) {
            return false;
        }
        if (copy.batch.member() == batch.member()) {
            return copy.lastRowId < lastRowId;
        }
        return !seen.isEmpty() && copy.lastRowId <= HighWaterMarks.parse(seen).getOrDefault(copy.batch.member(), 0L);
    }

    /** How many rows the batch was stored with, counting those since deleted as another's duplicates. */
    public long rowsLoaded() {
        return notes.containsKey(LOADED) ? number(LOADED) : rows;
    }

    public Receipt with(long newRows, Map<String, String> newNotes) {
        return new Receipt(batch, table, source, hash, instructions, fileTimeMicros, newRows, lastRowId, newNotes);
    }

    /** The sums and ranges of one or more receipts. */
    public record Totals(long batches, long rows, long firstId, long lastId, long firstMicros, long lastMicros) {
        public static Totals of(Receipt receipt) {
            long id = receipt.batch.id();
            return new Totals(1, receipt.rows, id, id, receipt.fileTimeMicros, receipt.fileTimeMicros);
        }

        public Totals plus(Totals other) {
            return new Totals(
                    batches + other.batches,
                    rows + other.rows,
                    Math.min(firstId, other.firstId),
                    Math.max(lastId, other.lastId),
                    Math.min(firstMicros, other.firstMicros),
                    Math.max(lastMicros, other.lastMicros));
        }
    }

    /** A receipt and its place in one database's order of changes, which starts at 1 and never repeats. */
    public record Change(long sequence, Receipt receipt) {}
}
