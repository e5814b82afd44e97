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
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.data.Schema;
import tarn.api.data.TableProperties;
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
