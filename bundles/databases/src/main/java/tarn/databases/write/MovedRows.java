package tarn.databases.write;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import tarn.api.change.RowChange;
import tarn.api.command.Cancellation;
import tarn.api.query.Expr;
import tarn.api.store.DropRecord;
import tarn.api.store.HighWaterMarks;
import tarn.api.store.Receipt;
import tarn.api.store.RowSet;
import tarn.databases.connection.DatabaseConnection;

/** Finds the rows whose times were updated after a drop of a range was decided. The drop leaves those. */
final class MovedRows {
    private static final int CHANGES_PER_PAGE = 100;

    private MovedRows() {}

    /** Reads the changes beyond some high-water marks that set a column, which is named by its identity. */
    static void forEachUpdate(
            DatabaseConnection connection,
            String table,
            String identity,
            Map<Integer, Long> after,
            Consumer<Receipt> reader) {
        for (int member : HighWaterMarks.ofChanges(connection.lastRowIds(table)).keySet()) {
            long position = after.getOrDefault(member, 0L);
            List<Receipt> page;
            do {
                page = connection
                        .store()
                        .receiptsAfter(connection.database(), table, member, position, CHANGES_PER_PAGE);
                for (Receipt change : page) {
                    position = change.lastRowId();
                    if (RowChange.columnsOf(change).contains(identity)) {
                        reader.accept(change);
                    }
                }
            } while (!page.isEmpty());
        }
    }

    /** The rows that meet a drop's condition, less the moved ones; empty if none of them was moved. */
    static Optional<RowSet> leaveOut(DatabaseConnection connection, DropRecord drop, String identity, Expr condition) {
        RowSet moved = new RowSet();
        forEachUpdate(
                connection,
                drop.table(),
                identity,
                drop.frontier(),
                change -> moved.addAll(RowChange.of(change).updated()));
        if (moved.isEmpty()) {
            return Optional.empty();
        }
        RowSet matching = new RowSet();
        connection
                .store()
                .scan(connection.database(), RowSet.idsOf(drop.table(), condition), new Cancellation(), block -> {
                    matching.addIds(block);
                    return true;
                });
        RowSet dropped = matching.without(moved);
        return dropped.count() == matching.count() ? Optional.empty() : Optional.of(dropped);
    }
}
