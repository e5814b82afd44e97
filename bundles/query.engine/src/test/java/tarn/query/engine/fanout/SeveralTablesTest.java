package tarn.query.engine.fanout;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tarn.api.command.Caller;
import tarn.api.command.Cancellation;
import tarn.api.function.FunctionLibrary;
import tarn.query.engine.testing.InMemoryQueryNetwork.EngineNode;
import tarn.query.engine.testing.InMemoryQueryNetwork.QueryReply;
import tarn.query.engine.testing.TwoSitePlant;

/** Failover and the options of {@code sql}, in statements that read more than one table. */
class SeveralTablesTest {
    private final TwoSitePlant plant;
    private final EngineNode node;

    SeveralTablesTest(@TempDir Path home) {
        plant = TwoSitePlant.in(home);
        node = plant.queryNode();
        plant.north().data.add("assets", "dev:TEXT line:TEXT", "a,east", "c,west");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "select count(*), sum(n) from m join assets using (dev)",
                "select n from m where n > (select avg(n) from m where n < 100) order by n",
                "select dev, (select count(*) from m x where x.n < m.n and x.n + m.n < 50) from m order by 1, 2",
                "select a.n, b.n as earlier from m a asof join m b on a.timestamp > b.timestamp order by a.timestamp"
            })
    void aSiteThatIsLostAtAnyCallCountsForEveryTableOrForNone(String select) {
        String northAlone = plant.north()
                .run("sql plant stat=false " + select, Caller.OWNER, Map.of(), new Cancellation())
                .text();
        QueryReply whole = node.run("sql plant stat=false " + select);
        for (int lastGood = 0; lastGood < 3; lastGood++) {
            int lost = plant.south().calls.get() + lastGood;
            plant.south().deliveredBytes = size -> plant.south().calls.get() > lost ? 0 : size;

            QueryReply reply = node.run("sql plant subset=true and stat=false " + select);

            assertEquals(
                    reply.headers().isEmpty() ? whole : new QueryReply(northAlone, Map.of("Tarn-Missing", "south")),
                    reply);
        }
    }

    @Test
    void aSiteThatIsLostAfterTheHeadersWereSentFailsTheQuery() {
        plant.south().deliveredBytes = size -> 0;
        node.assertRefused(
                "subset=true",
                "select i from generate_series(1, 50000) g(i) union all select n from m",
                "south",
                "reply had begun");
    }

    @Test
    void includeAddsRowsToEveryMentionOfTheFirstTable() {
        plant.south().data.add("spare", TwoSitePlant.COLUMNS, "12:00,c,1,7");
        assertEquals(
                "4,11",
                node.rows(
                        "include=(spare)",
                        "select count(*), (select count(*) from m) from m join assets using (dev) where line = 'west' or n = 5"));
    }

    @Test
    void extendNamesTheSiteOfTheFirstTablesRows() {
        assertEquals(
                "op1,east,9;op2,east,1;op2,west,257",
                node.rows("extend=(+node_name)", "select line, sum(n) from m join assets using (dev) group by line"));
    }

    @ParameterizedTest
    @ValueSource(strings = {">=", ">", "<=", "<"})
    void anAsOfJoinWithAFewRowsIsGroupedAtTheSitesWithTheSameAnswer(String comparison) {
        plant.north().data.add("lots", "timestamp:TIMESTAMP lot:TEXT", "10:30,tied", ",untimed", "10:30,B", "10:00,A");
        plant.south().data.add("lots", "timestamp:TIMESTAMP lot:TEXT", "11:00,C", "23:00,late", "01:00,early");
        String select = "select lot, count(*), sum(n) from m asof join lots l on m.timestamp " + comparison
                + " l.timestamp group by lot";
        String merged = node.rows(select);
        assertTrue(node.rows("explain " + select).contains("AsOfJoin"));

        node.largeTable = "m";

        assertFalse(node.rows("explain " + select).contains("AsOfJoin"));
        assertEquals(merged, node.rows(select));
    }

    @Test
    void aSiteThatLacksAFunctionIsNamed() {
        plant.south().switchboard.removeAll(FunctionLibrary.class);
        node.assertRefused("", "select count(*) from m where sqrt(value) > 2", "op2", "no function sqrt");
    }
}
