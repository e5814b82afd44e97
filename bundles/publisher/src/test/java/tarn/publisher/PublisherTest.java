package tarn.publisher;

import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.sqlite.SQLiteDataSource;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.ledger.Cluster;
import tarn.api.net.Address;
import tarn.publisher.Sites.Load;
import tarn.publisher.Sites.Mood;

class PublisherTest {
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    private Rig rig;
    private List<Address> north;
    private Address south;

    @BeforeEach
    void start(@TempDir Path root) {
        rig = new Rig(root);
        north = rig.sites.add("north", 2);
        south = rig.sites.add("south", 1).get(0);
    }

    @AfterEach
    void stop() {
        rig.close();
    }

    @Test
    void batchesGoToTheLedgersClustersInTurnWithTheirZone() {
        IntStream.range(0, 10).forEach(n -> rig.put(row(n)));
        rig.awaitSpooled(0);
        assertEquals(Set.of(row(0), row(2), row(4), row(6), row(8)), Set.copyOf(rig.sites.bodiesAt("north")));
        assertEquals(5, rig.sites.bodiesAt("south").size());
        assertEquals("Asia/Tokyo", rig.sites.loads().get(0).headers().get("zone"));
    }

    @Test
    void aCopiedSpoolIsDeliveredOnlyWhereTheOriginalHasNoOtherChoice() {
        List<Cluster> both = List.copyOf(rig.sites.clusters);
        rig.sites.clusters.clear();
        rig.restart();
        rig.put(row(1));
        rig.restartAsCopy();
        rig.sites.clusters.addAll(both);
        rig.put(row(2));
        rig.awaitSpooled(0);
        assertEquals(List.of(row(1)), rig.setAside);
        assertEquals(List.of(row(2)), rig.sites.loads().stream().map(Load::body).toList());

        rig.sites.clusters.clear();
        rig.restart();
        rig.put(row(3));
        rig.restartAsCopy();
        rig.sites.clusters.add(both.get(1));
        rig.awaitSpooled(0);
        assertEquals(List.of(row(1)), rig.setAside);
        assertEquals(2, rig.sites.loads().size());
    }

    @Test
    void streamedRowsWhoseBatchACopyHasDeliveredAreKeptInCaseItHadOnlyTheFirst() {
        rig.sites.clusters.forEach(
                cluster -> cluster.members().forEach(member -> rig.sites.moods.put(member.address(), Mood.SUPPLIED)));
        rig.forward(row(1), true, false);
        rig.awaitSpooled(0);
        assertEquals(List.of(row(1)), rig.setAside.stream().map(String::strip).toList());
    }

    @Test
    void theMostSpecificDistributionAppliesUntilItIsRemoved() {
        rig.run("set data distribution where dbms = * and table = * and dest = " + north.get(1));
        rig.run("set data distribution where dbms = Plant and table = t and dest = " + south);
        rig.restart();
        rig.put(row(1));
        rig.awaitSpooled(0);
        rig.run("set data distribution where dbms = plant and table = t and remove = true");
        rig.put(row(2));
        rig.awaitSpooled(0);
        assertEquals(List.of(row(1)), rig.sites.bodiesAt("south"));
        assertEquals(List.of(row(2)), rig.sites.bodiesAt("north"));
    }

    @Test
    void batchesThatCertainlyDidNotArriveGoRoundADeadCluster() {
        rig.sites.moods.put(north.get(0), Mood.VANISHING);
        rig.sites.moods.put(north.get(1), Mood.DOWN);
        IntStream.range(0, 6).forEach(n -> rig.put(row(n)));
        rig.awaitSpooled(0);
        assertEquals(6, rig.sites.bodiesAt("south").size());
    }

    @Test
    void aBatchInDoubtWaitsForItsClusterThroughARestartAndAnyMemberEndsTheDoubt() {
        rig.sites.moods.put(north.get(0), Mood.MUTE);
        rig.sites.moods.put(north.get(1), Mood.DOWN);
        rig.put(row(0));
        await().atMost(PATIENCE).until(() -> rig.sites.loads().size() == 1);
        rig.sites.moods.put(north.get(0), Mood.DOWN);
        rig.restart();
        rig.put(row(1));
        rig.awaitSpooled(1);
        assertEquals(List.of(row(1)), rig.sites.bodiesAt("south"));
        assertTrue(rig.report()
                .at("/waiting/0/Reason")
                .asText()
                .contains(north.get(0).toString()));

        rig.sites.moods.remove(north.get(1));
        rig.awaitSpooled(0);
        assertEquals(2, rig.sites.loads().size());
    }

    @Test
    void aRepeatedFileCountsOnceUnlessItsRowsHaveNoTime() {
        assertFalse(rig.put(row(1)).duplicate());
        assertTrue(rig.put(row(1)).duplicate());
        rig.awaitSpooled(0);
        rig.put(row(2));
        rig.awaitSpooled(0);
        rig.restart();
        assertTrue(rig.put(row(2)).duplicate());
        rig.forward(row(3), false, false);
        rig.forward(row(3), false, false);
        rig.awaitSpooled(0);
        assertEquals(List.of(row(1), row(2), row(3), row(3)), bodies().sorted().toList());
    }

    @Test
    void streamedRowsWaitForTheirThresholdAndAreDurableMeanwhile() {
        rig.run("set buffer threshold where write_immediate = false and time = 1 hour and volume = 20");
        IntStream.range(0, 4).forEach(n -> rig.forward(row(n), true, false));
        rig.forward("\uFEFF" + row(4), true, false);
        rig.awaitSpooled(1);
        assertEquals(
                Set.of(row(0) + "\n" + row(1) + "\n" + row(2), "\uFEFF" + row(4)),
                bodies().collect(Collectors.toSet()));
        rig.restart();
        rig.awaitSpooled(0);
        rig.forward(row(5), true, false);
        rig.run("flush buffers");
        rig.awaitSpooled(0);
        assertEquals(List.of(row(3), row(5)), bodies().skip(2).toList());
    }

    @Test
    void aFullSpoolRefusesMoreAndDropsNothing() throws IOException {
        rig.run("run publisher where spool_size = 500KB");
        Stream.of(north.get(0), north.get(1), south).forEach(member -> rig.sites.moods.put(member, Mood.DOWN));
        String padding = " ".repeat(200_000);
        rig.put(row(1) + padding);
        rig.put(row(2) + padding);
        assertEquals(
                ErrorCode.BUSY,
                assertThrows(TarnException.class, () -> rig.put(row(3) + padding))
                        .code());
        assertTrue(rig.publisher.problems().toString().contains("spool"));
        Files.writeString(rig.spool().resolve("left-by-a-crash.batch"), "{");
        rig.restart();
        rig.sites.moods.clear();
        rig.awaitSpooled(0);
        assertEquals(List.of(), rig.publisher.problems());
        assertEquals(
                List.of(row(1) + padding, row(2) + padding), bodies().sorted().toList());
        await().atMost(PATIENCE)
                .until(() -> rig.spool().toFile().list((directory, name) -> name.endsWith(".batch")).length == 0);
    }

    @Test
    void refusalsAreReportedAndARefusedFileMayBeSentAgain() {
        rig.run("set data distribution where dbms = plant and dest = " + south);
        rig.sites.moods.put(south, Mood.REFUSING);
        rig.put(row(1));
        rig.awaitSpooled(0);
        assertEquals(List.of(row(1)), rig.setAside);
        rig.sites.moods.put(south, Mood.PICKY);
        assertFalse(rig.put(row(1)).duplicate());
        rig.awaitSpooled(0);
        assertEquals(2, rig.report().at("/tables/0/Rows Refused").asInt());
        assertTrue(rig.errors.get(1).contains("row 2: not a number"), rig.errors.toString());
    }

    @Test
    void exitLastsAndKeepsTheSpool() {
        rig.run("exit publisher");
        rig.restart();
        assertFalse(rig.publisher.running());
        rig.put(row(1));
        rig.awaitSpooled(1);
        rig.run("run publisher");
        rig.awaitSpooled(0);
        assertEquals(List.of(row(1)), bodies().toList());
    }

    @Test
    void aNewerSpoolIsRefusedByName() throws SQLException {
        rig.awaitSpooled(0);
        SQLiteDataSource source = new SQLiteDataSource();
        source.setUrl("jdbc:sqlite:" + rig.spool().resolve("spool.db"));
        try (Connection connection = source.getConnection();
                Statement statement = connection.createStatement()) {
            statement.execute("pragma user_version = 99");
        }
        rig.restart();
        assertEquals(
                ErrorCode.NEWER_FORMAT,
                assertThrows(TarnException.class, () -> rig.put(row(1))).code());
    }

    @Test
    void aSpoolThatHasGoneBackIsReportedUntilTheLossIsAccepted() throws IOException {
        Path file = rig.spool().resolve("spool.db");
        rig.put(row(1));
        rig.awaitSpooled(0);
        rig.close();
        byte[] older = Files.readAllBytes(file);
        rig.restart();
        rig.put(row(2));
        rig.forward(row(3), true, false);
        assertEquals(List.of(), rig.publisher.problems());

        rig.close();
        Files.write(file, older);
        rig.restart();
        rig.put(row(4));
        rig.restart();
        rig.put(row(5));

        assertEquals(rig.errors, rig.publisher.problems());
        assertTrue(rig.errors.get(0).startsWith("2 acknowledged rows are missing"), rig.errors.toString());
        rig.run("accept spool loss");
        rig.restart();
        rig.put(row(6));
        assertEquals(List.of(), rig.publisher.problems());
    }

    @Test
    void everyRowArrivesOnceWhateverFailsAndRestarts() {
        Random random = new Random(5);
        List<Address> members = List.of(north.get(0), north.get(1), south);
        List<Mood> moods = List.of(Mood.WELL, Mood.DOWN, Mood.VANISHING, Mood.MUTE);
        for (int n = 0; n < 400; n++) {
            if (random.nextInt(10) == 0) {
                rig.sites.moods.put(
                        members.get(random.nextInt(members.size())), moods.get(random.nextInt(moods.size())));
            }
            if (random.nextInt(40) == 0) {
                rig.restart();
            }
            boolean streaming = random.nextBoolean();
            rig.forward(row(n), streaming, !streaming && random.nextBoolean());
        }
        rig.sites.moods.clear();
        rig.awaitSpooled(0);
        assertTrue(rig.sites.attempts.get() > rig.sites.loads().size());
        assertEquals(
                IntStream.range(0, 400).mapToObj(PublisherTest::row).sorted().toList(),
                bodies().flatMap(String::lines).sorted().toList());
    }

    private Stream<String> bodies() {
        return rig.sites.loads().stream().map(Load::body);
    }

    private static String row(int n) {
        return "{\"n\":" + n + "}";
    }
}
