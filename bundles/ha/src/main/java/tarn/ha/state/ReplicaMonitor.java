package tarn.ha.state;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tarn.api.error.TarnException;
import tarn.api.ledger.ClusterMember;
import tarn.api.ledger.NetworkTopology;
import tarn.api.store.DropRecord;
import tarn.api.store.HighWaterMarks;
import tarn.api.wiring.Switchboard;
import tarn.ha.protocol.OwnCluster;
import tarn.ha.protocol.ReplicaClient;
import tarn.ha.protocol.ReplicaStatus;
import tarn.ha.protocol.ReplicatedTable;
import tarn.kit.Worker;

/** Tracks the other members that the ledger lists for this cluster, with one thread each that probes its status. */
public final class ReplicaMonitor implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ReplicaMonitor.class);
    private static final Duration PROBE_INTERVAL = Duration.ofMillis(250);

    /**
     * A status grows with the number of tables, so a large one is polled less often. A query can force an earlier
     * probe.
     */
    private static final Duration PROBE_DELAY_PER_ENTRY = Duration.ofNanos(500_000);

    private final Switchboard switchboard;
    private final NetworkTopology topology;
    private final ReplicaClient client;
    private final LocalReplica local;
    private final ReplicaStateFile stateFile;
    private final Runnable wakeCatchUp;
    private final Map<RemoteReplica, Worker> probers = new ConcurrentHashMap<>();
    private volatile ReplicaRoster roster = new ReplicaRoster(List.of(), List.of());
    private boolean closed;

    private record ReplicaRoster(List<ClusterMember> members, List<RemoteReplica> replicas) {}

    /** @param wakeCatchUp run when this node turns out to lack rows */
    public ReplicaMonitor(
            Switchboard switchboard,
            NetworkTopology topology,
            ReplicaClient client,
            LocalReplica local,
            ReplicaStateFile stateFile,
            Runnable wakeCatchUp) {
        this.switchboard = switchboard;
        this.topology = topology;
        this.client = client;
        this.local = local;
        this.stateFile = stateFile;
        this.wakeCatchUp = wakeCatchUp;
    }

    public List<RemoteReplica> all() {
        List<ClusterMember> members = OwnCluster.members(topology);
        ReplicaRoster known = roster;
        return (known.members().equals(members) ? known : updateRoster(members)).replicas();
    }

    /** The last known replicas, without a call to the ledger. */
    public List<RemoteReplica> lastKnown() {
        return roster.replicas();
    }

    public Optional<RemoteReplica> find(int memberId) {
        return all().stream()
                .filter(replica -> replica.member().id() == memberId)
                .findFirst();
    }

    public void wakeCatchUp() {
        wakeCatchUp.run();
    }

    /** Waits, up to a timeout, until each replica has a current status or is known to be unreachable. */
    public void awaitCurrentStatuses() throws InterruptedException {
        long now = System.nanoTime();
        for (RemoteReplica replica : all()) {
            awaitKnownAt(replica, now);
        }
    }

    /** Waits until a probe covers the given time, whether it was answered or failed. Returns false on timeout. */
    public boolean awaitKnownAt(RemoteReplica replica, long atNanos) throws InterruptedException {
        if (replica.shouldPing(atNanos) && client.ping(replica.member())) {
            replica.onPingAnswered();
        }
        replica.onQuery();
        if (replica.isKnownAt(atNanos)) {
            return true;
        }
        Optional.ofNullable(probers.get(replica)).ifPresent(Worker::wake);
        return replica.awaitKnownAt(atNanos, atNanos + 3 * client.timeout().toNanos());
    }

    /** A drop that cannot be applied now comes again with the next probe, and must not make a member look dead. */
    public void applyDrops(List<DropRecord> drops, Map<ReplicatedTable, Map<Integer, Long>> reported) {
        for (DropRecord drop : drops) {
            try {
                local.applyDrops(
                        List.of(drop),
                        table -> all().stream()
                                .map(replica -> replica.highWaterMarks(table))
                                .reduce(reported.getOrDefault(table, Map.of()), HighWaterMarks::max));
            } catch (TarnException failure) {
                LOG.debug("Cannot yet apply the drop {}", drop, failure);
            }
        }
    }

    private synchronized ReplicaRoster updateRoster(List<ClusterMember> members) {
        if (closed || roster.members().equals(members)) {
            return roster;
        }
        List<RemoteReplica> before = roster.replicas();
        List<RemoteReplica> replicas = new ArrayList<>();
        for (ClusterMember member : members) {
            if (member.id() != topology.memberId()) {
                replicas.add(before.stream()
                        .filter(replica -> replica.member().equals(member))
                        .findFirst()
                        .orElseGet(() -> startProbing(member)));
            }
        }
        roster = new ReplicaRoster(members, List.copyOf(replicas));
        return roster;
    }

    private RemoteReplica startProbing(ClusterMember member) {
        RemoteReplica replica = new RemoteReplica(
                member, stateFile.lastHeardMicros(member.id()), client.timeout().toNanos(), switchboard);
        stateFile.marksOf(member.id()).forEach((table, rows) -> {
            replica.recordMarks(table, rows);
            replica.tablesAhead().add(table);
        });
        Worker prober = new Worker("probe-" + member.id(), () -> probe(replica));
        probers.put(replica, prober);
        prober.start();
        return replica;
    }

    private Duration probe(RemoteReplica replica) throws InterruptedException {
        switchboard.awaitStart();
        long startNanos = replica.beginProbe();
        ReplicaStatus status;
        try {
            status = client.fetchStatus(replica.member(), local.drops());
        } catch (TarnException failure) {
            return replica.onProbeFailed(startNanos, failure.getMessage()) ? PROBE_INTERVAL : Duration.ZERO;
        }
        applyDrops(status.drops(), status.highWaterMarks());
        replica.onProbeAnswered(startNanos, status, local);
        local.withdrawDropped(startNanos, status);
        if (!replica.tablesAhead().isEmpty()) {
            wakeCatchUp();
        }
        return PROBE_INTERVAL.plus(PROBE_DELAY_PER_ENTRY.multipliedBy(
                (long) status.highWaterMarks().size() + status.drops().size()));
    }

    public void stopDepartedProbers() {
        List<Worker> departed = new ArrayList<>();
        synchronized (this) {
            for (RemoteReplica replica : List.copyOf(probers.keySet())) {
                if (!roster.replicas().contains(replica)) {
                    departed.add(probers.remove(replica));
                }
            }
        }
        departed.forEach(Worker::close);
    }

    @Override
    public void close() {
        synchronized (this) {
            closed = true;
        }
        probers.values().forEach(Worker::close);
    }
}
