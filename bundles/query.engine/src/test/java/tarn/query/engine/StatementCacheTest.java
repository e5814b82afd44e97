package tarn.query.engine;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tarn.api.command.Caller;
import tarn.api.command.Cancellation;
import tarn.api.command.Right;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.query.engine.testing.InMemoryQueryNetwork.EngineNode;
import tarn.query.engine.testing.TwoSitePlant;

class StatementCacheTest {
    private final TwoSitePlant plant;
    private final EngineNode node;

    StatementCacheTest(@TempDir Path home) {
        plant = TwoSitePlant.in(home);
        node = plant.queryNode();
    }

    @Test
    void aRepeatedStatementSeesNewColumnsAndWiderTypes() {
        String select = "select * from t where a = 1";
        plant.north().data.add("t", "a:INT", "1");
        assertEquals("[{\"a\":1}]", node.records("timezone=utc", select).toString());
        plant.north().data.add("t", "a:FLOAT b:INT", "2.5,3");
        assertEquals(
                "[{\"a\":1.0,\"b\":null}]", node.records("timezone=utc", select).toString());
    }

    @Test
    void aRepeatedStatementReadsTimesInTheZoneOfEachRun() {
        String select = "select count(*) from m where timestamp < '2026-03-01 10:02:00'";
        assertEquals("2", node.rows("timezone=utc", select));
        assertEquals("10", node.rows("timezone=et", select));
    }

    @Test
    void aRepeatedStatementFollowsVariablesInItsSqlAndOptions() {
        String select = "select count(*) from m where n = !wanted and timestamp < '2026-03-01 10:02:00'";
        node.variables.set("wanted", "1");
        node.variables.set("zone", "utc");
        assertEquals("2", node.rows("timezone=!zone", select));
        node.variables.set("wanted", "255");
        assertEquals("0", node.rows("timezone=!zone", select));
        node.variables.set("zone", "et");
        assertEquals("1", node.rows("timezone=!zone", select));
    }

    @Test
    void aRepeatedStatementFollowsTheClock() {
        String select = "select now() as t from m limit 1";
        assertNotEquals(node.rows(select), node.rows(select));
    }

    @Test
    void aRepeatedPeriodEndsAtTheLatestRow() {
        String select = "select max(n) from m where period(minute, 1, '2026-03-02', timestamp)";
        String before = node.rows(select);
        plant.south().data.add("m", TwoSitePlant.COLUMNS, "12:00,a,1,77");
        assertNotEquals("77", before);
        assertEquals("77", node.rows(select));
    }

    @Test
    void aRepeatedStatementKeepsTheOrderOfItsExtensions() {
        String select = "select n from m where n = 255";
        assertEquals(
                "[{\"dbms_name\":\"plant\",\"table_name\":\"m\",\"n\":255}]",
                node.records("extend=(@dbms_name, @table_name)", select).toString());
        assertEquals(
                "[{\"table_name\":\"m\",\"dbms_name\":\"plant\",\"n\":255}]",
                node.records("extend=(@table_name, @dbms_name)", select).toString());
    }

    @Test
    void aRepeatedCommandChecksTheRightOfEachCaller() {
        String line = "sql plant dest=stdout select count(*) from m";
        node.run(line);
        Caller reader = new Caller("guest", Right.READER);
        TarnException refusal = assertThrows(
                TarnException.class,
                () -> node.run(line, reader, Map.of("destination", "network"), new Cancellation()));
        assertEquals(ErrorCode.FORBIDDEN, refusal.code());
    }
}
