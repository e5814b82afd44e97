package tarn.itests.network;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static tarn.itests.harness.NodeRestClient.eventually;

import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import tarn.itests.harness.NodeExtension;
import tarn.itests.harness.TarnNode;

/** ALTER TABLE across two sites and their master. */
class AlterTableIT {
    @RegisterExtension
    static final NodeExtension NODES = new NodeExtension();

    private static final TarnNode MASTER = NODES.create("master");
    private static final TarnNode NORTH =
            NODES.create("operator").name("north").cluster("north").master(MASTER);
    private static final TarnNode SOUTH =
            NODES.create("operator").name("south").cluster("south").master(MASTER);

    @BeforeAll
    static void start() {
        NodeExtension.startAll(MASTER, NORTH, SOUTH);
        for (TarnNode node : List.of(NORTH, SOUTH)) {
            eventually()
                    .until(() -> node.get("blockchain get operator").ok().json().size() == 2);
        }
    }

    private static void change(String statement) {
        NORTH.post("sql plant \"" + statement + "\"", "destination", "network").ok();
    }

    private static String rows(TarnNode node, String select, String... headers) {
        return node.rows(select, headers).toString().replace("\"", "");
    }

    @Test
    void everySiteConvertsItsRowsAndAnOldKeyStartsANewColumn() {
        NORTH.put("kiln", "{\"timestamp\": 1772359200, \"tmp\": 810}").ok();
        SOUTH.put("kiln", "{\"timestamp\": 1772359201, \"tmp\": \"OPEN\"}").ok();
        NORTH.put("old_kiln", "{\"timestamp\": 1772359199, \"tmp\": 5}").ok();
        change("alter table kiln rename column tmp to celsius");
        change("alter table kiln alter column celsius type float");
        SOUTH.put("kiln", "{\"timestamp\": 1772359202, \"tmp\": 7}").ok();

        assertEquals(
                "[[810.0, null, null], [null, OPEN, null], [null, null, 7]]",
                rows(SOUTH, "select celsius, celsius_text, tmp from kiln order by timestamp"));
        assertEquals(
                "[{\"t\":12,\"c\":810.0}]",
                SOUTH.sql(
                                "plant",
                                "format=json:list and stat=false and include=(old_kiln)",
                                "select sum(tmp) as t, sum(celsius) as c from kiln")
                        .ok()
                        .json()
                        .toString());
    }

    @Test
    void oneTimeColumnIsChosenForAllSitesAndTheirOwnChoicesAreNamed() {
        NORTH.put("jobs", "{\"timestamp\": 1772359200, \"done\": \"2026-03-02T12:00:00Z\", \"n\": 1}")
                .ok();
        SOUTH.put("jobs", "{\"timestamp\": 1772359201, \"done\": \"2026-03-02T11:00:00Z\", \"n\": 2}")
                .ok();
        assertEquals("[[2]]", rows(SOUTH, "select last(n) from jobs"));
        NORTH.post("sql plant \"alter table jobs set (time_column = done)\"").ok();
        SOUTH.query("select last(n) from jobs")
                .refused(400, "'done' for plant.jobs at north", "'timestamp' for plant.jobs at south");
        change("alter table jobs set (time_column = done)");
        assertEquals("[[1]]", rows(SOUTH, "select last(n) from jobs"));
    }

    @Test
    void aLaterSiteFollowsADeclaredTableAndOneMadeAgainStartsClean() {
        change("create table assets (pump text primary key, size float, note text)");
        change("alter table assets drop column note");
        eventually()
                .until(() -> SOUTH.get("blockchain get table where name = assets")
                        .text()
                        .contains("drop note"));
        SOUTH.put("assets", "{\"pump\": \"P1\", \"size\": 1}").ok();
        SOUTH.put("assets", "{\"pump\": \"P1\", \"size\": 2}").ok();
        assertEquals("[[P1, 2.0]]", rows(NORTH, "select pump, size from assets"));

        NORTH.post("drop table assets where dbms = plant").ok();
        SOUTH.post("drop table assets where dbms = plant").ok();
        SOUTH.put("assets", "{\"pump\": \"P1\", \"note\": \"a\"} {\"pump\": \"P1\", \"note\": \"b\"}")
                .ok();
        eventually()
                .ignoreExceptions()
                .untilAsserted(() -> assertEquals("[[a], [b]]", rows(NORTH, "select note from assets order by note")));
    }

    @Test
    void aSiteThatMissedStatementsFollowsTheLedger() {
        NORTH.put("meters", "{\"id\": 1, \"v\": \"4\"}").ok();
        SOUTH.put("meters", "{\"id\": 2, \"v\": \"5\"} {\"id\": 2, \"v\": \"6\"}")
                .ok();
        // A statement passes over a site that is down only if the ledger does not list it for the table.
        String listing = "blockchain get cluster where name = south and table[name] = meters";
        eventually().until(() -> NORTH.get(listing).text().contains("meters"));
        SOUTH.kill();
        NORTH.post("blockchain drop policy where id = "
                        + NORTH.get(listing).json().at("/0/cluster/id").asText())
                .ok();
        change("alter table meters rename column v to kwh");
        change("alter table meters alter column kwh type bigint");
        change("alter table meters add primary key (id)");
        SOUTH.start();

        eventually()
                .ignoreExceptions()
                .untilAsserted(
                        () -> assertEquals("[[2, 6]]", rows(SOUTH, "select id, kwh from meters", "destination", "")));
        assertEquals("[[10]]", rows(NORTH, "select sum(kwh) from meters"));
    }
}
