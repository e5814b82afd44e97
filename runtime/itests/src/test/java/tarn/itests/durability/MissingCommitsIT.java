package tarn.itests.durability;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tarn.itests.harness.NodeRestClient.eventually;

import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import tarn.itests.harness.NodeExtension;
import tarn.itests.harness.TarnNode;

/** Databases that have lost acknowledged commits while their node was down. */
class MissingCommitsIT {
    private static final String ALL = "select * from t order by tsd_name, row_id";
    private static final List<String> LAYOUTS = List.of("columns", "rows");

    @RegisterExtension
    final NodeExtension nodeExtension = new NodeExtension();

    @Test
    void rowsLostFromTheLogOrWithTheFileComeBackAsTheyWere() throws IOException {
        TarnNode node =
                nodeExtension.create("standalone").env("TZ", "Asia/Tokyo").start();
        Map<String, String> before = new HashMap<>();
        for (String dbms : LAYOUTS) {
            node.post("connect dbms " + name(dbms) + " where type = sqlite and layout = " + dbms)
                    .ok();
            node.put("gone", reading(1), "dbms", name(dbms)).ok();
        }
        node.stop();
        for (String dbms : LAYOUTS) {
            Files.copy(file(node, dbms, ""), file(node, dbms, ".older"));
        }
        node.start();
        for (String dbms : LAYOUTS) {
            node.post("drop table gone where dbms = " + name(dbms)).ok();
            loadEveryKind(node, name(dbms));
            before.put(dbms, state(node, dbms));
        }

        node.kill();
        cutInHalf(file(node, "columns", "-wal"));
        flipBit(file(node, "rows", "-wal"));
        node.start();
        LAYOUTS.forEach(dbms -> assertEquals(before.get(dbms), state(node, dbms)));
        String errors = node.get("get error log").ok().text();
        assertTrue(errors.contains("acknowledged rows of by_columns.t") && errors.contains("Restored"), errors);
        assertTrue(node.log().contains("acknowledged rows of by_rows.t"), node.log());

        // Now the archive alone has them, the buffer that was open at the kill included.
        eventually().untilAsserted(() -> assertEquals(2, archivedCopies(node, "\"n\":8")));
        node.stop();
        deleteRecentCommits(node);
        node.env("TZ", "America/Lima");
        Files.write(file(node, "columns", ""), new byte[0]);
        Files.move(file(node, "rows", ".older"), file(node, "rows", ""), StandardCopyOption.REPLACE_EXISTING);
        node.start();
        for (String dbms : LAYOUTS) {
            assertEquals(before.get(dbms), state(node, dbms));
            assertTrue(node.put("t", reading(2), "dbms", name(dbms))
                    .ok()
                    .json()
                    .path("duplicate")
                    .asBoolean());
            node.sql(name(dbms), "", "select * from gone").refused(400, "gone");
        }
        assertTrue(node.get("test data").ok().text().contains("Test passed"));
    }

    @Test
    void aLossThatCannotBeMendedIsReportedUntilItIsAccepted() throws IOException {
        TarnNode node = nodeExtension.standalone();
        node.put("t", reading(1), "dbms", "dropped").ok();
        node.post("drop dbms dropped").ok();
        node.put("t", reading(1), "dbms", "dropped").ok();
        node.put("t", reading(1), "dbms", "ruined").ok();
        node.kill().start();
        assertFalse(node.get("get error log").ok().text().contains("missing"));

        // Long enough for an archive file of its own.
        String padding = ",\"pad\":\"" + IntStream.range(0, 4_000).boxed().toList() + "\"";
        for (int n = 1; n <= 4; n++) {
            node.put("t", reading(n).replace("}", padding + "}"), "source", "s" + n)
                    .ok();
        }
        node.stop();
        deleteRecentCommits(node);
        Files.delete(data(node).resolve("dbms/plant.dbms"));
        Files.writeString(data(node).resolve("dbms/ruined.dbms"), "not a database ".repeat(500));
        for (Path file : archived(node)) {
            if (file.toString().contains(".s2.")) {
                flipBit(file);
            } else if (file.toString().contains(".s4.")) {
                Files.delete(file);
            }
        }
        node.start();

        node.query("select n from t order by n").refused(500, "row_id 2 to 2", "accept missing rows");
        node.sql("ruined", "", "select * from t").refused(500, "ruined", "damaged");
        node.put("t", reading(5)).ok();
        node.restart();
        String report = node.get("test data where dbms = plant").text();
        assertTrue(report.contains("row_id 2 to 2") && report.contains("row_id 4 to 4"), report);
        eventually().until(() -> node.request("GET", "/health", "").status() == 503);

        assertTrue(
                node.post("accept missing rows where dbms = plant").ok().text().contains("row_id 4 to 4"));
        node.restart();
        assertTrue(node.get("test data where dbms = plant").text().contains("Test passed"));
        assertEquals("[[1], [3], [5]]", node.rows("select n from t order by n").toString());
    }

    @Test
    void rowsRestoredWhileTheReplicaIsAwayAreNotDoubledWhenItReturns() throws IOException {
        TarnNode master = nodeExtension.create("master").start();
        TarnNode one =
                nodeExtension.create("operator").cluster("site").master(master).start();
        TarnNode two =
                nodeExtension.create("operator").cluster("site").master(master).start();
        eventually()
                .until(() ->
                        one.put("probe", reading(1)).ok().json().path("copies").asInt() == 2);
        eventually()
                .until(() ->
                        two.put("probe", reading(1)).ok().json().path("copies").asInt() == 2);
        one.put("t", reading(1)).ok();
        one.stream("t", reading(2)).ok();
        two.put("t", reading(3)).ok();
        String before = two.rows(ALL).toString();

        two.stop();
        one.stop();
        Files.delete(data(one).resolve("dbms/plant.dbms"));
        one.start();
        eventually().untilAsserted(() -> one.query(ALL, "destination", "").refused(500, "1 acknowledged rows"));
        assertTrue(one.get("test data").text().contains("1 acknowledged rows of plant.t"));

        two.start();
        eventually().until(() -> one.get("test data").text().contains("Test passed"));
        assertEquals(before, one.rows(ALL, "destination", "").toString());
        assertEquals(before, two.rows(ALL, "destination", "").toString());

        // Rows that only one member had, and has lost, are not left out by the other.
        two.stop();
        one.put("t", reading(4)).ok();
        one.stop();
        deleteRecentCommits(one);
        for (Path file : archived(one)) {
            Files.delete(file);
        }
        Files.delete(data(one).resolve("dbms/plant.dbms"));
        NodeExtension.startAll(one, two);
        eventually().untilAsserted(() -> two.query(ALL).refused(503, "acknowledged and has lost"));
        eventually().until(() -> one.get("test data").text().contains("1 acknowledged rows of plant.t"));
        one.post("accept missing rows where dbms = plant").ok();
        eventually().untilAsserted(() -> assertEquals(3, two.count("t")));

        one.stop();
        Files.writeString(data(one).resolve("dbms/plant.dbms"), "not a database ".repeat(500));
        one.start();
        eventually().untilAsserted(() -> assertEquals(3, one.count("t")));
    }

    /** Five batches: files between the bodies of a buffer, a bad row, a widened column and an open buffer. */
    private static void loadEveryKind(TarnNode node, String dbms) {
        node.stream("t", reading(1), "dbms", dbms).ok();
        node.put("t", reading(2), "dbms", dbms).ok();
        node.stream("t", "[" + reading(3) + ",{\"timestamp\":\"never\",\"n\":0}]", "dbms", dbms)
                .ok();
        node.stream("t", reading(4), "dbms", dbms).ok();
        node.post("flush buffers").ok();
        node.put("t", "{\"timestamp\":\"2026-03-02 10:00:00\",\"n\":0.5,\"tag\":\"007\"}", "dbms", dbms)
                .ok();
        node.stream("t", reading(6), "dbms", dbms).ok();
        node.put("t", reading(7), "dbms", dbms).ok();
        node.stream("t", reading(8), "dbms", dbms).ok();
    }

    private static String state(TarnNode node, String layout) {
        String receipts = "select * from tsd_info where dbms_name = '" + name(layout) + "' order by file_id";
        return node.sql(name(layout), "stat=false and timezone=utc", ALL).ok().text()
                + node.sql("almgm", "stat=false and timezone=utc", receipts)
                        .ok()
                        .text();
    }

    private static String reading(int n) {
        return "{\"timestamp\":\"2026-03-01 10:00:0" + n + "\",\"n\":" + n + "}";
    }

    private static String name(String layout) {
        return "by_" + layout;
    }

    private static Path file(TarnNode node, String layout, String suffix) throws IOException {
        return data(node).resolve("dbms/" + name(layout) + ".dbms" + suffix);
    }

    /** Found without asking the node, which may be down. */
    private static Path data(TarnNode node) throws IOException {
        try (Stream<Path> found = Files.find(node.home(), 4, (path, attributes) -> path.endsWith("data/dbms"))) {
            return Objects.requireNonNull(found.findFirst().orElseThrow().getParent());
        }
    }

    private static List<Path> archived(TarnNode node) throws IOException {
        return filesUnder(data(node).resolve("archive"));
    }

    private static long archivedCopies(TarnNode node, String text) throws IOException {
        long copies = 0;
        for (Path file : archived(node)) {
            try (InputStream in = new GZIPInputStream(Files.newInputStream(file))) {
                copies += new String(in.readAllBytes(), StandardCharsets.UTF_8).contains(text) ? 1 : 0;
            } catch (NoSuchFileException expired) {
                // Its table was dropped.
            }
        }
        return copies;
    }

    private static void deleteRecentCommits(TarnNode node) throws IOException {
        for (Path file : filesUnder(data(node).resolve(".commits"))) {
            if (file.endsWith("recent")) {
                Files.delete(file);
            }
        }
    }

    private static List<Path> filesUnder(Path directory) throws IOException {
        try (Stream<Path> files = Files.walk(directory)) {
            return files.filter(Files::isRegularFile).toList();
        }
    }

    private static void cutInHalf(Path file) throws IOException {
        try (FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
            channel.truncate(channel.size() / 2);
        }
    }

    private static void flipBit(Path file) throws IOException {
        byte[] bytes = Files.readAllBytes(file);
        bytes[bytes.length / 2] ^= 4;
        Files.write(file, bytes);
    }
}
