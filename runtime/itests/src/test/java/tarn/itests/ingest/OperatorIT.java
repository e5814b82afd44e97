package tarn.itests.ingest;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tarn.itests.harness.NodeRestClient.eventually;
import static tarn.itests.harness.NumberedRows.numbers;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tarn.itests.harness.NodeExtension;
import tarn.itests.harness.RestResponse;
import tarn.itests.harness.TarnNode;

/** Databases, receipts, streaming buffers, the archive and partitions, on one node. */
class OperatorIT {
    @RegisterExtension
    static final NodeExtension NODES = new NodeExtension();

    private static final String LIST = "format=json:list and stat=false";
    private static final TarnNode NODE = NODES.create("standalone").javaOptions("-Dtarn.limit.columns=16");

    @BeforeAll
    static void start() {
        NODE.start();
    }

    private static String day(int day) {
        return "{\"timestamp\": \"2026-03-%02dT10:00:00Z\", \"n\": %d}".formatted(day, day);
    }

    private static List<Long> stored(String dbms, String table) {
        return numbers(NODE.sql(dbms, LIST, "select n from " + table + " order by n"));
    }

    private static JsonNode json(String command) {
        return NODE.get(command + (command.contains("where") ? " and" : " where") + " format=json")
                .ok()
                .json();
    }

    @Test
    void theListingsShowWhatWasLoaded() {
        NODE.put("m", day(1) + day(2), "dbms", "listed", "source", "pump7").ok();
        assertEquals("sqlite", json("get databases").at("/listed/dbms_type").asText());
        assertEquals(
                "{\"listed\":{\"m\":{\"local\":true,\"blockchain\":true}}}",
                json("get tables where dbms=listed").toString());
        assertEquals(
                "{\"timestamp\":\"timestamp without time zone\",\"n\":\"bigint\"}",
                json("get columns where dbms=listed and table=m and sys_col=false")
                        .toString());
        assertEquals(
                "{\"listed.m\":2}", json("get rows count where dbms=listed").toString());
        assertEquals(
                "{\"files\":1,\"rows\":2}",
                json("get tsd summary").get("listed.m").toString());
        assertEquals(
                "pump7",
                json("get tsd details where dbms=listed")
                        .at("/tsd_info/0/Source")
                        .asText());
        assertEquals(1, json("get operator").at("/0/listed/m/0").asInt());
        assertTrue(json("get operator summary").get("total rows").asInt() >= 2);
        for (String command :
                List.of("get databases", "get tables", "get rows count", "get operator", "get streaming")) {
            assertTrue(NODE.get(command).ok().text().contains("listed"), command);
        }
        NODE.get("get columns where dbms=listed and table=n").refused(400, "no table 'n'");
        NODE.get("get tables where dbms=lsited").refused(400, "listed");
    }

    @Test
    void aBatchWithBadRowsIsListedAmongTheErrors() {
        NODE.put("flawed", day(1) + "{\"timestamp\": \"soon\", \"n\": 2}").ok();
        assertEquals(
                "1 rejected",
                json("get tsd errors where table=flawed")
                        .at("/tsd_info/0/Status 2")
                        .asText());
    }

    @Test
    void theStepsOfAnAnyLogScriptSucceed() {
        for (String command : List.of(
                "connect dbms almgm where type=sqlite",
                "create table tsd_info where dbms=almgm",
                "connect dbms blockchain where type=sqlite",
                "create table ledger where dbms=blockchain",
                "connect dbms system_query where type=sqlite and memory=true",
                "run streamer",
                "run operator where create_table=true and update_tsd_info=true and compress_json=true")) {
            assertEquals("", NODE.post(command).ok().text(), command);
        }
        assertTrue(NODE.post("run operator where threads=3").ok().text().contains("threads has no effect"));
        String operators = "select count(*) as n from ledger where policy_type = 'operator'";
        assertEquals(List.of(1L), numbers(NODE.sql("blockchain", LIST, operators, "destination", "")));
        NODE.put("tsd_info", day(1), "dbms", "almgm").refused(400, "read only");
        NODE.post("drop dbms almgm").refused(400, "read only");
    }

    @Test
    void aDisconnectedDatabaseIsNotShadowedByAWrite() {
        NODE.post("connect dbms away where type=sqlite and layout=rows").ok();
        NODE.put("t", day(1), "dbms", "away").ok();
        NODE.post("connect dbms away where type=sqlite and memory=true").refused(400, "disconnect dbms away");
        NODE.post("disconnect dbms away").ok();
        NODE.put("t", day(2), "dbms", "away").refused(400, "connect dbms away");
        NODE.post("connect dbms away where type=sqlite").ok();
        NODE.put("t", day(3), "dbms", "away").ok();
        assertEquals(List.of(1L, 3L), stored("away", "t"));
    }

    @Test
    void aPasswordIsNotRepeatedWhenTheServerIsAway() {
        RestResponse reply = NODE.post("connect dbms far where type=psql and ip=127.0.0.1 and port=" + (NODE.port() + 8)
                + " and user=tarn and password=hunter2");
        assertFalse(reply.status() == 200 || reply.text().contains("hunter2"), reply.text());
        assertFalse(NODE.get("get error log").text().contains("hunter2")
                || NODE.log().contains("hunter2"));
        assertFalse(json("get databases").has("far"));
    }

    @Test
    void aDroppedTableOrDatabaseStartsAfresh() {
        NODE.stream("t", day(1), "dbms", "doomed").ok();
        NODE.post("drop table t where dbms=doomed").ok();
        assertEquals("{\"doomed\":{}}", json("get tables where dbms=doomed").toString());
        NODE.stream("t", "{\"n\": \"text now\"}", "dbms", "doomed").ok();
        assertEquals(
                "{\"files\":1,\"rows\":1}",
                json("get tsd summary").get("doomed.t").toString());
        NODE.post("drop dbms doomed where type=sqlite").ok();
        assertFalse(Files.exists(NODE.directory("dbms_dir").resolve("doomed.dbms")));
        NODE.put("t", day(3), "dbms", "doomed").ok();
        assertEquals(List.of(3L), numbers(NODE.sql("doomed", LIST, "select row_id as n from t")));
    }

    @Test
    void identicalBodiesSentAtOnceLoadOnce() {
        List<CompletableFuture<RestResponse>> replies = IntStream.range(0, 12)
                .mapToObj(i ->
                        CompletableFuture.supplyAsync(() -> NODE.put("twins", day(1)), run -> new Thread(run).start()))
                .toList();
        assertEquals(
                11,
                replies.stream()
                        .filter(reply -> reply.join().ok().json().has("duplicate"))
                        .count());
        assertEquals(1, NODE.count("twins"));
    }

    @Test
    void aTableStopsGrowingAtItsColumnLimit() {
        NODE.put("wide", IntStream.range(0, 16).boxed().collect(Collectors.toMap(i -> "c" + i, i -> i)))
                .ok();
        assertTrue(
                List.of(400, 413).contains(NODE.put("wide", Map.of("more", 1)).status()));
        assertEquals(1, NODE.count("wide"));
    }

    @Test
    void theOperatorTakesOnlyWhatItsOptionsAllow() {
        NODE.put("known", day(1)).ok();
        try {
            NODE.post("run operator where create_table=false").ok();
            NODE.put("novel", day(1)).refused(400, "create_table");
            NODE.post("run operator where limit_tables=(plant.known, other)").ok();
            NODE.put("novel", day(1)).refused(400, "limit_tables");
            NODE.put("known", day(2)).ok();
            NODE.post("exit operator").ok();
            NODE.put("known", day(3)).refused(400, "run operator");
            assertEquals(2, NODE.count("known"));
        } finally {
            NODE.post("run operator").ok();
        }
    }

    @Test
    void heldRowsShowAtTheVolumeOrTheTime() {
        NODE.post("set buffer threshold where dbms=held and time=1 hour and write_immediate=false")
                .ok();
        NODE.post("set buffer threshold where dbms=held and table=t and volume=" + 3 * day(1).length())
                .ok();
        NODE.stream("t", day(1), "dbms", "held").ok();
        NODE.stream("t", day(2), "dbms", "held").ok();
        assertEquals(List.of(), stored("held", "t"));
        JsonNode buffer = json("get streaming")
                .valueStream()
                .filter(row -> row.get("table").asText().equals("held.t"))
                .findFirst()
                .orElseThrow();
        assertEquals(2, buffer.get("Streaming Cached").asInt());
        assertEquals(66.67, buffer.get("% Buffer Fill").asDouble());
        NODE.stream("t", day(3), "dbms", "held").ok();
        NODE.stream("t", day(4), "dbms", "held").ok();
        assertEquals(List.of(1L, 2L, 3L), stored("held", "t"));
        NODE.post("set buffer threshold where dbms=held and time=1 second").ok();
        eventually().until(() -> stored("held", "t").size() == 4);
        assertEquals(2, json("get tsd summary").at("/held.t/files").asInt());
    }

    @Test
    void theCopyOfMappedRowsDoesNotNameTheirPolicy() throws IOException {
        NODE.post(
                        "blockchain insert where policy = {\"mapping\": {\"id\": \"rename\", \"schema\": {\"v\": {\"bring\": \"[raw]\"}}}}")
                .ok();
        NODE.stream("renamed", "{\"raw\":1}", "instructions", "rename").ok();
        NODE.post("flush buffers where dbms=plant and table=renamed").ok();
        eventually().until(() -> archived("renamed").size() == 1);
        Path file = archived("renamed").get(0);
        assertEquals("0", String.valueOf(file.getFileName()).split("\\.", -1)[4]);
        assertEquals("{\"v\":1}\n", gunzip(file));
    }

    @Test
    void theArchiveHoldsTheBytesAsReceivedUntilItIsPruned() throws IOException {
        String body = "[ " + day(1) + " ,\r\n" + day(2) + "]";
        String hash = NODE.put("kept", body).ok().json().get("AnyLog.hash").asText();
        NODE.stream("flowed", day(1)).ok();
        NODE.stream("flowed", day(2) + "\n").ok();
        NODE.post("flush buffers where dbms=plant and table=flowed").ok();
        eventually().until(() -> archived("flowed").size() == 1);
        Path file = archived("kept").get(0);
        assertTrue(
                file.toString()
                        .matches(".*/\\d\\d/\\d\\d/\\d\\d/plant\\.kept\\.0\\." + hash
                                + "\\.0\\.\\d+\\.\\d+\\.\\d{12}\\.json\\.gz"),
                file.toString());
        assertEquals(body, gunzip(file));
        assertEquals(day(1) + "\n" + day(2) + "\n", gunzip(archived("flowed").get(0)));

        Path old = Files.createDirectories(NODE.directory("archive_dir").resolve("20/01/31"));
        Files.copy(file, old.resolve("plant.ancient.json.gz"));
        NODE.post("delete archive where days=1").ok();
        assertFalse(Files.exists(NODE.directory("archive_dir").resolve("20")));
        assertTrue(Files.exists(file));
        NODE.post("delete archive where days=0").ok();
        assertEquals(List.of(), archived("kept"));
        assertEquals(2, NODE.count("kept"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"columns", "rows"})
    void partitionsAreDroppedByNameOrAgeAndFutureOnesDoNotCount(String layout) {
        String dbms = "aged_" + layout;
        String where = " where dbms=" + dbms + " and table=t";
        NODE.post("connect dbms " + dbms + " where type=sqlite and layout=" + layout)
                .ok();
        NODE.put("t", day(1) + day(2) + day(3), "dbms", dbms).ok();
        NODE.post("drop partition" + where + " and keep=1").refused(400, "not partitioned");
        NODE.post("partition " + dbms + " t using n by 1 day").refused(400, "no timestamp column");
        NODE.post("partition " + dbms + " * using timestamp by 1 day").ok();
        NODE.put("t", day(4) + day(5) + day(6) + "{\"timestamp\": \"2199-01-01 00:00\", \"n\": 99}", "dbms", dbms)
                .ok();
        assertEquals(7, json("get partitions" + where).size());
        assertEquals(
                1,
                json("get rows count" + where)
                        .get(dbms + ".par_t_2026_03_05_d01_timestamp")
                        .asInt());

        NODE.post("drop partition par_t_2026_03_05_d01_timestamp" + where).ok();
        NODE.post("drop partition par_t_2026_03_05_d01_timestamp" + where).refused(400, "no partition");
        NODE.post("drop partition" + where).ok();
        assertEquals(List.of(2L, 3L, 4L, 6L, 99L), stored(dbms, "t"));
        NODE.post("drop partition where dbms=" + dbms + " and table=* and keep=2")
                .ok();
        assertEquals(List.of(4L, 6L, 99L), stored(dbms, "t"));
        NODE.stream("t", day(1), "dbms", dbms).ok();
        assertEquals(List.of(1L, 4L, 6L, 99L), stored(dbms, "t"), "a late row for a dropped range is kept");
    }

    @Test
    void aRuleOnTimestampCoversATimeColumnOfAnotherNameUntilTheTableIsCreatedAnew() {
        NODE.post("partition by_ts * using timestamp by 1 day").ok();
        NODE.put("t", (day(1) + day(2) + day(3)).replace("timestamp", "ts"), "dbms", "by_ts")
                .ok();
        NODE.post("drop partition where dbms=by_ts and table=* and keep=2").ok();
        assertEquals(List.of(2L, 3L), stored("by_ts", "t"));

        NODE.post("drop table t where dbms=by_ts").ok();
        NODE.put("t", day(4).replace("timestamp", "time"), "dbms", "by_ts").ok();
        assertTrue(json("get rows count where dbms=by_ts and table=t").has("by_ts.par_t_2026_03_04_d01_time"));
    }

    private static List<Path> archived(String table) throws IOException {
        try (Stream<Path> files = Files.walk(NODE.directory("archive_dir"))) {
            return files.filter(file -> file.toString().contains("/plant." + table + "."))
                    .toList();
        }
    }

    private static String gunzip(Path file) throws IOException {
        try (InputStream in = new GZIPInputStream(Files.newInputStream(file))) {
            return new String(in.readAllBytes(), StandardCharsets.UTF_8);
        }
    }
}
