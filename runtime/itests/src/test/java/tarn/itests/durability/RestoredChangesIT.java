package tarn.itests.durability;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tarn.itests.harness.NodeRestClient.eventually;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import tarn.itests.harness.NodeExtension;
import tarn.itests.harness.TarnNode;

/** What was deleted, updated or expired does not come back when a database is restored from the archive. */
class RestoredChangesIT {
    private static final List<String> TABLES = List.of("t", "keyed", "assets", "aged", "bulk");

    @RegisterExtension
    final NodeExtension nodes = new NodeExtension();

    @Test
    void aLostOrOlderDatabaseComesBackAsItLastWas() throws IOException {
        TarnNode node = nodes.standalone();
        Path database = node.directory("dbms_dir").resolve("plant.dbms");
        Path commits = node.directory("data_dir").resolve(".commits/plant.columns");
        Path archive = node.directory("archive_dir");
        Path older = node.home().resolve("older.dbms");
        IntStream.range(0, 10).forEach(n -> node.put("t", reading(n, "\"1\"")).ok());
        node.put("keyed", reading(1, "1") + reading(2, "1")).ok();
        node.put(
                        "bulk",
                        IntStream.range(0, 20_000)
                                .mapToObj(n -> reading(n, "\"needle\""))
                                .collect(Collectors.joining()))
                .ok();
        node.put("aged", reading(1, "1") + " ".repeat(16 << 10)).ok();
        node.put("dropped", reading(1, "1")).ok();
        node.stop();
        Files.copy(database, older);

        node.start();
        node.change("delete from t where n < 3").ok();
        node.change("update t set v = '2' where n < 6").ok();
        node.change("alter table t rename column v to w").ok();
        node.put("t", "{\"timestamp\": 1772359300, \"n\": 100, \"w\": \"3\"}").ok();
        node.change("alter table t alter column w type float").ok();
        node.change("update t set w = w * 10 where n > 4").ok();
        node.change("alter table keyed add primary key (n)").ok();
        node.change("update keyed set n = 3 where n = 1").ok();
        node.put("keyed", reading(1, "2") + reading(2, "2")).ok();
        node.change("create table assets (pump text primary key, line text)").ok();
        node.change("insert into assets values ('P1', 'north'), ('P2', 'south')")
                .ok();
        node.change("delete from assets where pump = 'P2'").ok();
        node.change("update bulk set n = -n * n * (n * 7919 % 1000003) where n > 1000")
                .ok();
        node.change("delete from bulk where n between 0 and 500").ok();
        node.put("aged", "{\"timestamp\": \"" + Instant.now().truncatedTo(ChronoUnit.SECONDS) + "\", \"n\": 2}")
                .ok();
        node.change("alter table aged set (retention = '30 days')").ok();
        node.change("drop table dropped").ok();
        eventually()
                .untilAsserted(() -> assertEquals(
                        List.of("aged", "assets", "bulk", "dropped", "keyed", "t"), archivedTables(archive)));
        List<String> state = state(node);
        assertEquals(
                "[[3, 2.0], [4, 2.0], [5, 20.0], [6, 10.0], [7, 10.0], [8, 10.0], [9, 10.0], [100, 30.0]]",
                node.rows("select n, w from t order by n").toString());

        node.stop();
        Files.copy(older, database, StandardCopyOption.REPLACE_EXISTING);
        node.start();
        eventually().untilAsserted(() -> assertEquals(state, state(node)));
        assertTrue(node.get("get error log").text().contains("Repeated 5 missing changes to plant.t."));

        node.stop();
        Files.delete(database);
        Files.delete(commits.resolve("recent"));
        node.start();
        eventually().untilAsserted(() -> assertEquals(state, state(node)));
        assertTrue(node.get("test data").text().contains("Test passed"));

        node.stop();
        byte[] bytes = Files.readAllBytes(database);
        String text = new String(bytes, StandardCharsets.ISO_8859_1);
        for (int at = text.indexOf("needle"); at >= 0; at = text.indexOf("needle", at + 1)) {
            bytes[at] ^= 1;
        }
        Files.write(database, bytes);
        node.start();
        eventually().untilAsserted(() -> assertEquals(state, state(node)));
        assertTrue(node.get("get error log").text().contains("Table plant.bulk is repaired"));

        // Without the new values of the large update, its rows go rather than return as they were.
        node.stop();
        Files.copy(older, database, StandardCopyOption.REPLACE_EXISTING);
        try (Stream<Path> files = Files.list(commits)) {
            for (Path values : files.filter(file -> file.toString().matches(".*/changes-\\w+\\..*"))
                    .toList()) {
                Files.delete(values);
            }
        }
        node.start();
        eventually()
                .untilAsserted(() -> node.query("select count(*) from bulk").refused(500, "2 acknowledged changes"));
        assertTrue(
                node.post("accept missing rows where dbms = plant").ok().text().contains("new values were lost"));
        assertEquals(
                "[[501, 1000]]", node.rows("select min(n), max(n) from bulk").toString());
    }

    private static List<String> state(TarnNode node) {
        return TABLES.stream()
                .map(table -> node.sql("plant", "stat=false", "select * from " + table + " order by row_id")
                        .ok()
                        .text())
                .map(answer -> answer.length() > 10_000 ? "hash " + answer.hashCode() : answer)
                .toList();
    }

    /** The table of each file. */
    private static List<String> archivedTables(Path archive) throws IOException {
        try (Stream<Path> files = Files.walk(archive)) {
            return files.filter(Files::isRegularFile)
                    .map(file -> String.valueOf(file.getFileName()).split("\\.", -1)[1])
                    .sorted()
                    .toList();
        }
    }

    private static String reading(int n, String value) {
        return "{\"timestamp\": %d, \"n\": %d, \"v\": %s}".formatted(1_772_359_200 + n, n, value);
    }
}
