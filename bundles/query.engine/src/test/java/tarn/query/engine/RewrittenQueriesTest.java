package tarn.query.engine;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tarn.query.engine.testing.InMemoryQueryNetwork;
import tarn.query.engine.testing.InMemoryQueryNetwork.EngineNode;

/** The optimizer's rewrites keep the answer for values that random statements do not meet. */
class RewrittenQueriesTest {
    @TempDir
    Path home;

    private EngineNode node;

    @BeforeEach
    void fillTables() {
        node = new InMemoryQueryNetwork(home).add("node", "site");
        node.data.add(
                "tags", "id:INT code:TEXT big:INT", "1,7,1", "2,07,9007199254740993", "3,off,9223372036854775807");
        node.data.add("wanted", "id:INT x:FLOAT", "1,7", "2,9007199254740992");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "select t.id from tags t join wanted w on t.id = w.id where cast(code as integer) = 7",
                "select t.id from tags t join wanted w on t.id = w.id and cast(code as integer) = 7",
                "select t.id from tags t, wanted w where t.id = w.id and big + 1 > 0",
                "select id from (select * from tags where id in (select id from wanted)) t where big + 1 > 0",
                "select id from (select id, cast(code as integer) as c from tags where id < 3) t where c = 7",
                "select id from (select * from tags order by id limit 2) t where cast(code as integer) = 7",
                "select t.id from tags t join wanted w on t.id = w.id group by t.id having sum(cast(code as integer)) = 7",
                "select t.id from tags t join wanted w on t.id = w.id group by t.id, cast(code as integer)",
                "select id from wanted w where (select cast(code as integer) from tags t where t.id = w.id) = 7",
                "select id from wanted w where (select max(big + 1) from tags t where t.id = w.id) > 0",
                "select id from wanted w where exists (select 1 from tags t where t.id = w.id and big + 1 > 0)",
                "select id from wanted w where 7 in (select cast(code as integer) from tags t where t.id = w.id)"
            })
    void whatCanFailDoesNotMeetExcludedRows(String select) {
        assertEquals("1;2", node.rows(select + " order by 1"));
    }

    @Test
    void anIntegerJoinsOnlyTheFloatThatItEquals() {
        assertEquals("0", node.rows("select count(*) from tags t join wanted w on t.big = w.x"));
    }

    @Test
    void aNumberJoinsEachOfItsSpellings() {
        assertEquals("1;2", node.rows("select t.id from tags t join wanted w on t.code = w.x order by 1"));
        assertEquals("2;0", node.rows("select (select count(*) from tags where code = x) from wanted order by id"));
    }

    @Test
    void bucketsKeepTheHoursOfADayOnWhichTheClockIsSetBack() {
        node.data.add(
                "r",
                "timestamp:TIMESTAMP",
                "2026-10-24T21:59:00Z",
                "2026-10-24T22:00:00Z",
                "2026-10-25T00:30:00Z",
                "2026-10-25T01:30:00Z",
                "2026-10-25T22:59:00Z",
                "2026-10-25T23:00:00Z");
        String berlin = "timezone=Europe/Berlin";
        assertEquals(
                "0,2;2,2;23,2", node.rows(berlin, "select extract(hour from timestamp), count(*) from r group by 1"));
        assertEquals(
                "24 +0200,1;25 +0100,2;25 +0200,2;26 +0100,1",
                node.rows(berlin, "select strftime(timestamp, '%d %z'), count(*) from r group by 1"));
        assertEquals("4", node.rows(berlin, "select count(*) from r where date(timestamp) = '2026-10-25'"));
        assertEquals("1", node.rows(berlin, "select count(*) from r where date(timestamp) > '2026-10-25 12:00'"));
    }
}
