package tarn.operator.write;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static tarn.api.data.TableProperties.NONE;

import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.data.Schema;
import tarn.api.data.TableProperties;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.ledger.NetworkTopology;
import tarn.api.node.Limits;
import tarn.api.store.DatabaseCatalog;
import tarn.kit.testing.FakeSwitchboard;

class LoadSchemasTest {
    private static final Column TS = new Column("ts", ColumnType.TIMESTAMP);
    private static final Column TIME = new Column("time", ColumnType.TIMESTAMP);
    private static final Column INTEGERS = new Column("v", ColumnType.INT);
    private static final Column FLOATS = new Column("v", ColumnType.FLOAT);
    private static final Column V_TEXT = new Column("v_text", ColumnType.TEXT);
    private static final TableProperties BY_TS = NONE.withTimeColumn("ts");

    private final LoadSchemas schemas = new LoadSchemas(
            FakeSwitchboard.absent(DatabaseCatalog.class),
            FakeSwitchboard.absent(NetworkTopology.class),
            new Limits(1, 1, 1, 100, 1, 1));

    @Test
    void ofTwoFirstBodiesWithDifferentTimeColumnsTheSecondIsReadAgain() {
        Schema table = schemas.widen("t", Schema.EMPTY, schema(BY_TS, TS));
        assertReadAgain(table, schema(NONE.withTimeColumn("time"), TIME));
        assertEquals(schema(BY_TS, TS, TIME), schemas.widen("t", table, schema(BY_TS, TIME)));
    }

    @Test
    void aNewTableRecordsItsTimeColumnOnceItHasColumns() {
        assertEquals(Schema.EMPTY, schemas.widen("t", Schema.EMPTY, Schema.EMPTY));
        assertEquals(
                Optional.of("insert_timestamp"),
                schemas.widen("t", Schema.EMPTY, schema(NONE, FLOATS))
                        .properties()
                        .timeColumn());
    }

    @Test
    void aTableOfAnEarlierReleaseKeepsItsRule() {
        Schema old = schema(NONE, TS);
        assertReadAgain(old, schema(BY_TS, TS));
        assertEquals(NONE, schemas.widen("t", old, schema(NONE, FLOATS)).properties());
        assertEquals("insert_timestamp", old.following(schema(BY_TS, TS)).timeColumn());
        assertEquals(Optional.of("ts"), old.timeAxis());
    }

    @Test
    void fractionsAndLargeIntegersThatRacedAreReadAgain() {
        Schema large = schema(BY_TS.withLargeIntegers("v"), INTEGERS);
        assertReadAgain(large, schema(BY_TS, FLOATS));
        assertReadAgain(schema(BY_TS, FLOATS), large);
        assertEquals(schema(BY_TS, FLOATS), schemas.widen("t", schema(BY_TS, INTEGERS), schema(BY_TS, FLOATS)));
    }

    @Test
    void aCompanionAndASentColumnThatRacedForOneNameAreReadAgain() {
        Schema sent = schema(BY_TS, FLOATS, V_TEXT);
        Schema odd = schema(BY_TS.withCompanion("v", "v_text"), FLOATS, V_TEXT);
        assertReadAgain(sent, odd);
        assertReadAgain(odd, sent);
        assertReadAgain(odd, schema(BY_TS.withCompanion("v", "v_text_"), new Column("v_text_", ColumnType.TEXT)));
        assertEquals(odd, schemas.widen("t", schema(BY_TS, FLOATS), odd));
    }

    @Test
    void aSiteKeepsItsTimeColumnAndItsTypeWhateverOtherSitesPublish() {
        Schema published = schema(NONE.withTimeColumn("time"), TIME, new Column("ts", ColumnType.TEXT), FLOATS);
        assertEquals(
                schema(BY_TS, TIME, TS, FLOATS), schema(BY_TS, TS, INTEGERS).following(published));
        assertEquals(published, Schema.EMPTY.following(published));
    }

    private void assertReadAgain(Schema table, Schema batch) {
        assertEquals(
                ErrorCode.SCHEMA_CHANGED,
                assertThrows(TarnException.class, () -> schemas.widen("t", table, batch))
                        .code());
    }

    private static Schema schema(TableProperties properties, Column... columns) {
        return new Schema(List.of(columns), properties);
    }
}
