package tarn.itests.sql;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tarn.itests.harness.NodeRestClient.eventually;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import tarn.itests.harness.NodeExtension;
import tarn.itests.harness.TarnNode;

/** Materialized views on two replicas with real stores. */
class MaterializedViewIT {
    @RegisterExtension
    static final NodeExtension NODES = new NodeExtension();

    private static final long TEN_O_CLOCK = 1_772_359_200;
    private static final TarnNode MASTER = NODES.create("master");
    private static final TarnNode ONE =
            NODES.create("operator").name("one").cluster("site").master(MASTER);
    private static final TarnNode TWO =
            NODES.create("operator").name("two").cluster("site").master(MASTER);

    @BeforeAll
    static void start() {
        NodeExtension.startAll(MASTER, ONE, TWO);
        for (TarnNode node : List.of(ONE, TWO)) {
            node.awaitCopies(2);
        }
    }

    private static void put(TarnNode node, String table, long seconds, int value) {
        node.put(table, Map.of("timestamp", TEN_O_CLOCK + seconds, "value", value))
                .ok();
    }

    private static void assertOnBoth(String expected, String select) {
        for (TarnNode node : List.of(ONE, TWO)) {
            assertEquals(expected, node.rows(select, "destination", "").toString(), node.name());
        }
    }

    @Test
    void aDroppedPartitionLeavesItsPartOfABucketOnEveryReplica() {
        put(ONE, "raw", 0, 1);
        put(TWO, "raw", 60, 2);
        put(ONE, "raw", 3_600, 6);
        ONE.change(
                        "create materialized view daily as select date_trunc('day', timestamp, 'UTC') as day, avg(value) as mean from raw group by 1")
                .ok();
        ONE.post("partition plant * using timestamp by 1 hour").ok();
        ONE.post("drop partition where dbms = plant and table = * and keep = 1").ok();
        assertOnBoth("[[1]]", "select count(*) from raw");
        assertOnBoth("[[3.0]]", "select mean from daily");

        String late = "1 row(s) of plant.raw stay out of the materialized view 'daily'";
        JsonNode reply = TWO.put(
                        "raw",
                        List.of(
                                Map.of("timestamp", TEN_O_CLOCK + 120, "value", 100),
                                Map.of("timestamp", TEN_O_CLOCK + 3_601)))
                .ok()
                .json();
        assertTrue(reply.get("notices").get(0).asText().startsWith(late), reply.toString());
        assertFalse(TWO.put("raw", Map.of("timestamp", TEN_O_CLOCK + 3_602))
                .ok()
                .json()
                .has("notices"));
        assertTrue(ONE.change("insert into raw (timestamp, value) values ('2026-03-01 10:03:00Z', 100)")
                .ok()
                .text()
                .contains(late));
        assertTrue(TWO.change("update raw set value = 9 where value = 6")
                .ok()
                .text()
                .contains("keeps its frozen buckets"));
        TWO.change("delete from raw").refused(400, "frozen");
        assertOnBoth("[[4.0]]", "select mean from daily");
        eventually().until(() -> TWO.get("get error log").text().contains("stay out of the materialized view 'daily'"));

        for (String command : List.of(
                "get tables",
                "get virtual tables",
                "get rows count",
                "get retention",
                "get operator",
                "get tsd summary",
                "test data",
                "test cluster data",
                "get tsd details",
                "blockchain get table")) {
            assertFalse(ONE.get(command).ok().text().contains("tarn_view_"), command);
        }
        assertTrue(ONE.get("get tables").text().contains("daily"));
        assertTrue(ONE.get("get virtual tables").text().contains("daily"));
        assertEquals(
                "{\"day\":\"timestamp without time zone\",\"mean\":\"float\"}",
                ONE.get("get columns where dbms = plant and table = daily and format = json")
                        .json()
                        .toString());
        assertTrue(ONE.get("test data").text().contains("daily (frozen)"));
        ONE.put("daily", Map.of("mean", 1)).refused(400, "materialized view");
        ONE.post("drop table raw where dbms = plant").refused(400, "daily");
        TWO.change("drop materialized view daily").ok();
        ONE.query("select * from daily").refused(400, "daily");
        ONE.change("drop table raw").ok();
    }

    @Test
    void grafanaDrawsAggregationsWhoseRowsHaveExpired() {
        ONE.post("set aggregations where dbms = plant and table = flow and target_table = by_minute")
                .ok();
        put(ONE, "flow", 0, 1);
        put(ONE, "flow", 1, 3);
        put(ONE, "flow", 60, 5);
        ONE.change("alter table flow set (retention = '1 day')").ok();
        eventually().until(() -> ONE.count("flow") == 0);

        assertEquals(
                "avg(value) [[2.0,1772359200000],[5.0,1772359260000]]",
                series("plant.flow", Map.of("type", "aggregations", "functions", List.of("avg"), "limit", 0)));
        assertEquals(
                "by_minute<sum> [[1,1772359260000]]",
                series("plant.by_minute", Map.of("value_column", "events", "functions", "sum", "interval", "1 hour")));
        ONE.put("flow", Map.of("value", 0.5)).ok();
        assertEquals(
                "float",
                ONE.get("get columns where dbms = plant and table = by_minute and format = json")
                        .ok()
                        .json()
                        .get("max_val")
                        .asText());
        assertTrue(ONE.request("POST", "/search", "{}", "User-Agent", "Grafana/11")
                .text()
                .contains("plant.by_minute"));
    }

    private static String series(String target, Map<String, Object> payload) {
        Map<String, Object> body = Map.of(
                "range", Map.of("from", "2026-03-01T10:00:30Z", "to", "2026-03-01T11:00:00Z"),
                "targets", List.of(Map.of("target", target, "payload", payload)));
        JsonNode first = ONE.request("POST", "/query", body, "User-Agent", "Grafana/11")
                .ok()
                .json()
                .get(0);
        return first.get("target").asText() + " " + first.get("datapoints");
    }
}
