package tarn.ha.state;

import java.util.List;
import java.util.Map;
import java.util.function.IntSupplier;
import tarn.api.change.RowChange;
import tarn.api.command.Cancellation;
import tarn.api.store.DatabaseCatalog;
import tarn.api.store.HighWaterMarks;
import tarn.api.store.RowEdit;
import tarn.api.store.RowSegment;
import tarn.api.store.RowSet;

/**
 * Lets a drop of a range beat an update of its rows' times that a parted member made. That member cannot tell any
 * longer which of those rows the drop covered, so one that lacks them logs their deletion.
 */
final class DropConflicts {
    private DropConflicts() {}

    /** Called before a replica's change is stored, so that a crash leaves both to be done again. */
    static void settle(DatabaseCatalog databases, String dbms, RowSegment segment, IntSupplier origin) {
        String table = segment.table();
        List<String> columns = segment.write().receipts().stream()
                .flatMap(change -> RowChange.columnsOf(change).stream())
                .toList();
        if (databases.drops(dbms, table).stream()
                .noneMatch(drop ->
                        drop.range() != null && columns.contains(drop.range().column()))) {
            return;
        }
        RowChange update = RowChange.of(segment.write().receipts());
        Map<Integer, Long> marks = databases.highWaterMarks(dbms, table);
        if (marks.getOrDefault(segment.member(), 0L) != segment.after()
                || !HighWaterMarks.covers(marks, update.requiredMarks())) {
            return;
        }
        RowSet sent = new RowSet();
        segment.write().rows().forEach(sent::addRowsOf);
        RowSet stored = new RowSet();
        databases.scanIncludingHeldBack(dbms, RowSet.idsOf(table, sent.bounds()), new Cancellation(), block -> {
            stored.addIds(block);
            return true;
        });
        RowSet gone = sent.without(stored);
        if (!gone.isEmpty()) {
            databases.edit(dbms, table, origin.getAsInt(), RowEdit.deleting(gone));
        }
    }
}
