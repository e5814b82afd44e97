package tarn.api.recovery;

import tarn.api.store.HighWaterMarks;

/**
 * Rows of one origin that a table acknowledged and no longer has.
 *
 * @param after the {@code row_id} before the first of them
 * @param upTo the {@code row_id} of the last
 * @param firstBatch no row is of a batch with a lower id
 * @param lastBatch no row is of a batch with a higher id
 */
public record MissingRows(String table, int origin, long after, long upTo, long firstBatch, long lastBatch) {
    public long rows() {
        return upTo - after;
    }

    /** Whether it is changes to the table that are missing. They are numbered like rows, under the negated origin. */
    public boolean areChanges() {
        return HighWaterMarks.countsChanges(origin);
    }

    /** Names the rows for a person. */
    public String describe(String dbms) {
        if (areChanges()) {
            return "%d acknowledged changes to %s.%s (numbers %d to %d of those that tsd_name %d made)"
                    .formatted(rows(), dbms, table, after + 1, upTo, -origin);
        }
        return "%d acknowledged rows of %s.%s (tsd_name %d, row_id %d to %d, within batches %d to %d)"
                .formatted(rows(), dbms, table, origin, after + 1, upTo, firstBatch, lastBatch);
    }
}
