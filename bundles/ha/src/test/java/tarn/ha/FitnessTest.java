package tarn.ha;

import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.ledger.Cluster;
import tarn.api.ledger.Member;
import tarn.api.ledger.Topology;
import tarn.api.load.Replication.Completeness;
import tarn.api.net.Address;
import tarn.api.net.PeerCall;
import tarn.api.net.Peers;
import tarn.api.store.CommitRecords;
import tarn.api.store.Databases;
import tarn.kit.testing.FakeHome;
import tarn.kit.testing.FakeSettings;
import tarn.kit.testing.FakeSwitchboard;

/** This member holds ten of the other's rows. What the other holds, and whether it answers, is up to each test. */
class FitnessTest implements Peers {
    private static final TableKey TABLE = new TableKey("plant", "t");
    private static final Cluster CLUSTER = new Cluster(
            "c",
            "site",
            List.of(
                    new Member(1, "self", new Address("127.0.0.1", 1), true),
                    new Member(2, "other", new Address("127.0.0.1", 2), false)));

    private final Topology topology =
            answering(Topology.class, Map.of("memberId", 1, "ownCluster", Optional.of(CLUSTER)));
    private final Duties duties = new Duties(new FakeSettings());
    private final Shelf shelf = new Shelf(
            answering(Databases.class, Map.of("holdings", Map.of(2, 10L), "drops", List.of())),
            answering(CommitRecords.class, Map.of()),
            topology,
            duties);
    private volatile boolean reachable = true;
    private volatile boolean pushing = true;
    private volatile long rows = 10;
    private volatile long acknowledged = 10;
    private volatile Set<String> unreadable = Set.of();

    private static <T> T answering(Class<T> service, Map<String, Object> answers) {
        return service.cast(Proxy.newProxyInstance(
                service.getClassLoader(),
                new Class<?>[] {service},
                (self, method, given) -> answers.get(method.getName())));
    }

    @Override
    public <T> T call(PeerCall call, Reader<T> reader) {
        if (!reachable) {
            throw new TarnException(ErrorCode.UNREACHABLE, "Cut off.");
        }
        try {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            DataOutputStream out = new DataOutputStream(bytes);
            Wire.writeVersion(out);
            Map<TableKey, Map<Integer, Long>> holdings = Map.of(TABLE, Map.of(2, rows));
            Map<TableKey, Map<Integer, Long>> lost =
                    acknowledged > rows ? Map.of(TABLE, Map.of(2, acknowledged)) : Map.of();
            new Status(holdings, Map.of(), unreadable, List.of(), pushing, true, Duties.ALWAYS, true, lost).write(out);
            return reader.read(Map.of(), new ByteArrayInputStream(bytes.toByteArray()));
        } catch (IOException impossible) {
            throw new UncheckedIOException(impossible);
        }
    }

    private Replicas replicas(Path directory) {
        FakeHome home = new FakeHome(directory);
        Link link = new Link(this, topology, home, Duration.ofMinutes(1));
        return new Replicas(new FakeSwitchboard(), topology, link, shelf, new Memory(home), () -> {});
    }

    private Optional<String> behind(Replicas replicas) {
        return new Fitness(shelf, duties, replicas).behind();
    }

    @Test
    void rowsThatTheOtherHasLostMatterOnlyIfTheyAreNotHere(@TempDir Path home) {
        pushing = false;
        rows = 5;
        try (Replicas replicas = replicas(home)) {
            assertEquals(Optional.empty(), behind(replicas));
            acknowledged = 11;
            assertTrue(behind(replicas).orElseThrow().contains("plant.t that other acknowledged and has lost"));
        }
    }

    @Test
    void aMemberThatCannotReadADatabaseIsUnheardForThatOne(@TempDir Path home) {
        unreadable = Set.of("plant");
        try (Replicas replicas = replicas(home)) {
            Fitness fitness = new Fitness(shelf, duties, replicas);
            Completeness plant = fitness.completeness(TABLE, Set.of());
            assertEquals(Optional.empty(), plant.behind());
            assertEquals("other", plant.unreached().get(0).member().name());
            assertEquals(
                    List.of(),
                    fitness.completeness(new TableKey("lab", "t"), Set.of()).unreached());
        }
    }

    @Test
    void theFirstQueryAfterACutAsksBeforeItIsAnswered(@TempDir Path home) {
        reachable = false;
        try (Replicas replicas = replicas(home)) {
            await().until(() -> replicas.all().get(0).compared());
            rows = 50_010;
            reachable = true;
            assertTrue(behind(replicas).orElseThrow().contains("lacks 50000 rows of plant.t"));
        }
    }

    @Test
    void everyQueryAsksWhileTheOtherIsNotWaitingForOurCopies(@TempDir Path home) {
        pushing = false;
        try (Replicas replicas = replicas(home)) {
            assertEquals(Optional.empty(), behind(replicas));
            rows = 50_010;
            assertTrue(behind(replicas).isPresent());
        }
    }

    @Test
    void aLoneMemberAnswersUnlessItKnewOfAGapBeforeItsRestart(@TempDir Path home) throws IOException {
        reachable = false;
        try (Replicas replicas = replicas(home)) {
            assertEquals(Optional.empty(), behind(replicas));
            rows = 11;
            reachable = true;
            await().until(() -> !replicas.all().get(0).ahead().isEmpty());
            new Memory(new FakeHome(home)).save(replicas.all());
        }
        reachable = false;
        try (Replicas restarted = replicas(home)) {
            assertTrue(behind(restarted).orElseThrow().contains("lacks 1 rows"));
        }
    }
}
