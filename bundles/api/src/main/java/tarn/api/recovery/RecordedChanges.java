package tarn.api.recovery;

import tarn.api.store.RowSet;

/**
 * The rows of a table that must not come back as they were sent.
 *
 * @param updated may include deleted rows
 * @param unknown the updated rows, less the deleted, of which some new values are no longer recorded
 */
public record RecordedChanges(RowSet deleted, RowSet updated, RowSet unknown) {}
