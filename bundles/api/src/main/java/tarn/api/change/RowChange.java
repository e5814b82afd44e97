package tarn.api.change;

import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import tarn.api.data.ChangeStamp;
import tarn.api.store.BatchId;
import tarn.api.store.HighWaterMarks;
import tarn.api.store.Receipt;
import tarn.api.store.RowSet;

/**
 * A change's effect on the rows of one table. It is stored and replicated as a receipt, whose member is the negated
 * origin that made the change and whose {@code lastRowId} counts that origin's changes to the table.
 *
 * @param columns the identities of the columns that were set in the updated rows
 */
public record RowChange(ChangeStamp stamp, RowSet deleted, RowSet updated, List<String> columns) {
    private static final String SOURCE = "change";
    private static final String DELETED = "deleted";
    private static final String UPDATED = "updated";
    private static final String COLUMNS = "columns";

    public static boolean isChange(Receipt receipt) {
        return HighWaterMarks.countsChanges(receipt.batch().member());
    }

    public static boolean updates(Receipt change) {
        return change.notes().containsKey(UPDATED);
    }

    /** The {@link #columns} of a change, without reading its rows. */
    public static List<String> columnsOf(Receipt change) {
        String columns = change.notes().get(COLUMNS);
        return columns == null ? List.of() : List.of(columns.split(",", -1));
    }

    /** How many characters a change's sets of rows take. */
    public static int size(Receipt change) {
        return change.notes().getOrDefault(DELETED, "").length()
                + change.notes().getOrDefault(UPDATED, "").length();
    }

    /** One change that does what a run of one origin's changes did, with the stamp of the last. */
    public static RowChange of(List<Receipt> run) {
        RowSet deleted = new RowSet();
        RowSet updated = new RowSet();
        Set<String> columns = new LinkedHashSet<>();
        for (Receipt receipt : run) {
            RowChange change = of(receipt);
            deleted.addAll(change.deleted);
            updated.addAll(change.updated);
            columns.addAll(change.columns);
        }
        return new RowChange(stampOf(run.get(run.size() - 1)), deleted, updated, List.copyOf(columns));
    }

    /** The high-water marks that a member must have reached before it can apply this change. */
    public Map<Integer, Long> requiredMarks() {
        return HighWaterMarks.max(deleted.lastRowIds(), updated.lastRowIds());
    }

    public static RowChange of(Receipt receipt) {
        return new RowChange(stampOf(receipt), rows(receipt, DELETED), rows(receipt, UPDATED), columnsOf(receipt));
    }

    /** The stamp of a change, or of a keyed batch. */
    public static ChangeStamp stampOf(Receipt receipt) {
        return new ChangeStamp(
                receipt.number(Receipt.COUNTER), Math.abs(receipt.batch().member()));
    }

    /**
     * The receipt that records this change.
     *
     * @param hash of the change's id, or "0" if it has none
     * @param position its place among its origin's changes to the table
     */
    public Receipt toReceipt(long batchId, String table, String hash, long timeMicros, long position) {
        Map<String, String> notes = new HashMap<>(Map.of(Receipt.COUNTER, Long.toString(stamp.counter())));
        if (!deleted.isEmpty()) {
            notes.put(DELETED, deleted.text());
        }
        if (!updated.isEmpty()) {
            notes.put(UPDATED, updated.text());
            notes.put(COLUMNS, String.join(",", columns));
        }
        return new Receipt(
                new BatchId(-stamp.member(), batchId),
                table,
                SOURCE,
                hash,
                "0",
                timeMicros,
                deleted.count() + updated.count(),
                position,
                notes);
    }

    private static RowSet rows(Receipt receipt, String note) {
        String text = receipt.notes().get(note);
        return text == null ? new RowSet() : RowSet.parse(text);
    }
}
