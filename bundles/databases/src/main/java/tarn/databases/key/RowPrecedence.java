package tarn.databases.key;

import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import tarn.api.data.Block;
import tarn.api.data.Column;
import tarn.api.store.Receipt;
import tarn.api.store.RowSet;
import tarn.columns.vector.VectorOps;
import tarn.databases.connection.DatabaseConnection;

/**
 * Says which of two rows with one key is the later write. Every member must say the same, or each would delete the row
 * that the other keeps. The order is by the batch's logical counter, then the origin, then {@code row_id}. Rows from
 * before the table had a key have the counter 0, and go by {@code insert_timestamp} first.
 */
public final class RowPrecedence {
    /** What a block needs, besides its keys, for its rows to be compared. */
    public static final List<Column> COLUMNS = List.of(Column.TSD_NAME, Column.ROW_ID, Column.INSERT_TIMESTAMP);

    private static final int MAX_KNOWN_COUNTERS = 10_000;

    private final DatabaseConnection connection;
    private final String table;
    private final List<Receipt> incoming;

    /** By origin and {@code row_id}. An origin's counter never falls, so rows between two equal ones have it too. */
    private final Map<Integer, NavigableMap<Long, Long>> counters = new HashMap<>();

    /** The columns of a block by which its rows are compared. */
    record RowIdentities(int[] origins, long[] rowIds, long[] insertTimes) {
        static RowIdentities of(Block block) {
            return new RowIdentities(
                    RowSet.originsOf(block),
                    RowSet.rowIdsOf(block),
                    VectorOps.longs(Objects.requireNonNull(block.find(Column.INSERT_TIMESTAMP.name()))));
        }

        void addTo(RowSet set, int row) {
            set.add(origins[row], rowIds[row]);
        }
    }

    /** @param incoming the receipts of the rows that are not stored yet */
    public RowPrecedence(DatabaseConnection connection, String table, List<Receipt> incoming) {
        this.connection = connection;
        this.table = table;
        this.incoming = incoming;
    }

    /** Positive if the left row is the later one, and 0 only if they are the same row. */
    int compare(RowIdentities left, int leftRow, RowIdentities right, int rightRow) {
        long counter = counter(left.origins[leftRow], left.rowIds[leftRow]);
        int order = Long.compare(counter, counter(right.origins[rightRow], right.rowIds[rightRow]));
        if (order == 0 && counter == 0) {
            order = Long.compare(left.insertTimes[leftRow], right.insertTimes[rightRow]);
        }
        if (order == 0) {
            order = Integer.compare(left.origins[leftRow], right.origins[rightRow]);
        }
        return order == 0 ? Long.compare(left.rowIds[leftRow], right.rowIds[rightRow]) : order;
    }

    private long counter(int origin, long rowId) {
        NavigableMap<Long, Long> known = counters.computeIfAbsent(origin, this::initialCounters);
        Map.Entry<Long, Long> next = known.ceilingEntry(rowId);
        if (next != null && next.getValue().equals(known.floorEntry(rowId).getValue())) {
            return next.getValue();
        }
        if (known.size() > MAX_KNOWN_COUNTERS) {
            counters.remove(origin);
        }
        return lookUp(origin, rowId, known);
    }

    private NavigableMap<Long, Long> initialCounters(int origin) {
        NavigableMap<Long, Long> known = new TreeMap<>(Map.of(0L, 0L));
        lookUp(origin, Math.max(1, connection.lastRowIds(table).getOrDefault(origin, 0L)), known);
        return known;
    }

    /** The first receipt that ends at or after a row is its batch's, or that of a batch with the same counter. */
    private long lookUp(int origin, long rowId, NavigableMap<Long, Long> known) {
        Optional<Receipt> receipt = Stream.concat(
                        connection.store().receiptsAfter(connection.database(), table, origin, rowId - 1, 1).stream(),
                        incoming.stream().filter(each -> each.batch().member() == origin && each.lastRowId() >= rowId))
                .min(Comparator.comparingLong(Receipt::lastRowId));
        long counter = receipt.map(found -> found.number(Receipt.COUNTER)).orElse(0L);
        receipt.ifPresent(found -> {
            known.put(rowId, counter);
            known.put(found.lastRowId(), counter);
        });
        return counter;
    }
}
