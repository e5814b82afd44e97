package tarn.ha;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tarn.api.data.ChangeStamp;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.data.Schema;
import tarn.api.data.SchemaEditor;
import tarn.api.data.TableProperties;
import tarn.api.data.TableSettings;
import tarn.ha.protocol.ReplicationPayload;

/** Two members hold the rows with the keys 1 and 2, and are then parted. Loads come under the table's first names. */
class ReplicatedAlterationsTest {
    private StoreMember one;
    private StoreMember two;

    @BeforeEach
    void load(@TempDir Path directory) {
        one = new StoreMember(1, directory);
        two = new StoreMember(2, directory);
        two.receive(one.load(1, 1, 2));
    }

    @AfterEach
    void close() {
        one.close();
        two.close();
    }

    private void assertBothEndWith(String... rows) {
        one.catchUpWith(two);
        two.catchUpWith(one);
        one.catchUpWith(two);
        assertEquals(List.of(rows), one.alteredRows());
        assertEquals(List.of(rows), two.alteredRows());
    }

    @Test
    void rowsAndUpdatesOfAMemberThatWasAwayAreConverted() {
        one.alter((schema, stamp) -> SchemaEditor.rename(schema, "a", "running", stamp));
        one.alter((schema, stamp) -> SchemaEditor.retype(schema, "running", ColumnType.BOOL, stamp));
        one.alter((schema, stamp) -> SchemaEditor.drop(schema, "b", stamp));
        two.load(0, 3);
        two.update(key -> key == 2, "a", value -> 7);
        two.update(key -> key == 1, "b", value -> 9);
        assertBothEndWith("{k=1, running=true}", "{k=2, running_text=7}", "{k=3, running=false}");
    }

    @Test
    void oneStatementRenamesAColumnAndAddsAnotherOfItsName() {
        one.alter((schema, stamp) ->
                SchemaEditor.add(SchemaEditor.rename(schema, "a", "old", stamp), new Column("a", ColumnType.INT)));
        one.update(key -> key == 1, "a", value -> 4);
        assertBothEndWith("{a=4, b=1, k=1, old=1}", "{b=1, k=2, old=1}");
    }

    @Test
    void theLaterOfTwoNamesHoldsAndADropBeatsARename() {
        one.alter((schema, stamp) -> SchemaEditor.rename(schema, "a", "x", stamp));
        one.alter((schema, stamp) -> SchemaEditor.drop(schema, "b", stamp));
        two.alter((schema, stamp) -> SchemaEditor.rename(schema, "a", "y", stamp));
        two.alter((schema, stamp) -> SchemaEditor.rename(schema, "b", "z", stamp));
        assertBothEndWith("{k=1, y=1}", "{k=2, y=1}");
    }

    @Test
    void aRenamedKeyStillReplacesRowsThatComeUnderItsOldName() {
        one.addKey();
        two.catchUpWith(one);
        one.alter((schema, stamp) -> SchemaEditor.rename(schema, "k", "a_key", stamp));
        one.load(5, 1);
        two.load(6, 2);
        assertBothEndWith("{a=5, a_key=1, b=5}", "{a=6, a_key=2, b=6}");
    }

    private static Schema withSetting(Schema schema, String name, String value, ChangeStamp stamp, boolean local) {
        return schema.withProperties(schema.properties().withSetting(name, value, stamp, local));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void nothingThatWasDecidedForADroppedTableReachesTheNextOne(boolean awayMemberSendsFirst) {
        one.alter((schema, stamp) -> SchemaEditor.drop(schema, "b", stamp));
        one.alter((schema, stamp) -> withSetting(schema, TableSettings.RETENTION, "1 day", stamp, false));
        one.addKey();
        two.catchUpWith(one);
        one.dropTable(false);
        ReplicationPayload unaware = two.load(3, 7);
        two.alter((schema, stamp) -> SchemaEditor.rename(schema, "a", "x", stamp));
        if (awayMemberSendsFirst) {
            two.hearDropsOf(one);
            one.catchUpWith(two);
        }
        two.receive(one.load(5, 7, 7));
        one.receive(unaware);
        two.catchUpWith(one);

        assertBothEndWith("{a=5, b=5, k=7}", "{a=5, b=5, k=7}", "{k=7, x=3}");
        for (StoreMember member : List.of(one, two)) {
            assertEquals(Map.of("generation", "1"), member.properties().entries());
        }
    }

    @Test
    void theNextTablesOwnAlterationsHoldThoughTheirStampsAreLower() {
        two.alter((schema, stamp) -> SchemaEditor.rename(schema, "b", "old", stamp));
        two.alter((schema, stamp) -> withSetting(schema, TableSettings.RETENTION, "1 day", stamp, false));
        two.alter((schema, stamp) -> withSetting(schema, TableSettings.RETENTION, "2 days", stamp, false));
        two.load(3, 3);
        one.dropTable(false);
        one.load(5, 5);
        one.alter((schema, stamp) -> SchemaEditor.rename(schema, "a", "fresh", stamp));
        one.alter((schema, stamp) -> withSetting(schema, TableSettings.RETENTION, "9 days", stamp, false));
        two.hearDropsOf(one);

        assertBothEndWith("{b=5, fresh=5, k=5}", "{fresh=3, k=3, old=3}");
        assertEquals(Optional.of("9 days"), two.properties().setting(TableSettings.RETENTION));
    }

    @Test
    void aClustersOwnSettingsEndWithItsDropThoughOtherClustersKeepTheTable() {
        one.alter((schema, stamp) -> withSetting(schema, TableSettings.PRIMARY_KEY, "k", stamp, true));
        one.alter((schema, stamp) -> withSetting(schema, TableSettings.RETENTION, "1 day", stamp, true));
        two.catchUpWith(one);
        one.dropTable(true);
        one.load(5, 7, 7);
        one.receive(two.load(3, 7));
        assertEquals(TableProperties.NONE, one.properties());
        two.hearDropsOf(one);

        assertBothEndWith("{a=3, b=3, k=7}", "{a=5, b=5, k=7}", "{a=5, b=5, k=7}");
        assertEquals(TableProperties.NONE, one.properties());
        assertEquals(TableProperties.NONE, two.properties());
    }

    @Test
    void aSecondDropOfTheEarlierTableLeavesTheNextOnesSettings() {
        two.load(3, 3);
        two.dropTable(true);
        one.dropTable(true);
        one.load(5, 5);
        one.alter((schema, stamp) -> withSetting(schema, TableSettings.RETENTION, "9 days", stamp, true));
        one.hearDropsOf(two);

        assertBothEndWith("{a=5, b=5, k=5}");
        assertEquals(Optional.of("9 days"), two.properties().setting(TableSettings.RETENTION));
    }
}
