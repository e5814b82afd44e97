package tarn.ha.state;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import tarn.api.change.RowChange;
import tarn.api.data.Block;
import tarn.api.data.ChangeStamp;
import tarn.api.data.ColumnType;
import tarn.api.data.Schema;
import tarn.api.data.Vector;
import tarn.api.store.DatabaseCatalog;
import tarn.api.store.HighWaterMarks;
import tarn.api.store.Receipt;
import tarn.api.store.RowEdit;
import tarn.api.store.RowSet;
import tarn.columns.spill.BlockBuffer;
import tarn.columns.vector.VectorOps;
import tarn.ha.protocol.ReplicatedTable;
import tarn.kit.receipt.RejectedPositions;

/**
 * Gives the updates and deletes that were made in one copy of a file to the copy that takes its place. Two rows
 * correspond if they have the same position in the file.
 */
final class CopyEditTransfer {
    private static final int CHANGES_PER_PAGE = 64;

    private final DatabaseCatalog databases;
    private final ReplicatedTable table;
    private final Receipt from;
    private final Receipt to;
    private final int[] rejectedTo;

    /** For each row that the first copy rejected, how many it had taken before. */
    private final int[] takenBefore;

    CopyEditTransfer(DatabaseCatalog databases, ReplicatedTable table, Receipt from, Receipt to) {
        this.databases = databases;
        this.table = table;
        this.from = from;
        this.to = to;
        int[] rejectedFrom = RejectedPositions.of(from).stream().toArray();
        rejectedTo = RejectedPositions.of(to).stream().toArray();
        takenBefore = IntStream.range(0, rejectedFrom.length)
                .map(i -> rejectedFrom[i] - i)
                .toArray();
    }

    /** Logs the edits as changes of this member's. The first copy must still have its rows. */
    void run(IntSupplier origin) {
        RowSet deleted = new RowSet();
        Map<List<String>, RowSet> updatedByColumns = new LinkedHashMap<>();
        forEachChange(change -> {
            deleted.addAll(change.deleted());
            updatedByColumns
                    .computeIfAbsent(change.columns(), columns -> new RowSet())
                    .addAll(change.updated());
        });
        if (deleted.bits(from.batch().member(), firstRowId(from), from.lastRowId())
                        .cardinality()
                == from.rowsLoaded()) {
            // The copy was emptied just now, and so does not count.
            return;
        }
        RowSet gone = counterparts(deleted);
        if (!gone.isEmpty()) {
            databases.edit(table.dbms(), table.table(), origin.getAsInt(), RowEdit.deleting(gone));
        }
        updatedByColumns.forEach((columns, updated) -> copyCells(columns, withCounterparts(updated), origin));
    }

    private void forEachChange(Consumer<RowChange> reader) {
        for (int member : HighWaterMarks.ofChanges(databases.lastRowIds(table.dbms(), table.table()))
                .keySet()) {
            List<Receipt> page = databases.receiptsAfter(table.dbms(), table.table(), member, 0, CHANGES_PER_PAGE);
            while (!page.isEmpty()) {
                page.stream().map(RowChange::of).forEach(reader);
                long last = page.get(page.size() - 1).lastRowId();
                page = databases.receiptsAfter(table.dbms(), table.table(), member, last, CHANGES_PER_PAGE);
            }
        }
    }

    private void copyCells(List<String> columns, RowSet rows, IntSupplier origin) {
        Schema schema = databases.schema(table.dbms(), table.table()).orElse(Schema.EMPTY);
        RowChange update = new RowChange(new ChangeStamp(0, 0), new RowSet(), rows, columns);
        RowSet updated = new RowSet();
        try (BlockBuffer values = new BlockBuffer()) {
            new SegmentReader(databases).updatedValues(table, schema, update).forEach(block -> {
                Block moved = withCounterpartIds(block);
                updated.addRowsOf(moved);
                values.add(moved);
            });
            if (!updated.isEmpty()) {
                RowEdit edit = new RowEdit(new RowSet(), updated, values::forEach);
                databases.edit(table.dbms(), table.table(), origin.getAsInt(), edit);
            }
        }
    }

    /** @param block starts with the {@link RowSet#ID_COLUMNS} */
    private Block withCounterpartIds(Block block) {
        long[] rowIds = Arrays.stream(RowSet.rowIdsOf(block), 0, block.rows())
                .map(this::counterpart)
                .toArray();
        List<Vector> vectors = new ArrayList<>(block.vectors());
        vectors.set(
                0,
                VectorOps.constant(ColumnType.TEXT, Integer.toString(to.batch().member()), block.rows()));
        vectors.set(1, new Vector.Longs(ColumnType.INT, rowIds, null));
        return new Block(block.rows(), block.names(), vectors);
    }

    private RowSet counterparts(RowSet rows) {
        RowSet found = new RowSet();
        idsWithCounterparts(rows).forEach(rowId -> found.add(to.batch().member(), counterpart(rowId)));
        return found;
    }

    private RowSet withCounterparts(RowSet rows) {
        RowSet found = new RowSet();
        idsWithCounterparts(rows).forEach(rowId -> found.add(from.batch().member(), rowId));
        return found;
    }

    private LongStream idsWithCounterparts(RowSet rows) {
        long first = firstRowId(from);
        return rows.bits(from.batch().member(), first, from.lastRowId()).stream()
                .mapToLong(index -> first + index)
                .filter(rowId -> counterpart(rowId) > 0);
    }

    /** The {@code row_id} in the second copy of a row of the first; 0 if that copy rejected it. */
    private long counterpart(long rowId) {
        int index = (int) (rowId - firstRowId(from));
        int position = index + countUpTo(takenBefore, index);
        int skipped = Arrays.binarySearch(rejectedTo, position);
        long counterpart = firstRowId(to) + position + skipped + 1;
        return skipped >= 0 || counterpart > to.lastRowId() ? 0 : counterpart;
    }

    private static int countUpTo(int[] sorted, int limit) {
        int low = 0;
        for (int high = sorted.length; low < high; ) {
            int middle = (low + high) >>> 1;
            if (sorted[middle] <= limit) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    static long firstRowId(Receipt copy) {
        return copy.lastRowId() - copy.rowsLoaded() + 1;
    }
}
