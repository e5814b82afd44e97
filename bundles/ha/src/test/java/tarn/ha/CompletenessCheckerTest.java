package tarn.ha;

import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tarn.ha.ServiceStubs.stub;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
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
import tarn.api.ledger.ClusterMember;
import tarn.api.ledger.NetworkTopology;
import tarn.api.net.Address;
import tarn.api.net.PeerCall;
import tarn.api.net.PeerClient;
import tarn.api.recovery.CommitRecords;
import tarn.api.replication.Replication.Completeness;
import tarn.api.store.DatabaseCatalog;
import tarn.ha.protocol.ReplicaClient;
import tarn.ha.protocol.ReplicaStatus;
import tarn.ha.protocol.ReplicatedTable;
import tarn.ha.protocol.ReplicationCodec;
import tarn.ha.state.LocalReplica;
import tarn.ha.state.ReplicaMonitor;
import tarn.ha.state.ReplicaStateFile;
import tarn.ha.state.ReplicationSettings;
import tarn.kit.testing.FakeHome;
import tarn.kit.testing.FakeSettings;
import tarn.kit.testing.FakeSwitchboard;

/** This member holds ten of the other's rows. What the other holds, and whether it answers, is up to each test. */
class CompletenessCheckerTest implements PeerClient {
    private static final ReplicatedTable TABLE = new ReplicatedTable("plant", "t");
    private static final Cluster CLUSTER = new Cluster(
            "c",
            "site",
            List.of(
                    new ClusterMember(1, "self", new Address("127.0.0.1", 1), true),
                    new ClusterMember(2, "other", new Address("127.0.0.1", 2), false)));

    private final NetworkTopology topology =
            stub(NetworkTopology.class, Map.of("memberId", 1, "ownCluster", Optional.of(CLUSTER)));
    private final ReplicationSettings settings = new ReplicationSettings(new FakeSettings());
    private final LocalReplica local = new LocalReplica(
            stub(DatabaseCatalog.class, Map.of("highWaterMarks", Map.of(2, 10L), "drops", List.of())),
            stub(CommitRecords.class, Map.of()),
            topology,
            settings,
            (dbms, tables) -> 1);
    private volatile boolean reachable = true;
    private volatile boolean pushing = true;
    private volatile long rows = 10;
    private volatile long acknowledged = 10;
    private volatile Set<String> unreadable = Set.of();

    @Override
    public <T> T call(PeerCall call, ResponseReader<T> reader) {
        if (!reachable) {
            throw new TarnException(ErrorCode.UNREACHABLE, "Cut off.");
        }
        try {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            DataOutputStream out = new DataOutputStream(bytes);
            ReplicationCodec.writeVersion(out);
            Map<ReplicatedTable, Map<Integer, Long>> highWaterMarks = Map.of(TABLE, Map.of(2, rows));
            Map<ReplicatedTable, Map<Integer, Long>> lost =
                    acknowledged > rows ? Map.of(TABLE, Map.of(2, acknowledged)) : Map.of();
            new ReplicaStatus(
                            highWaterMarks,
                            Map.of(),
                            unreadable,
                            List.of(),
                            pushing,
                            true,
                            ReplicationSettings.NO_START_DATE,
                            true,
                            lost,
                            Map.of())
                    .write(out);
            return reader.read(Map.of(), new ByteArrayInputStream(bytes.toByteArray()));
        } catch (IOException impossible) {
            throw new UncheckedIOException(impossible);
        }
    }

    private ReplicaMonitor newMonitor(Path directory) {
        FakeHome home = new FakeHome(directory);
        ReplicaClient client = new ReplicaClient(this, topology, home, Duration.ofMinutes(1));
        return new ReplicaMonitor(new FakeSwitchboard(), topology, client, local, new ReplicaStateFile(home), () -> {});
    }

    private Optional<String> reasonBehind(ReplicaMonitor replicas) {
        return new CompletenessChecker(local, settings, replicas).reasonBehind();
    }

    @Test
    void rowsThatTheOtherHasLostMatterOnlyIfTheyAreNotHere(@TempDir Path home) {
        pushing = false;
        rows = 5;
        try (ReplicaMonitor replicas = newMonitor(home)) {
            assertEquals(Optional.empty(), reasonBehind(replicas));
            acknowledged = 11;
            assertTrue(reasonBehind(replicas).orElseThrow().contains("plant.t that other acknowledged and has lost"));
        }
    }

    @Test
    void aMemberThatCannotReadADatabaseIsUnheardForThatOne(@TempDir Path home) {
        unreadable = Set.of("plant");
        try (ReplicaMonitor replicas = newMonitor(home)) {
            CompletenessChecker checker = new CompletenessChecker(local, settings, replicas);
            Completeness plant = checker.completeness(TABLE, Set.of());
            assertEquals(Optional.empty(), plant.behind());
            assertEquals("other", plant.unreached().get(0).member().name());
            assertEquals(
                    List.of(),
                    checker.completeness(new ReplicatedTable("lab", "t"), Set.of())
                            .unreached());
        }
    }

    @Test
    void theFirstQueryAfterANetworkCutProbesTheOtherMember(@TempDir Path home) {
        reachable = false;
        try (ReplicaMonitor replicas = newMonitor(home)) {
            await().until(() -> replicas.all().get(0).isCompared());
            rows = 50_010;
            reachable = true;
            assertTrue(reasonBehind(replicas).orElseThrow().contains("lacks 50000 rows of plant.t"));
        }
    }

    @Test
    void everyQueryProbesAMemberThatGrantsNoLease(@TempDir Path home) {
        pushing = false;
        try (ReplicaMonitor replicas = newMonitor(home)) {
            assertEquals(Optional.empty(), reasonBehind(replicas));
            rows = 50_010;
            assertTrue(reasonBehind(replicas).isPresent());
        }
    }

    @Test
    void aLoneMemberAnswersUnlessItKnewOfAGapBeforeItsRestart(@TempDir Path home) throws IOException {
        reachable = false;
        try (ReplicaMonitor replicas = newMonitor(home)) {
            assertEquals(Optional.empty(), reasonBehind(replicas));
            rows = 11;
            reachable = true;
            await().until(() -> !replicas.all().get(0).tablesAhead().isEmpty());
            new ReplicaStateFile(new FakeHome(home)).save(replicas.all());
        }
        reachable = false;
        try (ReplicaMonitor restarted = newMonitor(home)) {
            assertTrue(reasonBehind(restarted).orElseThrow().contains("lacks 1 rows"));
        }
    }
}
