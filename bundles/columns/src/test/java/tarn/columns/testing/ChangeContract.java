package tarn.columns.testing;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tarn.api.data.Block;
import tarn.api.data.ChangeStamp;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.data.Rows;
import tarn.api.data.Schema;
import tarn.api.data.TableProperties;
import tarn.api.data.TableSettings;
import tarn.api.data.Vector;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.query.Sort;
import tarn.api.store.BatchId;
import tarn.api.store.ColumnRewrite;
import tarn.api.store.Partitioning;
import tarn.api.store.Receipt;
import tarn.api.store.RowEdit;
import tarn.api.store.RowSet;
import tarn.api.store.Write;
import tarn.columns.vector.VectorBuilder;
import tarn.columns.vector.VectorOps;

/** What every store promises about edits and alterations. */
public abstract class ChangeContract extends StorageContract {
    protected static final Column LABEL = new Column("label", ColumnType.TEXT);
    protected static final Schema EDITABLE = new Schema(List.of(Column.TSD_NAME, Column.ROW_ID, NUMBER, LABEL));
    private static final Receipt CHANGE =
            new Receipt(new BatchId(-1, 1), "t", "change", "0", "0", 1_000, 1, 1, Map.of());

    @Test
    public void aRandomHistoryOfChangesLeavesWhatAModelHolds() {
        Random random = new Random(Long.getLong("tarn.test.seed", 17));
        TableModel model = new TableModel(random);
        Partitioning rule = new Partitioning("timestamp", ChronoUnit.YEARS, 1);
        for (int step = 1; step <= 24; step++) {
            write(Stream.generate(() -> model.nextWrite("t", 150, rule))
                    .limit(1 + random.nextInt(3))
                    .toArray(Write[]::new));
            if (step % 10 == 0) {
                store().alter(database(), "t", model.nextAlteration(), List.of());
                replaceStore();
            }
            Fragment all = everything(model.schema());
            NaiveModel.check(all, model.blocks(), scan(all));
        }
    }

    @Test
    public void anEditComesBeforeItsOwnRowsAndAfterThoseOfEarlierWrites() {
        write(rows(1, 3));
        write(rows(2, 4).withEdit(deleting(2, 4)), rows(5, 5).withEdit(deleting(4, 4)), setting(5, 2.5));
        replaceStore();
        assertEquals("[[1, 1, 1.0, r1], [1, 2, 2.0, r2], [1, 3, 3.0, r3], [1, 5, 2.5, r5]]", contents());
    }

    @Test
    public void aFailedWriteKeepsNeitherItsEditNorItsReceipt() {
        write(rows(1, 2));
        Rows failing = reader -> {
            throw new TarnException(ErrorCode.CANCELLED, "The spool is gone.");
        };
        Write edit = setting(2, 9L).withReceipts(List.of(CHANGE));
        assertThrows(
                TarnException.class,
                () -> write(edit, new Write("t", EDITABLE, failing, List.of(), null).withEdit(deleting(1, 1))));
        assertEquals("[[1, 1, 1, r1], [1, 2, 2, r2]]", contents());
        assertEquals(Optional.empty(), store().receipt(database(), CHANGE.batch()));

        write(edit);
        assertEquals("[[1, 1, 1, r1], [1, 2, 9, r2]]", contents());
        assertEquals(Map.of(-1, 1L), store().lastRowIds(database(), "t"));
    }

    @Test
    public void aWriteOfNoRowsCreatesATableAndChangesItsSettings() {
        write(keyed("label,n", 1).withEdit(deleting(1, 5)));
        write(rows(1, 3), keyed("n", 2), rows(4, 4).withEdit(deleting(1, 2)));
        replaceStore();
        assertEquals(
                List.of("n"),
                store().schema(database(), "t").orElseThrow().properties().primaryKey());
        write(keyed("", 3).withEdit(deleting(4, 4)));
        assertEquals("[[1, 3, 3, r3]]", contents());
    }

    @Test
    public void columnsAreRenamedRetypedAndDropped() {
        write(rows(1, 2));
        store().alter(database(), "t", renaming("n", "label"), List.of(CHANGE));
        assertEquals("[[1, 1, 1], [1, 2, 2]]", contents());

        Column number = new Column("label", ColumnType.INT);
        store().alter(database(), "t", retyping(number, ColumnType.TIMESTAMP), List.of());
        replaceStore();
        Schema altered = store().schema(database(), "t").orElseThrow();
        assertEquals(Optional.of("label"), altered.timeAxis());
        assertEquals(Optional.of(CHANGE), store().receipt(database(), CHANGE.batch()));

        write(new Write("t", altered.merge(new Schema(List.of(NUMBER))), Rows.of(List.of()), List.of(), null));
        assertEquals("[[1, 1, 1, null], [1, 2, 2, null]]", contents());
    }

    @Test
    public void aFailedAlterationChangesNothing() {
        write(rows(1, 2));
        ColumnRewrite retype = retyping(NUMBER, ColumnType.TEXT);
        ColumnRewrite failing = new ColumnRewrite(retype.schema(), retype.kept(), retype.inputs(), block -> {
            throw new TarnException(ErrorCode.SQL_FAILURE, "A value does not fit.");
        });
        assertThrows(TarnException.class, () -> store().alter(database(), "t", failing, List.of(CHANGE)));
        assertEquals(Optional.of(EDITABLE), store().schema(database(), "t"));
        assertEquals("[[1, 1, 1, r1], [1, 2, 2, r2]]", contents());
        assertEquals(Optional.empty(), store().receipt(database(), CHANGE.batch()));
    }

    /** A write of origin 1's rows from one id to another. Each has its id in both columns. */
    protected static Write rows(long first, long last) {
        int count = (int) (last - first + 1);
        Vector ids = new Vector.Longs(
                ColumnType.INT, LongStream.rangeClosed(first, last).toArray(), null);
        VectorBuilder labels = new VectorBuilder(ColumnType.TEXT);
        LongStream.rangeClosed(first, last).forEach(id -> labels.addText("r" + id));
        Block block = new Block(
                count,
                List.of("tsd_name", "row_id", "n", "label"),
                List.of(VectorOps.constant(ColumnType.TEXT, "1", count), ids, ids, labels.build()));
        return new Write("t", EDITABLE, Rows.of(List.of(block)), List.of(), null);
    }

    protected static RowEdit deleting(long first, long last) {
        RowSet rows = new RowSet();
        rows.addRange(1, first, last);
        return RowEdit.deleting(rows);
    }

    protected static Write editing(RowEdit edit) {
        return new Write("t", new Schema(RowSet.ID_COLUMNS), Rows.of(List.of()), List.of(), null).withEdit(edit);
    }

    protected static Write keyed(String columns, long counter) {
        TableProperties key = TableProperties.NONE.withSetting(
                TableSettings.PRIMARY_KEY, columns, new ChangeStamp(counter, 1), false);
        return new Write("t", EDITABLE.withProperties(key), Rows.of(List.of()), List.of(), null);
    }

    /** Renames a column. A column that had the name is dropped. */
    protected final ColumnRewrite renaming(String column, String name) {
        Map<String, String> kept = new HashMap<>();
        List<Column> columns = new ArrayList<>();
        for (Column old : store().schema(database(), "t").orElseThrow().columns()) {
            if (!old.name().equals(name)) {
                columns.add(old.name().equals(column) ? new Column(name, old.type()) : old);
                kept.put(columns.get(columns.size() - 1).name(), old.name());
            }
        }
        return new ColumnRewrite(new Schema(columns), kept, List.of(), UnaryOperator.identity());
    }

    protected final ColumnRewrite retyping(Column column, ColumnType type) {
        List<Column> columns =
                new ArrayList<>(store().schema(database(), "t").orElseThrow().columns());
        columns.set(columns.indexOf(column), new Column(column.name(), type));
        return new ColumnRewrite(
                new Schema(columns),
                columns.stream()
                        .map(Column::name)
                        .filter(name -> !name.equals(column.name()))
                        .collect(Collectors.toMap(name -> name, name -> name)),
                List.of(column),
                block -> new Block(
                        block.rows(),
                        List.of(column.name()),
                        List.of(VectorOps.convert(
                                Objects.requireNonNull(block.find(column.name())), block.rows(), type))));
    }

    /** Every row, in the order of their ids. */
    protected final String contents() {
        return NaiveModel.rows(scan(everything(store().schema(database(), "t").orElseThrow())))
                .toString();
    }

    /** An update of one row's n. */
    private static Write setting(long rowId, Object value) {
        Block block = new Block(
                1,
                List.of("tsd_name", "row_id", "n"),
                List.of(
                        VectorOps.constant(ColumnType.TEXT, "1", 1),
                        VectorOps.constant(ColumnType.INT, rowId, 1),
                        VectorOps.constant(value instanceof Long ? ColumnType.INT : ColumnType.FLOAT, value, 1)));
        RowEdit edit = new RowEdit(new RowSet(), deleting(rowId, rowId).deleted(), Rows.of(List.of(block)));
        return new Write("t", block.schema(), Rows.of(List.of()), List.of(), null).withEdit(edit);
    }

    private static Fragment everything(Schema schema) {
        List<Sort> byId = List.of(new Sort(0, false, true), new Sort(1, false, true));
        List<Expr> columns = schema.columns().stream().map(Expr::column).toList();
        return new Fragment("t", null, new Fragment.Select(columns, byId, Fragment.Select.ALL));
    }
}
