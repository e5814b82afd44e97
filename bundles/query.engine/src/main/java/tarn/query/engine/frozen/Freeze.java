package tarn.query.engine.frozen;

import java.util.Map;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.store.BatchId;
import tarn.api.store.HighWaterMarks;

/**
 * The record of one freezing: the partial groups of the rows in a range of time were stored as one batch.
 *
 * @param batch of the state table. Its member is the freeze's author.
 * @param rowId of the record, which is the batch's last row
 * @param seen for each author, the {@code rowId} of the last freeze that this one's author knew of
 */
record Freeze(BatchId batch, long rowId, FrozenRows rows, Map<Integer, Long> seen) {
    private static final String VERSION = "1";
    private static final String NO_MARKS = "-";

    /**
     * The rows that a freeze covers.
     *
     * @param column the identity of a column of times, which outlasts its name
     * @param closedUntil rows that arrive later with an earlier time stay out of the view. The future is never closed.
     * @param frontier for each origin, the last {@code row_id} that the author held
     */
    record FrozenRows(String column, long from, long to, long closedUntil, Map<Integer, Long> frontier) {}

    static String text(FrozenRows rows, Map<Integer, Long> seen) {
        return String.join(
                " ",
                VERSION,
                rows.column,
                Long.toString(rows.from),
                Long.toString(rows.to),
                Long.toString(rows.closedUntil),
                HighWaterMarks.format(rows.frontier),
                seen.isEmpty() ? NO_MARKS : HighWaterMarks.format(seen));
    }

    /** Reads {@link #text}. */
    static Freeze parse(BatchId batch, long rowId, String text) {
        String[] words = text.split(" ", -1);
        if (!words[0].equals(VERSION)) {
            throw new TarnException(
                    ErrorCode.NEWER_FORMAT,
                    "A later version of Tarn froze buckets of this view. Update the bundle tarn.query.engine here.");
        }
        FrozenRows rows = new FrozenRows(
                words[1],
                Long.parseLong(words[2]),
                Long.parseLong(words[3]),
                Long.parseLong(words[4]),
                HighWaterMarks.parse(words[5]));
        return new Freeze(batch, rowId, rows, words[6].equals(NO_MARKS) ? Map.of() : HighWaterMarks.parse(words[6]));
    }

    int author() {
        return batch.member();
    }

    /** Whether this freeze left out the rows of another. */
    boolean follows(Freeze other) {
        return seen.getOrDefault(other.author(), 0L) >= other.rowId;
    }
}
