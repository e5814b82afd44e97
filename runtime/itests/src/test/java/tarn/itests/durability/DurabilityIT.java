package tarn.itests.durability;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static tarn.itests.harness.NodeRestClient.eventually;
import static tarn.itests.harness.NumberedRows.assertOnce;
import static tarn.itests.harness.NumberedRows.numbers;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import tarn.itests.harness.Checkout;
import tarn.itests.harness.NodeExtension;
import tarn.itests.harness.NumberedRows;
import tarn.itests.harness.ProcessResult;
import tarn.itests.harness.RestResponse;
import tarn.itests.harness.TarnNode;

/** What a 200, a 503 and a 507 promise when the process dies, the store stalls or the disk fills. */
class DurabilityIT {
    @RegisterExtension
    static final NodeExtension NODES = new NodeExtension();

    @Test
    void repeatedKillsUnderSixteenWritersLoseAndRepeatNothing() throws IOException {
        TarnNode node = NODES.standalone();
        node.put("filed", readings(1, 30)).ok();
        node.post("set buffer threshold where dbms=plant and table=held and time=1 hour and write_immediate=false")
                .ok();
        node.stream("held", readings(1, 2)).ok();
        node.put("held", readings(3, 3)).ok();
        node.put("dropped", readings(1, 5)).ok();
        node.post("drop table dropped where dbms=plant").ok();
        NumberedRows rows = new NumberedRows("s");
        try (rows) {
            IntStream.range(0, 16).forEach(i -> rows.writeTo(node, "streaming", Duration.ZERO));
            for (int kill = 0; kill < 2; kill++) {
                rows.awaitMore(300);
                node.kill().start();
            }
            rows.awaitMore(50);
        }
        List<Long> stored = numbers(node.query("select n from s"));
        assertOnce(rows.acknowledged(), stored, "after the kills");
        assertEquals(
                stored.size(),
                node.value("select count(distinct row_id) from s").asInt());
        assertEquals(stored.size(), receipts(node, "sum(rows)", "table_name = 's'"));
        assertEquals(receipts(node, "count(*)", "rows > 0"), receipts(node, "count(distinct file_id)", "rows > 0"));

        assertTrue(
                node.put("filed", readings(1, 30)).ok().json().path("duplicate").asBoolean());
        node.put("dropped", readings(1, 5)).ok();
        assertEquals(6, node.value("select min(row_id) from dropped").asInt());
        assertEquals(List.of(3L), numbers(node.query("select n from held")));
        node.post("flush buffers").ok();
        assertEquals(3, node.count("held"));

        // The buffers that were open at each kill never reached the archive, so they are written from their rows.
        eventually().untilAsserted(() -> assertOnce(Set.copyOf(stored), archived(node, "plant.s."), "in the archive"));
    }

    @Test
    void aStalledStoreGives503AndStoresNoneOfThoseRows() throws SQLException {
        TarnNode node = NODES.create("standalone")
                .javaOptions("-Xmx128m -Dtarn.load.wait.millis=500")
                .start();
        node.put("t", readings(0, 0)).ok();
        Set<Long> acknowledged = new HashSet<>(Set.of(0L));
        List<CompletableFuture<RestResponse>> replies = new ArrayList<>();
        ExecutorService senders = Executors.newCachedThreadPool();
        byte[] padding = (",\"note\":\"" + "x".repeat(2 << 20) + "\"}").getBytes(StandardCharsets.UTF_8);
        try (Connection other = DriverManager.getConnection(
                        "jdbc:sqlite:" + node.directory("dbms_dir").resolve("plant.dbms"));
                Statement statement = other.createStatement()) {
            statement.execute("pragma busy_timeout = 60000");
            statement.execute("begin immediate");
            for (long n = 1; n <= 80; n++) {
                byte[] start = ("{\"n\":" + n).getBytes(StandardCharsets.UTF_8);
                byte[] row = ByteBuffer.allocate(start.length + padding.length)
                        .put(start)
                        .put(padding)
                        .array();
                replies.add(CompletableFuture.supplyAsync(() -> node.stream("t", row), senders));
            }
            eventually()
                    .until(() ->
                            replies.stream().filter(CompletableFuture::isDone).count() >= 76);
            assertEquals(1, node.count("t"), "queries go on");
        } finally {
            senders.shutdown();
        }
        for (int i = 0; i < replies.size(); i++) {
            RestResponse reply = replies.get(i).join();
            if (reply.status() == 200) {
                acknowledged.add(i + 1L);
            } else {
                assertTrue(!reply.refused(503).header("Retry-After").isEmpty());
            }
        }
        assertTrue(acknowledged.size() <= 5);
        assertEquals(acknowledged, Set.copyOf(numbers(node.query("select n from t"))));
        node.put("t", readings(100, 100)).ok();
    }

    @Test
    void aFullDiskGives507AndWritesResumeOnceThereIsRoom() throws IOException {
        assumeTrue(
                ProcessResult.run("sh", "-c", "unshare -Urm mount -t tmpfs tmpfs /mnt")
                                .status()
                        == 0,
                "needs unshare and user namespaces, to mount a small disk");
        TarnNode node = NODES.create("standalone");
        String mount = "mkdir -p \"$0\" && mount -t tmpfs -o size=64m tmpfs \"$0\" && exec \"$@\"";
        node.launcher("unshare", "-Urm", "sh", "-c", mount, node.home().toString(), Checkout.LAUNCHER.toString())
                .start();
        node.put("t", readings(1, 10)).ok();
        Path ballast = Path.of("/proc/" + node.pid() + "/root" + node.home(), "ballast");
        try (OutputStream out = Files.newOutputStream(ballast)) {
            for (int i = 0; i < 1 << 15; i++) {
                out.write(new byte[1 << 12]);
            }
        } catch (IOException full) {
            assertTrue(String.valueOf(full.getMessage()).contains("No space left"));
        }

        long stored = 10;
        RestResponse reply = node.put("t", readings(stored + 1, stored + 100));
        for (; reply.status() == 200; reply = node.put("t", readings(stored + 1, stored + 100))) {
            stored += 100;
        }
        reply.refused(507, "disk");
        node.put("t", readings(1, 1), "dbms", "another").refused(507, "disk");
        assertEquals(stored, node.count("t"));

        Files.delete(ballast);
        assertEquals(
                100,
                node.put("t", readings(stored + 1, stored + 100))
                        .ok()
                        .json()
                        .get("rows")
                        .asInt());
        node.stream("t", readings(stored + 101, stored + 101)).ok();
        node.put("t", readings(1, 1), "dbms", "another").ok();
        assertEquals(
                LongStream.rangeClosed(1, stored + 101).boxed().toList(),
                numbers(node.query("select n from t order by n")));
    }

    private static List<Map<String, Object>> readings(long from, long to) {
        return LongStream.rangeClosed(from, to)
                .mapToObj(n -> Map.<String, Object>of("timestamp", 1_772_359_200 + n, "n", n))
                .toList();
    }

    private static long receipts(TarnNode node, String figure, String condition) {
        String select = "select " + figure + " as n from tsd_info where " + condition;
        return numbers(node.sql("almgm", "format=json:list and stat=false", select, "destination", ""))
                .get(0);
    }

    private static List<Long> archived(TarnNode node, String prefix) throws IOException {
        List<Long> numbers = new ArrayList<>();
        try (Stream<Path> files = Files.walk(node.directory("archive_dir"))) {
            for (Path file :
                    files.filter(path -> path.toString().contains("/" + prefix)).toList()) {
                try (InputStream in = new GZIPInputStream(Files.newInputStream(file))) {
                    for (String line : new String(in.readAllBytes(), StandardCharsets.UTF_8)
                            .lines()
                            .toList()) {
                        numbers.add(RestResponse.JSON.readTree(line).get("n").asLong());
                    }
                }
            }
        }
        return numbers;
    }
}
