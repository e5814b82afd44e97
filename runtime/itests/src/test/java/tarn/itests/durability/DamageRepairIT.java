package tarn.itests.durability;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tarn.itests.harness.NodeRestClient.eventually;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import tarn.itests.harness.NodeExtension;
import tarn.itests.harness.RestResponse;
import tarn.itests.harness.TarnNode;

/** Flips bits in the files of two replicas, and of nodes that have none. */
class DamageRepairIT {
    @RegisterExtension
    static final NodeExtension NODES = new NodeExtension();

    private static final int ROWS = 20_000;
    private static final String ALL = "select n, v from t order by n";
    private static final TarnNode MASTER = NODES.create("master");
    private static final TarnNode ONE = member("one");
    private static final TarnNode TWO = member("two");
    private static final TarnNode ALONE = NODES.create("standalone");
    private static final TarnNode ARCHIVING = NODES.create("standalone");

    private static TarnNode member(String name) {
        return NODES.create("operator").name(name).master(MASTER).cluster("site");
    }

    @BeforeAll
    static void start() {
        NodeExtension.startAll(MASTER, ONE, TWO, ALONE, ARCHIVING);
    }

    private static String rows(int from, int to) {
        Random random = new Random(from);
        return IntStream.range(from, to)
                .mapToObj(n -> "{\"timestamp\": %d, \"n\": %d, \"v\": %s}"
                        .formatted(1_772_359_200 + n, n, random.nextDouble()))
                .collect(Collectors.joining());
    }

    /** Stops a node, and flips a bit among the values some pages from the end of its file. With 0 it ruins them all. */
    private static void damage(TarnNode node, int pagesFromEnd) throws IOException {
        Path file = node.directory("dbms_dir").resolve("plant.dbms");
        node.stop();
        byte[] content = Files.readAllBytes(file);
        if (pagesFromEnd == 0) {
            Arrays.fill(content, (byte) 0xFF);
        } else {
            content[content.length - pagesFromEnd * 4_096 + 2_000] ^= 0x10;
        }
        Files.write(file, content);
    }

    /** Stops a node, and changes a text wherever its file has it. */
    private static void damage(TarnNode node, String text) throws IOException {
        Path file = node.directory("dbms_dir").resolve("plant.dbms");
        node.stop();
        damage(file, text);
    }

    private static void damage(Path file, String text) throws IOException {
        String content = Files.readString(file, ISO_8859_1);
        assertTrue(content.contains(text));
        Files.writeString(file, content.replace(text, "?" + text.substring(1)), ISO_8859_1);
    }

    private static void awaitError(TarnNode node, String text) {
        eventually().untilAsserted(() -> {
            String log = node.get("get error log").text();
            assertTrue(log.contains(text), log);
        });
    }

    private static String status(TarnNode node) {
        return node.get("test data where format = json")
                .ok()
                .json()
                .path("status")
                .asText();
    }

    private static void awaitMended(TarnNode node, List<List<JsonNode>> stored) {
        eventually().untilAsserted(() -> {
            assertEquals("ok", status(node));
            assertTrue(stored.equals(node.rows(ALL, "destination", "")));
        });
    }

    @Test
    void replicasMendEachOtherAndRefillAFileThatCannotBeOpened() throws IOException {
        eventually()
                .until(() ->
                        ONE.stream("warm", "{\"n\": 0}").json().path("copies").asInt() == 2);
        ONE.put("fixed", "{\"v\": \"wrong\"}").ok();
        ONE.post("sql plant \"update fixed set v = 'thimble'\"").ok();
        ONE.put("t", rows(0, ROWS)).ok();
        List<List<JsonNode>> stored = ONE.rows(ALL, "destination", "");
        Path file = ONE.directory("dbms_dir").resolve("plant.dbms");
        damage(ONE, 15);
        damage(file, "thimble");
        ONE.start();
        awaitMended(ONE, stored);
        assertEquals(
                "[[\"thimble\"]]",
                ONE.rows("select v from fixed", "destination", "").toString());
        assertTrue(ONE.get("get error log").text().contains("Table plant.t is repaired"));

        damage(TWO, 0);
        TWO.start();
        awaitMended(TWO, stored);
        assertTrue(Files.exists(TWO.directory("dbms_dir").resolve("plant.dbms.damaged-1")));

        // Each receipt names its archive file's ending, and only the member that loaded a file archives it.
        ONE.stop();
        damage(TWO, "json.gz");
        assertEquals("damaged", status(TWO.start()));
        awaitError(TWO, "Cannot restore damaged receipts");
        RestResponse early = TWO.put("t", rows(0, ROWS));
        assertEquals(503, early.status(), early.text());
        TWO.kill();
        ONE.start();
        awaitMended(TWO.start(), stored);
        awaitError(TWO, "Restored 1 lost receipts of plant.t.");
        TWO.put("t", rows(0, ROWS)).ok();
        assertEquals(ROWS, TWO.count("t", "destination", ""));
    }

    @Test
    void theArchiveGivesBackNoDeletedRowAndNoOldValue() throws IOException {
        String file = IntStream.range(0, 30)
                .mapToObj(n -> "{\"n\": %d, \"v\": \"thimble\"}".formatted(n))
                .collect(Collectors.joining());
        ARCHIVING.put("fixed", file).ok();
        for (String statement : List.of(
                "delete from fixed where n < 10",
                "alter table fixed rename column v to label",
                "update fixed set n = -n where n >= 25")) {
            ARCHIVING.post("sql plant \"" + statement + "\"").ok();
        }

        damage(ARCHIVING, "thimble");
        ARCHIVING.start();

        eventually()
                .untilAsserted(() -> assertEquals(
                        "[[20, -29, 24, \"thimble\"]]",
                        ARCHIVING
                                .rows("select count(label), min(n), max(n), max(label) from fixed")
                                .toString()));
    }

    @Test
    void aNodeWithNoOtherCopyNamesTheDamageUntilItIsDiscarded() throws IOException {
        ALONE.post("run operator where archive_json = false").ok();
        ALONE.put("other", rows(0, 3)).ok();
        ALONE.put("t", rows(0, ROWS)).ok();
        assertTrue(ALONE.get("test data").text().contains("Test passed."));
        damage(ALONE, 15);
        ALONE.start().put("t", rows(ROWS, ROWS + 5)).ok();
        RestResponse refused = ALONE.query(ALL);
        assertTrue(refused.status() >= 500 && refused.text().contains("Table plant.t is damaged"), refused.text());
        assertEquals(3, ALONE.count("other"));
        assertEquals("damaged", status(ALONE));
        assertTrue(ALONE.request("GET", "/health", "").text().contains("Table plant.t is damaged"));

        String reply =
                ALONE.post("discard damaged rows where dbms = plant").ok().text();
        assertEquals("ok", status(ALONE));
        long left = ALONE.rows(ALL).size();
        assertTrue(left >= 5 && reply.contains("Discarded " + (ROWS + 5 - left) + " rows."), reply);
    }

    @Test
    void theArchiveGivesBackRowsAndReceiptsButNoDroppedRows() throws IOException {
        String file = IntStream.range(0, 90)
                .mapToObj(n -> "{\"timestamp\": \"2026-03-0%d 10:00:00\", \"n\": %d, \"v\": \"needle\"}"
                        .formatted(1 + n % 3, n))
                .collect(Collectors.joining());
        ARCHIVING.put("days", file).ok();
        ARCHIVING.put("t", rows(0, ROWS)).ok();
        ARCHIVING.post("partition plant days using timestamp by 1 day").ok();
        ARCHIVING
                .post("drop partition par_days_2026_03_02_d01_timestamp where dbms = plant and table = days")
                .ok();
        String days = "select row_id, insert_timestamp, tsd_name, tsd_id, timestamp, n, v from days order by n";
        List<List<JsonNode>> kept = ARCHIVING.rows(days);
        assertEquals(60, kept.size());
        List<List<JsonNode>> stored = ARCHIVING.rows(ALL);
        damage(ARCHIVING, 15);
        awaitMended(ARCHIVING.start(), stored);
        awaitError(ARCHIVING, "Table plant.t is repaired");

        damage(ARCHIVING, "needle");
        awaitMended(ARCHIVING.start(), stored);
        awaitError(ARCHIVING, "Table plant.days is repaired: 60 rows were restored.");
        assertEquals(kept, ARCHIVING.rows(days));

        damage(ARCHIVING, "json.gz");
        awaitMended(ARCHIVING.start(), stored);
        ARCHIVING.put("t", rows(0, ROWS)).ok();
        ARCHIVING.put("days", file).ok();
        assertEquals(ROWS, ARCHIVING.count("t"));
        assertEquals(kept, ARCHIVING.rows(days));
    }
}
