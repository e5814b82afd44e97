package tarn.itests.sql;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tarn.itests.harness.NodeRestClient.eventually;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.extension.RegisterExtension;
import tarn.itests.harness.NodeExtension;
import tarn.itests.harness.RestResponse;
import tarn.itests.harness.TarnNode;

/** Statements that change rows and tables, on two sites and a query node. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class StatementsIT {
    @RegisterExtension
    static final NodeExtension NODES = new NodeExtension();

    private static TarnNode query;
    private static TarnNode north;
    private static TarnNode south;

    @BeforeAll
    static void start() {
        TarnNode master = NODES.create("master");
        query = NODES.create("query").master(master);
        north = NODES.create("operator").name("north").cluster("north").master(master);
        south = NODES.create("operator").name("south").cluster("south").master(master);
        NodeExtension.startAll(master, query, north, south);
        eventually()
                .until(() -> Stream.of(query, north, south)
                        .allMatch(node ->
                                node.get("blockchain get operator").json().size() == 2));
    }

    @Test
    void subqueriesSeeAllSitesAsTheyWereBeforeTheChange() {
        deal("above");

        assertEquals("north,0;south,2", change("delete from above where n > (select avg(n) from above) + 1"));
        assertEquals("north,3;south,1", change("update above a set n = (select sum(n) from above b where b.n <= a.n)"));

        assertEquals("1;3;6;10", rows("select n from above order by n"));
    }

    @Test
    void aJoinReadsATableThatOnlyOneSiteHolds() {
        deal("joined");
        change("create table factors (n bigint, factor float)");
        assertEquals("north,4", change("insert into factors values (1, 0.5), (5, 2), (5, 2), (9, null)"));

        assertEquals(
                "north,1;south,1", change("update joined j set n = j.n * f.factor from factors f where f.n = j.n"));
        assertEquals("north,0;south,1", change("delete from joined using factors f where joined.n = f.n * 2 + 2"));

        assertEquals("0.5;2.0;3.0;6.0;10.0", rows("select n from joined order by n"));
    }

    @Test
    void aValueThatOneSiteRefusesChangesNothingAnywhere() {
        deal("strict");

        query.change("update strict set n = case when n = 6 then 'six' else '0' end")
                .refused(400, "Nothing was changed", "south", "'six'");

        assertEquals("21", rows("select sum(n) from strict"));
    }

    @Test
    void anUpdatedCellLosesItsOddValue() {
        north.put(
                        "odd",
                        List.of(
                                Map.of("n", 1, "v", 1),
                                Map.of("n", 2, "v", "N/A"),
                                Map.of("n", 3, "v", "ERR"),
                                Map.of("n", 4, "v", 4)))
                .ok();
        south.put("odd", Map.of("n", 5)).ok();

        assertEquals("north,1;south,1", change("update odd set v = 7 where n in (2, 5)"));

        assertEquals("7,null;null,ERR;7,null", rows("select v, v_text from odd where n in (2, 3, 5) order by n"));
    }

    @Test
    void streamedRowsThatQueriesDoNotShowYetAreChangedToo() {
        north.post(
                        "set buffer threshold where dbms = plant and table = held and time = 1 hour and write_immediate = false")
                .ok();
        north.stream("held", List.of(Map.of("n", 1), Map.of("n", 2))).ok();

        assertEquals("north,1", change("delete from held where n = 1"));
    }

    @Test
    void concurrentStatementsFromSeveralNodesLoseNoUpdate() {
        deal("counted");

        Stream.of(query, query, north, south)
                .map(node -> CompletableFuture.runAsync(
                        () -> IntStream.range(0, 5)
                                .forEach(i -> node.change("update counted set n = n + 1")
                                        .ok()),
                        work -> new Thread(work).start()))
                .toList()
                .forEach(CompletableFuture::join);

        assertEquals("21;22;23;24;25;26", rows("select n from counted order by n"));
    }

    @Test
    void aQueryNodeCreatesFillsAndDropsATableWithAKey() {
        change("create table assets (pump text primary key, line text, since timestamp) with (time_column = since)");
        assertEquals("", rows("select * from assets"));
        query.change("create table assets (n int)").refused(400, "exists");

        change("insert into assets values ('P1', 'north', '2026-03-02 00:00Z'), ('P2', 'north', '2026-03-01 00:00Z')");
        change("insert into assets (line, pump) values ('south', 'P2')");
        query.change("insert into assets values ('P3', 'east'), (null, 'east')").refused(400, "'pump'", "null");
        query.change("update assets set pump = 'P1'").refused(400, "primary key");
        assertEquals("P1,north;P2,south", rows("select pump, line from assets order by pump"));
        assertEquals("P1", rows("select last(pump) from assets"));

        assertEquals(
                "Created the table plant.copied with 2 rows.", change("create table copied as select * from assets"));
        change("insert into copied select * from copied");
        assertEquals("north,4", change("truncate copied"));
        change("drop table assets");
        change("create table assets (n int)");
        change("insert into assets values (1), (1)");
        assertEquals("2", rows("select count(*) from assets"));
        query.change("insert into assets (pump) values ('P1')").refused(400, "no column 'pump'");
    }

    @Test
    void anInsertIsRepeatedUnlessItHasAKey() {
        south.change("create table events (timestamp timestamp, n int)").ok();
        String insert = "insert into events values ('2026-03-01 10:00', 1)";

        south.change(insert).ok();
        south.change(insert).ok();
        for (TarnNode node : List.of(south, query, query)) {
            assertEquals(
                    "south,1",
                    cells(node.change(insert, "Idempotency-Key", "k1").ok().json()));
        }

        assertEquals("3", rows("select count(*) from events"));
        query.change(insert.replace("1)", "2)"), "Idempotency-Key", "k1").refused(422, "another statement");
    }

    @Test
    void withoutADestinationAStatementStaysInItsCluster() {
        deal("own");
        awaitLedger(north, "own");

        north.post("sql plant \"delete from own\"").ok();
        north.post("sql plant \"alter table own rename n to m\"").refused(400, "destination: network");
        query.post("sql plant \"delete from own\"").refused(400, "destination: network");

        assertEquals("4;5;6", rows("select n from own order by n"));
        assertTrue(north.get("get audit log", north.asAdmin()).text().contains("delete from own"));
    }

    @Test
    void everySiteConvertsItsRowsAndAnOldKeyStartsANewColumn() {
        north.put("kiln", "{\"timestamp\": 1772359200, \"tmp\": 810}").ok();
        south.put("kiln", "{\"timestamp\": 1772359201, \"tmp\": \"OPEN\"}").ok();
        north.put("old_kiln", "{\"timestamp\": 1772359199, \"tmp\": 5}").ok();
        changeAtNorth("alter table kiln rename column tmp to celsius");
        changeAtNorth("alter table kiln alter column celsius type float");
        south.put("kiln", "{\"timestamp\": 1772359202, \"tmp\": 7}").ok();

        assertEquals(
                "[[810.0, null, null], [null, OPEN, null], [null, null, 7]]",
                rowsAt(south, "select celsius, celsius_text, tmp from kiln order by timestamp"));
        assertEquals(
                "[{\"t\":12,\"c\":810.0}]",
                south.sql(
                                "plant",
                                "format=json:list and stat=false and include=(old_kiln)",
                                "select sum(tmp) as t, sum(celsius) as c from kiln")
                        .ok()
                        .json()
                        .toString());
    }

    @Test
    void oneTimeColumnIsChosenForAllSitesAndTheirOwnChoicesAreNamed() {
        north.put("jobs", "{\"timestamp\": 1772359200, \"done\": \"2026-03-02T12:00:00Z\", \"n\": 1}")
                .ok();
        south.put("jobs", "{\"timestamp\": 1772359201, \"done\": \"2026-03-02T11:00:00Z\", \"n\": 2}")
                .ok();
        assertEquals("[[2]]", rowsAt(south, "select last(n) from jobs"));
        north.post("sql plant \"alter table jobs set (time_column = done)\"").ok();
        south.query("select last(n) from jobs")
                .refused(400, "'done' for plant.jobs at north", "'timestamp' for plant.jobs at south");
        changeAtNorth("alter table jobs set (time_column = done)");
        assertEquals("[[1]]", rowsAt(south, "select last(n) from jobs"));
    }

    @Test
    void aLaterSiteFollowsADeclaredTableAndOneMadeAgainStartsClean() {
        changeAtNorth("create table pumps (pump text primary key, size float, note text)");
        changeAtNorth("alter table pumps drop column note");
        eventually()
                .until(() -> south.get("blockchain get table where name = pumps")
                        .text()
                        .contains("drop note"));
        south.put("pumps", "{\"pump\": \"P1\", \"size\": 1}").ok();
        south.put("pumps", "{\"pump\": \"P1\", \"size\": 2}").ok();
        assertEquals("[[P1, 2.0]]", rowsAt(north, "select pump, size from pumps"));

        north.post("drop table pumps where dbms = plant").ok();
        south.post("drop table pumps where dbms = plant").ok();
        south.put("pumps", "{\"pump\": \"P1\", \"note\": \"a\"} {\"pump\": \"P1\", \"note\": \"b\"}")
                .ok();
        eventually()
                .ignoreExceptions()
                .untilAsserted(() -> assertEquals("[[a], [b]]", rowsAt(north, "select note from pumps order by note")));
    }

    @Test
    void aResendWithItsKeyFillsATableThatCreateTableAsLeftEmpty() {
        deal("source");
        change("create table gate (n int)");
        String create = "create table \"where\" as select n from source where n in (select n from gate)";
        query.change(create, "Idempotency-Key", "k2").ok();
        change("insert into gate values (1), (4)");
        query.change(create).refused(400, "exists");
        for (TarnNode node : List.of(query, query)) {
            assertEquals(
                    "Created the table plant.where with 2 rows.",
                    cells(node.change(create, "Idempotency-Key", "k2").ok().json()));
        }
        assertEquals("1;4", rows("select n from \"where\" order by n"));
        assertEquals("Dropped the table plant.where.", change("drop table \"where\""));
    }

    @Test
    void aSizeInATypeIsReportedAsNotEnforced() {
        String notice = "Values are not cut or rounded to the size in varchar(2).";
        assertTrue(change("create table sized (a varchar(2))").endsWith(notice));
        assertEquals(notice, change("alter table sized add b varchar(2)"));
        change("insert into sized values ('abc', 'abc')");
        assertEquals("north,0," + notice, change("alter table sized alter a type varchar(2)"));
    }

    @Test
    @Order(Integer.MAX_VALUE)
    void aSiteThatWasAwayGetsAChangeOnceByItsIdAndFollowsTheLedger() {
        north.put("meters", "{\"id\": 1, \"v\": \"4\"}").ok();
        south.put("meters", "{\"id\": 2, \"v\": \"5\"} {\"id\": 2, \"v\": \"6\"}")
                .ok();
        deal("remade");
        change("alter table remade add note text");
        change("alter table remade drop note");
        change("alter table remade add primary key (n)");
        Stream.of("meters", "remade").forEach(table -> awaitLedger(north, table));
        deal("away");
        awaitLedger(query, "away");
        String update = "update away set n = n + 100";
        south.kill();

        RestResponse failure = query.change(update).refused(503, "cluster 'south'", "made in cluster 'north'");
        query.change("alter table away drop column n").refused(503, "south", "changed nothing");
        String text = failure.json().path("err_text").asText();
        String id = text.substring(text.lastIndexOf(' ') + 1);
        unlistSouth("meters");
        changeAtNorth("alter table meters rename column v to kwh");
        changeAtNorth("alter table meters alter column kwh type bigint");
        changeAtNorth("alter table meters add primary key (id)");
        unlistSouth("remade");
        changeAtNorth("drop table remade");
        north.put("remade", "{\"n\": 7, \"note\": \"a\"} {\"n\": 7, \"note\": \"b\"}")
                .ok();

        south.start().put("away", Map.of("n", 7)).ok();

        for (TarnNode node : List.of(north, query)) {
            assertEquals(
                    "north,3;south,3",
                    cells(node.change(update, "Idempotency-Key", id).ok().json()));
        }
        assertEquals("7;101;102;103;104;105;106", rows("select n from away order by n"));

        eventually()
                .ignoreExceptions()
                .untilAsserted(
                        () -> assertEquals("[[2, 6]]", rowsAt(south, "select id, kwh from meters", "destination", "")));
        assertEquals("[[10]]", rowsAt(north, "select sum(kwh) from meters"));

        south.put("remade", Map.of("n", 8)).ok();
        awaitLedger(north, "remade");
        eventually()
                .ignoreExceptions()
                .untilAsserted(() -> assertEquals(
                        "4,null;5,null;6,null;7,a;7,b;8,null", rows("select n, note from remade order by n, note")));
    }

    /** A statement passes over a site that is down only if the ledger does not list it for the table. */
    private static void unlistSouth(String table) {
        String id = north.get("blockchain get cluster where name = south and table[name] = " + table)
                .json()
                .at("/0/cluster/id")
                .asText();
        north.post("blockchain drop policy where id = " + id).ok();
    }

    /** Gives the north 1 to 3, and the south 4 to 6. */
    private static void deal(String table) {
        north.put(table, IntStream.of(1, 2, 3).mapToObj(n -> Map.of("n", n)).toList())
                .ok();
        south.put(table, IntStream.of(4, 5, 6).mapToObj(n -> Map.of("n", n)).toList())
                .ok();
    }

    private static void awaitLedger(TarnNode node, String table) {
        eventually().until(() -> {
            String holders = node.get("get data nodes where table = " + table).text();
            return holders.contains(north.address()) && holders.contains(south.address());
        });
    }

    private static String change(String statement) {
        return cells(query.change(statement).ok().json());
    }

    private static void changeAtNorth(String statement) {
        north.change(statement).ok();
    }

    private static String rowsAt(TarnNode node, String select, String... headers) {
        return node.rows(select, headers).toString().replace("\"", "");
    }

    private static String rows(String select) {
        return cells(query.query(select).ok().json());
    }

    private static String cells(JsonNode rows) {
        return rows.valueStream()
                .map(row -> row.valueStream().map(JsonNode::asText).collect(Collectors.joining(",")))
                .collect(Collectors.joining(";"));
    }
}
