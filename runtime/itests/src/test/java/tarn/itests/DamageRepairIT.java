package tarn.itests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tarn.itests.harness.NodeClient.eventually;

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
import tarn.itests.harness.Nodes;
import tarn.itests.harness.Response;
import tarn.itests.harness.TarnNode;

/** Flips bits in the files of two replicas, and of a node that has none. */
class DamageRepairIT {
    @RegisterExtension
    static final Nodes NODES = new Nodes();

    private static final int ROWS = 20_000;
    private static final String ALL = "select n, v from t order by n";
    private static final TarnNode MASTER = NODES.create("master");
    private static final TarnNode ONE = member("one");
    private static final TarnNode TWO = member("two");
    private static final TarnNode ALONE = NODES.create("standalone");

    private static TarnNode member(String name) {
        return NODES.create("operator").name(name).master(MASTER).cluster("site");
    }

    @BeforeAll
    static void start() {
        Nodes.startAll(MASTER, ONE, TWO, ALONE);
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
        ONE.put("t", rows(0, ROWS)).ok();
        List<List<JsonNode>> stored = ONE.rows(ALL, "destination", "");
        damage(ONE, 15);
        ONE.start();
        awaitMended(ONE, stored);
        assertTrue(ONE.get("get error log").text().contains("Table plant.t is repaired"));

        damage(TWO, 0);
        TWO.start();
        awaitMended(TWO, stored);
        assertTrue(Files.exists(TWO.directory("dbms_dir").resolve("plant.dbms.damaged-1")));
    }

    @Test
    void aNodeWithoutAReplicaNamesTheDamageUntilItIsDiscarded() throws IOException {
        ALONE.put("other", rows(0, 3)).ok();
        ALONE.put("t", rows(0, ROWS)).ok();
        assertTrue(ALONE.get("test data").text().contains("Test passed."));
        damage(ALONE, 15);
        ALONE.start().put("t", rows(ROWS, ROWS + 5)).ok();
        Response refused = ALONE.query(ALL);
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
}
