package tarn.columns.alter;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import tarn.api.data.Block;
import tarn.api.data.ChangeStamp;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.data.Rows;
import tarn.api.data.Schema;
import tarn.api.data.SchemaEditor;
import tarn.api.data.TableSettings;
import tarn.api.error.TarnException;
import tarn.api.store.RowEdit;
import tarn.api.store.RowSet;
import tarn.api.store.Write;
import tarn.columns.vector.VectorOps;

class ColumnConverterTest {
    private static final long LARGE = (1L << 53) + 1;

    private static MemoryTable tableOf(ColumnType type, Object... values) {
        MemoryTable table = new MemoryTable(1, new Column("v", type));
        for (int row = 0; row < values.length; row++) {
            table.load(row, Map.of("v", values[row]));
        }
        return table;
    }

    private static void retype(MemoryTable table, ColumnType type) {
        table.alter(schema -> SchemaEditor.retype(schema, "v", type, table.nextStamp()));
    }

    @Test
    void whatTheNewTypeCannotHoldGoesToTheCompanionAndComesBack() {
        MemoryTable table = tableOf(ColumnType.TEXT, "21", "21.5", "N/A", "9007199254740993", "03E2", "1e+30");
        retype(table, ColumnType.INT);
        assertEquals(Arrays.asList(21L, null, null, LARGE, null, null), table.values("v"));
        assertEquals(Arrays.asList(null, "21.5", "N/A", null, "03E2", "1e+30"), table.values("v_text"));
        assertTrue(table.schema().properties().hasLargeIntegers("v"));

        retype(table, ColumnType.FLOAT);
        assertEquals(Arrays.asList(21.0, 21.5, null, null, null, 1e30), table.values("v"));
        assertEquals(Arrays.asList(null, null, "N/A", "9007199254740993", "03E2", null), table.values("v_text"));

        retype(table, ColumnType.TEXT);
        assertEquals(List.of("21", "21.5", "N/A", "9007199254740993", "03E2", "1.0E30"), table.values("v"));
        assertEquals(Optional.empty(), table.schema().find("v_text"));
    }

    @Test
    void aConversionThatLosesNothingAddsNoCompanion() {
        MemoryTable table = tableOf(ColumnType.INT, 0L, 1L);
        retype(table, ColumnType.BOOL);
        assertEquals(List.of(false, true), table.values("v"));
        assertEquals(Map.of(), table.schema().properties().companions());
    }

    @Test
    void onlyWhatCanBeReadOneWayBecomesATime() {
        MemoryTable table = tableOf(ColumnType.TEXT, "2026-03-01T00:00:00Z", "1772323200", "03/04/2026", "17");
        retype(table, ColumnType.TIMESTAMP);
        assertEquals(Arrays.asList(1772323200_000000L, 1772323200_000000L, null, null), table.values("v"));
        assertEquals(Arrays.asList(null, null, "03/04/2026", "17"), table.values("v_text"));
    }

    @Test
    void aCompanionFollowsItsColumnAndTheOldNameStartsANewOne() {
        MemoryTable table = tableOf(ColumnType.INT, 1L, "ERR");
        Write late = tableOf(ColumnType.INT).load(7, Map.of("v", "late"));
        table.alter(schema -> SchemaEditor.rename(schema, "v", "w", table.nextStamp()));
        table.load(2, Map.of("v", 2.5));
        table.write(late);
        assertEquals(Arrays.asList(1L, null, null, null), table.values("w"));
        assertEquals(Arrays.asList(null, "ERR", null, "late"), table.values("w_text"));
        assertEquals(Arrays.asList(null, null, 2.5, null), table.values("v"));
    }

    @Test
    void rowsFromBeforeADropStayOutOfALaterColumnOfThatName() {
        MemoryTable table = tableOf(ColumnType.INT, 1L, "ERR");
        Write late = tableOf(ColumnType.INT).load(7, Map.of("v", 7L));
        table.alter(schema -> SchemaEditor.drop(schema, "v", table.nextStamp()));
        assertEquals(Column.SYSTEM, table.schema().columns());
        table.load(2, Map.of("v", 2L));
        table.write(late);
        assertEquals(Arrays.asList(null, null, 2L, null), table.values("v"));
    }

    @Test
    void aCompanionDoesNotTakeTheNameOfASentColumn() {
        MemoryTable table = tableOf(ColumnType.TEXT, "N/A");
        table.load(1, Map.of("v_text", "sent"));
        retype(table, ColumnType.FLOAT);
        assertEquals(Arrays.asList(null, "sent"), table.values("v_text"));
        assertEquals(Arrays.asList("N/A", null), table.values("v_text_"));
    }

    @Test
    void anUpdateOfAnOlderHistorySetsTheColumnAndClearsItsCompanion() {
        MemoryTable table = tableOf(ColumnType.TEXT, "N/A");
        Schema before = table.schema();
        retype(table, ColumnType.FLOAT);
        table.alter(schema -> SchemaEditor.rename(schema, "v", "w", table.nextStamp()));
        Block values = new Block(
                1,
                List.of("tsd_name", "row_id", "v"),
                List.of(
                        VectorOps.constant(ColumnType.TEXT, "1", 1),
                        VectorOps.constant(ColumnType.INT, 1L, 1),
                        VectorOps.constant(ColumnType.TEXT, "2.5", 1)));
        RowSet updated = new RowSet();
        updated.add(1, 1);
        Write update = new Write("t", before, Rows.of(List.of()), List.of(), null)
                .withEdit(new RowEdit(new RowSet(), updated, Rows.of(List.of(values))));

        List<Block> converted = new ArrayList<>();
        ColumnConverter.convert(update, table.schema()).edit().values().forEach(converted::add);
        assertEquals(
                List.of("row_id", "tsd_name", "w", "w_text"), converted.get(0).names());
        assertEquals(
                Arrays.asList(1L, "1", 2.5, null),
                converted.get(0).vectors().stream().map(vector -> vector.get(0)).toList());
    }

    @Test
    void theTimeColumnAndTheKeyFollowARenameAndCannotBeDropped() {
        Schema born = new Schema(
                List.of(new Column("timestamp", ColumnType.TIMESTAMP), new Column("at", ColumnType.TIMESTAMP)));
        Schema keyed = born.withProperties(
                born.properties().withSetting(TableSettings.PRIMARY_KEY, "at", new ChangeStamp(1, 1), false));
        Schema renamed = SchemaEditor.rename(
                SchemaEditor.rename(keyed, "timestamp", "t", new ChangeStamp(2, 1)),
                "at",
                "timestamp",
                new ChangeStamp(3, 1));
        assertEquals("t", renamed.timeColumn());
        assertEquals(List.of("timestamp"), renamed.properties().primaryKey());
        assertEquals(Optional.of("t"), renamed.timesOf(born.properties().identity("timestamp")));
        for (String column : List.of("t", "timestamp")) {
            assertThrows(TarnException.class, () -> SchemaEditor.drop(renamed, column, new ChangeStamp(4, 1)));
        }
    }
}
