package tarn.itests.network;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tarn.itests.harness.NodeRestClient.eventually;
import static tarn.itests.harness.NumberedRows.numbers;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.extension.RegisterExtension;
import tarn.itests.harness.NodeExtension;
import tarn.itests.harness.NumberedRows;
import tarn.itests.harness.RestResponse;
import tarn.itests.harness.TarnNode;

/** A cluster of two whose members use different stores. The test that changes its members comes last. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ReplicationIT {
    @RegisterExtension
    static final NodeExtension NODES = new NodeExtension();

    private static final String LIST = "format=json:list and stat=false";
    private static final TarnNode MASTER = NODES.create("master");
    private static final TarnNode ONE = member("one");
    private static final TarnNode TWO = member("two");
    private static final List<TarnNode> BOTH = List.of(ONE, TWO);

    private static TarnNode member(String name) {
        return NODES.create("operator")
                .name(name)
                .master(MASTER)
                .cluster("site")
                .javaOptions("-Dtarn.replica.timeout.millis=20000");
    }

    @BeforeAll
    static void start() {
        NodeExtension.startAll(MASTER, ONE, TWO);
        TWO.post("connect dbms plant where type=sqlite and layout=rows").ok();
        for (TarnNode node : BOTH) {
            eventually()
                    .until(() -> node.get("test cluster setup where format=json")
                            .json()
                            .findValuesAsText("Result")
                            .equals(List.of("OK", "OK")));
        }
    }

    @AfterEach
    void rejoin() {
        for (TarnNode node : BOTH) {
            if (node.isAlive()) {
                node.post("run data distributor").ok();
                node.post("run data consumer").ok();
            }
        }
    }

    private static void workApart() {
        for (TarnNode node : BOTH) {
            node.post("exit distributor").ok();
            node.post("run data consumer where mode=suspend").ok();
        }
    }

    private static String day(int day) {
        return "{\"timestamp\": \"2026-03-%02dT10:00:00Z\", \"n\": %d}".formatted(day, day);
    }

    private static List<Long> stored(TarnNode node, String table) {
        return numbers(node.query("select n from " + table + " order by n", "destination", ""));
    }

    private static void awaitOn(List<TarnNode> nodes, String table, Long... expected) {
        nodes.forEach(node -> eventually().untilAsserted(() -> assertEquals(List.of(expected), stored(node, table))));
    }

    private static int copies(RestResponse reply) {
        return reply.ok().json().get("copies").asInt();
    }

    @Test
    void aReplyWaitsForTheCopy() {
        assertEquals(2, copies(ONE.put("both", day(1))));
        assertEquals(2, copies(TWO.stream("both", "{\"n\": 2.0, \"note\": \"new\", \"ok\": true}")));
        RestResponse again = TWO.put("both", day(1));
        assertTrue(again.ok().json().get("duplicate").asBoolean());
        assertEquals(2, copies(again));
        String all = "select * from both order by n";
        assertEquals(2, ONE.rows(all, "destination", "").size());
        assertEquals(ONE.rows(all, "destination", ""), TWO.rows(all, "destination", ""));

        String origin = ONE.value("select tsd_name from both where n = 1").asText();
        assertTrue(TWO.get("get tsd list").ok().text().contains("tsd_" + origin));
        String receipts = "select rows as n from tsd_" + origin + " where table_name = 'both'";
        assertEquals(List.of(1L), numbers(TWO.sql("almgm", LIST, receipts, "destination", "")));
        for (String report : List.of(
                "get cluster info",
                "get tsd sync status",
                "get distributor",
                "get consumer",
                "test cluster databases",
                "test cluster data")) {
            assertTrue(ONE.get(report).ok().text().contains("two"), report);
            assertTrue(
                    ONE.get(report + " where format=json")
                            .ok()
                            .json()
                            .toString()
                            .contains("two"),
                    report);
        }
    }

    @Test
    void membersAreInSyncOnlyIfTheirValuesAreTheSame() throws SQLException {
        ONE.put("compared", "{\"n\": 1, \"v\": 2.5, \"note\": \"a\", \"ok\": true} {\"n\": 2, \"v\": -0.0}")
                .ok();
        String test = "test cluster data where table = compared and format = json";
        eventually()
                .untilAsserted(() -> assertEquals(
                        List.of("in sync", "in sync"), ONE.get(test).json().findValuesAsText("Result")));
        String url = "jdbc:sqlite:" + TWO.directory("dbms_dir").resolve("plant.dbms");
        try (Connection file = DriverManager.getConnection(url);
                Statement statement = file.createStatement()) {
            assertEquals(1, statement.executeUpdate("update compared set note = 'b' where n = 1"));
        }
        assertEquals(
                Set.of("in sync", "differs"), Set.copyOf(ONE.get(test).json().findValuesAsText("Result")));
    }

    @Test
    void aFileLoadedApartByBothCountsOnce() {
        workApart();
        assertEquals(1, copies(ONE.put("twice", day(1) + day(2))));
        assertFalse(TWO.put("twice", day(1) + day(2)).ok().json().has("duplicate"));
        ONE.stream("twice", day(3)).ok();
        TWO.stream("twice", day(3)).ok();
        rejoin();
        awaitOn(BOTH, "twice", 1L, 2L, 3L, 3L);
        String origin = "select tsd_name from twice where n = 1";
        assertEquals(ONE.value(origin, "destination", ""), TWO.value(origin, "destination", ""));
    }

    @Test
    void aMemberThatLacksRowsDoesNotAnswerAndTheyAreNotCommitted() {
        ONE.put("lagging", day(1)).ok();
        workApart();
        TWO.put("lagging", day(2)).ok();
        eventually().until(() -> ONE.get("get cluster info").text().contains("behind"));
        for (int turn = 0; turn < 2; turn++) {
            assertEquals(
                    2,
                    numbers(ONE.sql("plant", LIST + " and nodes=all", "select n from lagging"))
                            .size());
        }
        assertEquals(List.of(1L), numbers(ONE.sql("plant", LIST + " and committed=true", "select n from lagging")));

        // With the consumer still suspended, the distributor alone closes the gap.
        TWO.post("run data distributor").ok();
        awaitOn(BOTH, "lagging", 1L, 2L);
    }

    @Test
    void heldRowsAreHiddenOnTheReplicaToo() {
        ONE.post("set buffer threshold where dbms=plant and table=held and time=1 hour and volume="
                        + 2 * day(1).length() + " and write_immediate=false")
                .ok();
        assertEquals(2, copies(ONE.stream("held", day(1))));
        assertEquals(List.of(), stored(TWO, "held"));
        ONE.stream("held", day(2)).ok();
        assertEquals(List.of(1L, 2L), stored(TWO, "held"));
        ONE.stream("held", day(3)).ok();
        ONE.post("flush buffers").ok();
        assertEquals(List.of(1L, 2L, 3L), stored(TWO, "held"));
    }

    @Test
    void commitsThatOverlapEachWaitForTheirOwnCopy() {
        List<CompletableFuture<Void>> writers = IntStream.range(0, 4)
                .mapToObj(writer -> CompletableFuture.runAsync(
                        () -> {
                            for (long n = writer; n < 80; n += 4) {
                                assertEquals(2, copies(ONE.stream("overlapping", "{\"n\": " + n + "}")));
                                assertTrue(stored(TWO, "overlapping").contains(n));
                            }
                        },
                        run -> new Thread(run).start()))
                .toList();
        writers.forEach(CompletableFuture::join);
        assertEquals(LongStream.range(0, 80).boxed().toList(), stored(TWO, "overlapping"));
    }

    @Test
    void replacingTheBundlesUnderWritesFailsNoRequest() {
        NumberedRows rows = new NumberedRows("swapped");
        try (rows) {
            BOTH.forEach(node -> rows.writeTo(node, "streaming", Duration.ZERO).writeTo(node, "file", Duration.ZERO));
            for (String name : List.of("tarn.databases", "tarn.operator", "tarn.ha")) {
                rows.awaitMore(20);
                String jar = ONE.get("get bundles where format=json")
                        .ok()
                        .json()
                        .valueStream()
                        .filter(bundle -> bundle.get("name").asText().equals(name))
                        .findFirst()
                        .orElseThrow()
                        .get("file")
                        .asText();
                ONE.post("bundle update " + jar, ONE.asAdmin()).ok();
            }
            rows.awaitMore(20);
        }
        assertEquals(rows.last(), rows.acknowledged().size());
        BOTH.forEach(node -> eventually()
                .untilAsserted(
                        () -> NumberedRows.assertOnce(rows.acknowledged(), stored(node, "swapped"), "on " + node)));
    }

    @Test
    void dropsReachAMemberThatWasAwayAndSpareWhatItTookIn() {
        ONE.post("partition plant aged using timestamp by 1 day").ok();
        for (String table : List.of("aged", "gone", "reborn")) {
            TWO.put(table, day(1) + day(2) + day(3)).ok();
        }
        workApart();
        TWO.put("reborn", day(7)).ok();
        TWO.kill();
        ONE.post("drop partition where dbms=plant and table=aged and keep=1").ok();
        ONE.post("drop table gone where dbms=plant").ok();
        ONE.post("drop table reborn where dbms=plant").ok();
        assertEquals(1, copies(ONE.put("reborn", day(8))));
        TWO.start();
        rejoin();

        awaitOn(BOTH, "aged", 3L);
        awaitOn(BOTH, "reborn", 7L, 8L);
        for (TarnNode node : BOTH) {
            eventually()
                    .until(() -> !node.get("get tables where dbms=plant").text().contains("gone"));
        }
        assertFalse(TWO.put("reborn", day(1) + day(2) + day(3)).ok().json().has("duplicate"));
    }

    @Test
    void aMemberThatLearnsLateOfADropLeavesTheNewTableInTheLedger() {
        ONE.put("again", day(1)).ok();
        workApart();
        TWO.kill();
        ONE.post("drop table again where dbms=plant").ok();
        ONE.put("again", day(2)).ok();
        TWO.start();
        eventually()
                .until(() -> TWO.query("select n from again", "destination", "").status() != 200);
        TWO.post("blockchain insert where policy = {\"note\": {\"after\": \"the drop\"}} and local = false")
                .ok();

        assertTrue(TWO.get("get virtual tables").ok().text().contains("again"));
        rejoin();
        awaitOn(BOTH, "again", 2L);
    }

    @Test
    void aMemberThatChangesItsStoreGetsItsOwnRowsBack() {
        TWO.put("t", day(1), "dbms", "moved").ok();
        TWO.post("disconnect dbms moved").ok();
        TWO.directory("dbms_dir").resolve("moved.dbms").toFile().delete();
        TWO.post("connect dbms moved where type=sqlite and layout=rows").ok();
        TWO.put("t", day(2), "dbms", "moved").ok();
        for (TarnNode node : BOTH) {
            eventually()
                    .untilAsserted(() -> assertEquals(
                            List.of(1L, 2L),
                            numbers(node.sql("moved", LIST, "select n from t order by n", "destination", ""))));
        }
    }

    @Test
    @Order(Integer.MAX_VALUE)
    void aWipedMemberFillsItselfWithTheArchiveOffAndWritesUnderANewId() {
        ONE.post("run operator where archive_json=false").ok();
        TWO.put("filled", day(1)).ok();
        String bulk =
                IntStream.range(0, 120_000).mapToObj(n -> "{\"n\":" + n + "}").collect(Collectors.joining());
        ONE.put("big", bulk, "dbms", "bulk").ok();
        ONE.stream("big", Map.of("n", -1), "dbms", "bulk").ok();
        TWO.kill();

        TarnNode wiped = member("two").flag("--port", TWO.port()).start();
        wiped.put("filled", day(2)).ok();
        awaitOn(List.of(ONE, wiped), "filled", 1L, 2L);
        assertNotEquals(
                ONE.value("select tsd_name from filled where n = 1"),
                ONE.value("select tsd_name from filled where n = 2"));
        String total = "select count(*) + sum(n) as n from big";
        eventually()
                .untilAsserted(() -> assertEquals(
                        numbers(ONE.sql("bulk", LIST, total, "destination", "")),
                        numbers(wiped.sql("bulk", LIST, total, "destination", ""))));
        eventually()
                .untilAsserted(() -> assertEquals(
                        2,
                        numbers(ONE.sql("plant", LIST + " and committed=true", "select n from filled"))
                                .size()));

        // A member that skips old rows on purpose knows that it is not whole.
        wiped.post("run data consumer where start_date='2199-01-01 00:00'").ok();
        ONE.post("exit distributor").ok();
        ONE.put("skipped", day(1)).ok();
        eventually().until(() -> wiped.get("test cluster setup").text().contains("start_date"));
        awaitOn(List.of(wiped), "skipped");
    }
}
