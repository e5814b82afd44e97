package tarn.operator.restore;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import tarn.api.data.Block;
import tarn.api.data.Column;
import tarn.api.data.Rows;
import tarn.api.data.Schema;
import tarn.api.data.TableProperties;
import tarn.api.data.Vector;
import tarn.api.recovery.CommitRecords;
import tarn.api.recovery.RecordedChanges;
import tarn.api.store.DatabaseCatalog;
import tarn.api.store.RowSet;
import tarn.api.store.Write;
import tarn.columns.alter.ColumnConverter;
import tarn.columns.vector.BlockOps;
import tarn.columns.vector.VectorBuilder;
import tarn.columns.vector.VectorOps;
import tarn.operator.archive.RestorableRows;
import tarn.operator.batch.StampedRows;

/**
 * Turns one table's rows as they were sent into the rows as they last were: under today's columns, with the values that
 * updates gave them, and without those that were deleted. Not thread-safe.
 */
final class RowCorrections {
    /** The new values of so many rows are in memory at a time. */
    private static final int WINDOW_ROWS = 16_384;

    private final CommitRecords records;
    private final String dbms;
    private final String table;
    private final Schema stored;
    private final RecordedChanges changes;
    private RowSet withheld;

    private final Map<Long, Map<String, NewValue>> window = new HashMap<>();
    private RowSet windowRows = new RowSet();

    private record NewValue(Vector vector, int row) {}

    /** Rows, and the table's properties that they depend on. */
    record CorrectedRows(Block block, TableProperties properties) {}

    RowCorrections(DatabaseCatalog databases, CommitRecords records, String dbms, String table) {
        this.records = records;
        this.dbms = dbms;
        this.table = table;
        this.stored = databases.schema(dbms, table).orElse(Schema.EMPTY);
        this.changes = records.changes(dbms, table);
        this.withheld = changes.unknown();
    }

    Schema stored() {
        return stored;
    }

    RowSet deleted() {
        return changes.deleted();
    }

    /** For a reader of some columns: a row whose unknown values are all in other columns still serves. */
    void withholdOnly(RowSet stale) {
        withheld = withheld.without(withheld.without(stale));
    }

    /** Whether a copy has rows whose new values are unknown. {@link #apply} leaves those out. */
    boolean isOutdated(RestorableRows copy) {
        long next = withheld.next(copy.origin(), copy.after() + 1);
        return next >= 0 && next <= copy.upTo();
    }

    CorrectedRows apply(RestorableRows copy, Block sent) {
        Block live = BlockOps.take(sent, changes.deleted().positionsOutside(sent));
        live = BlockOps.take(live, withheld.positionsOutside(live));
        Write write = ColumnConverter.convert(
                new Write(
                        table,
                        live.schema().withProperties(copy.properties()),
                        Rows.of(List.of(live)),
                        List.of(),
                        null),
                stored);
        List<Block> converted = new ArrayList<>(1);
        write.rows().forEach(converted::add);
        return new CorrectedRows(
                withNewValues(converted.get(0), copy.origin()), write.schema().properties());
    }

    private Block withNewValues(Block block, int origin) {
        BitSet updated = changes.updated().positionsIn(block);
        if (updated.isEmpty()) {
            return block;
        }
        long[] rowIds = StampedRows.longValues(block, Column.ROW_ID);
        Map<String, Map<Integer, NewValue>> byColumn = new LinkedHashMap<>();
        updated.stream()
                .forEach(row -> valuesOf(origin, rowIds[row])
                        .forEach((column, value) -> byColumn.computeIfAbsent(column, name -> new HashMap<>())
                                .put(row, value)));
        Schema types = stored.withColumns(block.schema().columns());
        Map<String, Vector> vectors = new LinkedHashMap<>();
        block.names().forEach(name -> vectors.put(name, block.find(name)));
        byColumn.forEach((name, values) ->
                types.find(name).ifPresent(column -> vectors.put(name, patch(block, column, values))));
        return new Block(block.rows(), List.copyOf(vectors.keySet()), List.copyOf(vectors.values()));
    }

    private static Vector patch(Block block, Column column, Map<Integer, NewValue> values) {
        Vector old =
                BlockOps.conform(block, new Schema(List.of(column))).vectors().get(0);
        VectorBuilder patched = new VectorBuilder(column.type(), block.rows());
        for (int row = 0; row < block.rows(); row++) {
            NewValue value = values.get(row);
            patched.add(
                    value == null
                            ? old.get(row)
                            : VectorOps.widen(
                                            VectorOps.slice(value.vector(), value.row(), value.row() + 1),
                                            1,
                                            column.type())
                                    .get(0));
        }
        return patched.build();
    }

    private Map<String, NewValue> valuesOf(int origin, long rowId) {
        if (!windowRows.contains(origin, rowId)) {
            loadWindow(origin, rowId);
        }
        return window.getOrDefault(rowId, Map.of());
    }

    private void loadWindow(int origin, long first) {
        window.clear();
        windowRows = new RowSet();
        long rowId = first;
        for (int count = 0; count < WINDOW_ROWS && rowId >= 0; count++) {
            windowRows.add(origin, rowId);
            rowId = changes.updated().next(origin, rowId + 1);
        }
        records.readUpdates(dbms, table, values -> {
            Block wanted = BlockOps.dropUnusedTexts(BlockOps.take(
                    values, windowRows.positionsIn(values).stream().toArray()));
            long[] rowIds = StampedRows.longValues(wanted, Column.ROW_ID);
            for (int row = 0; row < wanted.rows(); row++) {
                Map<String, NewValue> cells = window.computeIfAbsent(rowIds[row], id -> new HashMap<>(4));
                for (int i = 0; i < wanted.names().size(); i++) {
                    if (!Column.isSystem(wanted.names().get(i))) {
                        cells.put(
                                wanted.names().get(i),
                                new NewValue(wanted.vectors().get(i), row));
                    }
                }
            }
        });
    }
}
