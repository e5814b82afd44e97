package tarn.ledger.policy;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tarn.api.data.TableProperties.NONE;

import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tarn.api.data.ChangeStamp;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.data.Schema;
import tarn.api.data.SchemaEditor;
import tarn.api.data.TableProperties;
import tarn.api.data.TableSettings;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.ledger.Policy;

class TablePolicyTest {
    private static final TableProperties BY_TS = NONE.withTimeColumn("ts");

    @Test
    void theFirstSiteSettlesTheTimeColumnAndLaterOnesAddCompanions() {
        Policy merged = TablePolicy.merge(
                published(BY_TS, ColumnType.INT),
                published(NONE.withTimeColumn("time").withCompanion("v", "v_text"), ColumnType.INT));
        assertEquals("ts", merged.text("time_column"));
        assertEquals(
                BY_TS.withCompanion("v", "v_text"), TablePolicy.schema(merged).properties());
    }

    @Test
    void aPolicyOfAnEarlierReleaseIsGivenNoTimeColumnByANewSite() {
        Policy merged = TablePolicy.merge(published(NONE, ColumnType.INT), published(BY_TS, ColumnType.INT));
        assertEquals(NONE, TablePolicy.schema(merged).properties());
    }

    @Test
    void largeIntegersThatAreFoundLateTurnAFloatColumnIntoText() {
        Policy merged = TablePolicy.merge(
                published(NONE, ColumnType.FLOAT), published(NONE.withLargeIntegers("v"), ColumnType.INT));
        assertEquals(List.of("tsd_name", "v"), TablePolicy.schema(merged).namesOf(ColumnType.TEXT));
    }

    @Test
    void aUsersPolicyNamesItsTimeColumnOrGetsTheUsualOne() {
        assertEquals(
                "seen",
                TablePolicyRules.forNewTable(written(", 'time_column': 'Seen'")).text("time_column"));
        assertEquals("ts", TablePolicyRules.forNewTable(written("")).text("time_column"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                ", 'time_column': 'v'",
                ", 'time_column': 'missing'",
                ", 'time_column': 7",
                ", 'column_properties': {'alterations': '1.1 drop row_id'}",
                ", 'column_properties': {'set.retention': 'soon'}",
                ", 'column_properties': {'local.retention': '1.1 1 day'}",
                ", 'column_properties': {'companion.v': 'ts'}"
            })
    void aWrongTimeColumnOrCompanionIsRefused(String fields) {
        assertEquals(
                ErrorCode.BAD_POLICY,
                assertThrows(TarnException.class, () -> written(fields)).code());
    }

    @Test
    void anUpdateKeepsTheTimeColumnOfATableThatIsHeld() {
        Optional<Policy> current = Optional.of(published(BY_TS, ColumnType.INT));
        assertEquals(
                "ts", TablePolicyRules.forExistingTable(written(""), current).text("time_column"));
        Policy other = written(", 'time_column': 'seen'");
        TarnException refusal =
                assertThrows(TarnException.class, () -> TablePolicyRules.forExistingTable(other, current));
        assertTrue(refusal.getMessage().contains("is fixed"), refusal.getMessage());
    }

    @Test
    void aSiteThatMissedARenameDoesNotBringTheOldColumnBack() {
        Policy before = published(BY_TS, ColumnType.TEXT);
        Schema renamed = SchemaEditor.rename(TablePolicy.schema(before), "v", "w", new ChangeStamp(1, 1));
        Schema altered = SchemaEditor.retype(
                SchemaEditor.rename(renamed, "ts", "at", new ChangeStamp(2, 1)),
                "w",
                ColumnType.INT,
                new ChangeStamp(3, 1));
        Policy after = TablePolicy.of(new PolicyTableName("plant", "m"), altered);
        for (Policy merged : List.of(TablePolicy.merge(before, after), TablePolicy.merge(after, before))) {
            assertEquals(altered, TablePolicy.schema(merged));
            assertEquals("at", merged.text("time_column"));
        }
    }

    @Test
    void aPolicyKeepsTheLaterSharedSettingAndNoLocalOne() {
        TableProperties week = BY_TS.withSetting(TableSettings.RETENTION, "7 days", new ChangeStamp(2, 1), false);
        TableProperties other = BY_TS.withSetting(TableSettings.RETENTION, "1 day", new ChangeStamp(1, 2), false)
                .withSetting(TableSettings.TIME_COLUMN, "insert_timestamp", new ChangeStamp(3, 2), true);
        Policy merged = TablePolicy.merge(published(other, ColumnType.INT), published(week, ColumnType.INT));
        assertEquals(week, TablePolicy.schema(merged).properties());
    }

    @Test
    void anUpdateKeepsTheSettingsAndCannotAlterColumns() {
        TableProperties keyed = BY_TS.withSetting(TableSettings.PRIMARY_KEY, "ts", new ChangeStamp(1, 1), false);
        Optional<Policy> current = Optional.of(published(keyed, ColumnType.INT));
        assertEquals(
                keyed,
                TablePolicy.schema(TablePolicyRules.forExistingTable(written(""), current))
                        .properties());
        Policy dropping = written(", 'column_properties': {'alterations': '2.1 drop v'}");
        TarnException refusal =
                assertThrows(TarnException.class, () -> TablePolicyRules.forExistingTable(dropping, current));
        assertTrue(refusal.getMessage().contains("use ALTER TABLE"), refusal.getMessage());
    }

    private static Policy published(TableProperties properties, ColumnType type) {
        return TablePolicy.of(
                new PolicyTableName("plant", "m"),
                new Schema(List.of(new Column("ts", ColumnType.TIMESTAMP), new Column("v", type)), properties));
    }

    private static Policy written(String fields) {
        String policy =
                "{'table': {'dbms': 'plant', 'name': 'm', 'create': 'create table m(seen timestamp, ts timestamp, v float)'%s}}";
        return PolicyParser.parse(policy.replace("%s", fields).replace('\'', '"'), 64);
    }
}
