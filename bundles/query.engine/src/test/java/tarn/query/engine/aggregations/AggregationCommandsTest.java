package tarn.query.engine.aggregations;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tarn.api.error.TarnException;
import tarn.query.engine.testing.InMemoryQueryNetwork;
import tarn.query.engine.testing.InMemoryQueryNetwork.EngineNode;

class AggregationCommandsTest {
    private static final String TABLE = " where dbms = plant and table = m";

    private EngineNode node;

    @BeforeEach
    void setBeforeTheTableExists(@TempDir Path home) {
        node = new InMemoryQueryNetwork(home).add("n1", "north");
        node.readOnly = false;
        node.run("set aggregations" + TABLE + " and intervals = 2 and time = 1 minute");
        assertTrue(json("get aggregations").contains("Not Started"));
        node.data.add(
                "m", "timestamp:TIMESTAMP value:INT name:BOOL", "10:00,9,", "10:01,1,", "10:01:30,2,", "10:04,5,");
    }

    private String json(String command) {
        return node.run(command + (command.contains("where") ? " and" : " where") + " format = json")
                .text()
                .replace('"', '`');
    }

    @Test
    void theLatestIntervalsAreShown() {
        String names =
                "{`DBMS`:`plant`,`Target DBMS`:`plant`,`Table`:`m`,`Target Table`:`agg_m_value`,`Value Column`:`value`,";
        assertEquals(
                "[" + names + "`interval`:0,`H:M:S`:`0:3:0`,`Events/sec`:0.033,`Count`:2,`Min`:1,`Max`:2,`Avg`:1.5},"
                        + names
                        + "`interval`:3,`H:M:S`:`0:0:0`,`Events/sec`:0.017,`Count`:1,`Min`:5,`Max`:5,`Avg`:5.0}]",
                json("get aggregation" + TABLE + " and round = true"));
        assertEquals("{`max`:5}", json("get aggregations" + TABLE + " and function = max"));
        assertEquals(
                "{`value`:[{`timestamp`:`2026-03-01T10:04:00.000000Z`,`min`:5,`count`:1}]}",
                json(
                        "get aggregations by time" + TABLE
                                + " and value_column = * and function = min and function = count and limit = 1 and timezone = utc"));
    }

    @Test
    void settingAgainReplacesAllButAViewThatKeepsHistory() {
        node.run("set aggregations" + TABLE + " and time = 1 hour and target_table = hourly");
        node.run("set aggregations" + TABLE + " and time = 60 minutes and target_table = hourly");
        assertEquals("4,9", node.rows("select events, max_val from hourly"));
        assertRefused("set aggregations" + TABLE, "reset aggregations");
        node.run("reset aggregations" + TABLE);
        assertEquals("[]", json("get aggregations configs"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            set aggregations where dbms = plant                        | every table
            set aggregations %s and target_dbms = other                | target_dbms
            set aggregations %s and value_column = name                | value_column
            set aggregations %s and time = 1 month                     | time must be
            set aggregations encoding %s and encoding = arle           | encoding
            set aggregation thresholds %s                              | thresholds
            set aggregation ingest %s and source = false               | ingest
            get aggregations by time %s and function = min::int        | casts
            get aggregations %s and value_column = nothing             | nothing
            """)
    void whatIsNotSupportedIsRefusedByName(String command, String words) {
        assertRefused(command.replace("%s", TABLE), words);
    }

    private void assertRefused(String command, String words) {
        String message =
                assertThrows(TarnException.class, () -> node.run(command)).getMessage();
        assertTrue(message.contains(words), message);
    }
}
