package tarn.itests.retention;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tarn.itests.harness.NodeRestClient.eventually;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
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
import tarn.itests.harness.fault.WallClock;

/** One node on a small disk of its own: rows expire, the disk fills, and the clock goes wrong. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class RetentionIT {
    @RegisterExtension
    static final NodeExtension NODES = new NodeExtension();

    private static final long DAY = 86_400;
    private static final long NOW = Instant.now().getEpochSecond();
    private static TarnNode node;

    @BeforeAll
    static void start() {
        node = NODES.create("standalone")
                .smallDisk(64)
                .javaOptions("-Dtarn.query.memory=4000000 -Dtarn.blob.grace.seconds=1")
                .steppableClock()
                .start();
        node.post("connect dbms tables where type = sqlite and layout = rows").ok();
    }

    @Test
    @Order(1)
    void aWildcardDropNamesTheTablesThatItLeaves() {
        node.put("a", daysAgo(3, 2, 1), "dbms", "parts").ok();
        node.put("b", "{\"n\":1}", "dbms", "parts").ok();
        change("parts", "create table assets (pump text)");
        change("parts", "insert into assets values ('P1')");
        String warning =
                node.post("partition parts * using timestamp by 1 day").ok().text();
        assertTrue(warning.contains("assets (made by CREATE TABLE"), warning);
        change("parts", "alter table a rename column timestamp to taken");

        assertEquals(
                warning,
                node.post("drop partition * where dbms = parts and table = *")
                        .ok()
                        .text());
        assertEquals(
                List.of(0L, 0L, 1L),
                Stream.of("a", "b", "assets")
                        .map(table -> count("parts", table))
                        .toList());
        assertTrue(node.get("get error log").ok().text().contains("assets"));
        node.post("drop dbms parts").ok();
    }

    @Test
    @Order(1)
    void droppingEachDayByNameKeepsOneRecord() throws IOException {
        node.put("t", daysAgo(900, 4, 3, 2, 1), "dbms", "named").ok();
        node.post("partition named t using timestamp by 1 day").ok();
        for (int day = 0; day < 3; day++) {
            String second = node.get("get partitions where dbms = named and format = json")
                    .ok()
                    .json()
                    .get(1)
                    .get("Partition Name")
                    .asText();
            node.post("drop partition " + second + " where dbms = named and table = t")
                    .ok();
        }
        assertEquals(2, count("named", "t"));
        JsonNode settings = RestResponse.JSON.readTree(
                node.directory("anylog_dir").resolve("settings.json").toFile());
        assertEquals(1, settings.at("/settings/drops/named").size());
        node.post("drop dbms named").ok();
    }

    @Test
    @Order(2)
    void theStorageLimitDropsTheOldestReadingsOfAllTablesAndNoDeclaredOnes() {
        change("plant", "create table notes (timestamp timestamp, note text)");
        change("plant", "insert into notes values ('2001-01-01 00:00:00', 'built')");
        node.put("older", noise(NOW - 20_000, 10_000)).ok();
        node.put("newer", noise(NOW - 10_000, 10_000)).ok();
        node.post("set storage limit where size = 20").refused(400, "with its unit");
        node.post("set storage limit where size = 1100KB").ok();

        eventually().until(() -> limit().get("state").asText().startsWith("Within"));
        assertTrue(limit().get("databases").asLong() <= 1100 << 10);
        long older = node.count("older");
        assertTrue(older > 1_000 && older < 9_000, older + " rows are left");
        assertEquals(10_000 - older, node.value("select min(n) from older").asLong());
        assertEquals(List.of(10_000L, 1L), List.of(node.count("newer"), node.count("notes")));
        node.post("set storage limit where size = none").ok();
        assertEquals(0, limit().get("archive_and_errors").asLong());
    }

    @Test
    @Order(3)
    void onAFullDiskTheNodeStartsAnswersDropsDeletesAndExpires() {
        node.post("run operator where archive = false").ok();
        for (String dbms : List.of("plant", "tables")) {
            for (String table : List.of("dropped", "deleted", "parted", "expired")) {
                node.put(table, daysAgo(50, 40, 1), "dbms", dbms).ok();
            }
        }
        // More than the reserve holds, so that no one transaction can delete them.
        for (int part = 0; part < 6; part++) {
            node.put("expired", noise(NOW - (50 - part) * DAY, 10_000), "dbms", "tables")
                    .ok();
        }
        node.stop().disk().fill();
        node.start();
        String health = node.request("GET", "/health", "").text();
        assertTrue(health.contains("writes are refused"), health);
        for (String dbms : List.of("plant", "tables")) {
            node.put("deleted", daysAgo(0), "dbms", dbms).refused(507, "disk is full");
            node.disk().fill();
            node.post("drop table dropped where dbms = " + dbms).ok();
            node.post("partition " + dbms + " parted using timestamp by 1 day").ok();
            node.post("drop partition where table = parted and dbms = " + dbms).ok();
            change(dbms, "delete from deleted where n = 40");
            change(dbms, "alter table expired set (retention = '30 days')");
            assertEquals(List.of(2L, 2L), List.of(count(dbms, "parted"), count(dbms, "deleted")));
        }
        eventually().until(() -> count("plant", "expired") + count("tables", "expired") == 2);
        eventually().until(() -> node.request("GET", "/health", "").status() == 200);
        node.put("expired", daysAgo(60, 29)).ok();
        eventually().until(() -> node.count("expired") == 2);
        assertEquals(29, node.value("select max(n) from expired").asInt());
    }

    @Test
    @Order(4)
    void onAFullDiskAViewFreezesMoreThanFitsInMemory() {
        node.put("viewed", noise(NOW - 40 * DAY, 10_000)).ok();
        change(
                "plant",
                "create materialized view seconds as select time_bucket('1 second', timestamp) as t, sum(n) as n, "
                        + IntStream.range(0, 10)
                                .mapToObj("count(v%1$d) as c%1$d, max(v%1$d) as m%1$d"::formatted)
                                .collect(Collectors.joining(", "))
                        + " from viewed group by 1");
        node.disk().fill();
        node.post("partition plant viewed using timestamp by 1 year").ok();
        node.post("drop partition * where dbms = plant and table = viewed").ok();
        node.disk().free();
        assertEquals(0, node.count("viewed"));
        assertEquals(
                "[[10000, 49995000]]",
                node.rows("select count(*), sum(n) from seconds").toString());
    }

    @Test
    @Order(5)
    void aBlobGoesWithTheLastRowThatNamesIt() throws IOException {
        node.post("""
                blockchain insert where policy = {"mapping": {"id": "photos", "dbms": "plant", "table": "photos", \
                "schema": {"n": {"type": "int"}, "photo": {"blob": true, "extension": "txt"}}}}""").ok();
        node.put(
                        "photos",
                        List.of(
                                Map.of("n", 1, "photo", "gone"),
                                Map.of("n", 2, "photo", "copied"),
                                Map.of("n", 3, "photo", "kept")),
                        "instructions",
                        "photos")
                .ok();
        change("plant", "create table alarms as select '/blobs/' || photo as url from photos where n = 2");
        change("plant", "delete from photos where n < 3");
        Path blobs = node.directory("blobs_dir");
        eventually().until(() -> blobs.toFile().list().length == 2);
        Set<String> contents = new TreeSet<>();
        for (File blob : blobs.toFile().listFiles()) {
            contents.add(Files.readString(blob.toPath()));
        }
        assertEquals(Set.of("copied", "kept"), contents);
    }

    @Test
    @Order(6)
    void aScheduledBackupRestoresUnderAWrongClockWithoutExpiringAnything() throws IOException {
        node.disk().free();
        long rows = node.count("expired");
        assertTrue(node.get("get retention").ok().text().contains("30 days"));
        node.post(
                        "schedule time = 1 day and name = backup task backup node where dest = daily and keep = 1",
                        node.asAdmin())
                .ok();
        Path backups = node.directory("bkup_dir").resolve("daily");
        eventually().until(() -> node.get("get scheduler").text().contains("Success"));
        node.kill();
        Path kept = node.home().resolveSibling("kept");
        try (Stream<Path> entries = Files.list(backups)) {
            Files.move(entries.findFirst().orElseThrow(), kept);
        }
        Files.move(kept, node.wipe().home());
        node.clock().step(WallClock.YEAR);
        node.start();

        eventually()
                .until(() ->
                        node.get("get retention where dbms = plant").text().contains("Applied. The cut-off is 87"));
        assertEquals(List.of(rows, 10_000L), List.of(node.count("expired"), node.count("newer")));
    }

    private static JsonNode limit() {
        return node.get("get storage limit where format = json").ok().json();
    }

    private static void change(String dbms, String statement) {
        node.post("sql " + dbms + " \"" + statement + "\"").ok();
    }

    private static long count(String dbms, String table) {
        return node.sql(dbms, "format=json:list and stat=false", "select count(*) as n from " + table)
                .ok()
                .json()
                .get(0)
                .get("n")
                .asLong();
    }

    private static List<Map<String, Long>> daysAgo(long... days) {
        return LongStream.of(days)
                .mapToObj(n -> Map.of("timestamp", NOW - n * DAY, "n", n))
                .toList();
    }

    /** Rows a second apart, each with 80 bytes that do not compress. */
    private static List<Map<String, Object>> noise(long from, int rows) {
        Random random = new Random(from - NOW);
        return LongStream.range(0, rows)
                .mapToObj(n -> {
                    Map<String, Object> row = new TreeMap<>(Map.of("timestamp", from + n, "n", n));
                    for (int i = 0; i < 10; i++) {
                        row.put("v" + i, random.nextDouble());
                    }
                    return row;
                })
                .toList();
    }
}
