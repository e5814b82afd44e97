package tarn.ha;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.ledger.Cluster;
import tarn.api.ledger.ClusterMember;
import tarn.api.ledger.NetworkTopology;
import tarn.api.monitor.MetricSource.MetricSample;
import tarn.api.store.HighWaterMarks;
import tarn.ha.protocol.OwnCluster;
import tarn.ha.protocol.ReplicaStatus;
import tarn.ha.protocol.ReplicatedTable;
import tarn.ha.state.LocalReplica;
import tarn.ha.state.RemoteReplica;
import tarn.ha.state.ReplicaMonitor;
import tarn.ha.state.ReplicationSettings;

/** Takes snapshots of the members' high-water marks and reachability, for commands and metrics. */
record ClusterView(
        NetworkTopology topology, LocalReplica local, ReplicationSettings settings, ReplicaMonitor replicas) {
    /**
     * One member's state.
     *
     * @param replica empty for this node
     * @param status empty if the member is unreachable
     */
    record MemberSnapshot(
            ClusterMember member,
            Optional<RemoteReplica> replica,
            Optional<ReplicaStatus> status,
            Map<ReplicatedTable, Map<Integer, Long>> highWaterMarks) {
        long missingRows(ReplicatedTable table, Map<Integer, Long> combined) {
            return HighWaterMarks.missingRows(highWaterMarks.getOrDefault(table, Map.of()), combined);
        }
    }

    /**
     * The state of all members at one moment.
     *
     * @param combinedMarks the union of their high-water marks
     */
    record ClusterSnapshot(List<MemberSnapshot> members, Map<ReplicatedTable, Map<Integer, Long>> combinedMarks) {
        long lag(MemberSnapshot state) {
            return combinedMarks.entrySet().stream()
                    .mapToLong(table -> state.missingRows(table.getKey(), table.getValue()))
                    .sum();
        }

        String stateOf(MemberSnapshot state) {
            if (state.status().isEmpty()) {
                return "unreachable";
            }
            return lag(state) > 0 ? "behind" : "active";
        }
    }

    Cluster requireCluster() {
        return topology.ownCluster()
                .orElseThrow(
                        () -> new TarnException(
                                ErrorCode.NOT_AVAILABLE,
                                "This node is in no cluster yet. Start it with --cluster, or use: run operator where policy = …"));
    }

    /** Waits for a current status from each replica, then takes a snapshot. */
    ClusterSnapshot freshSnapshot() {
        try {
            replicas.awaitCurrentStatuses();
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        }
        return snapshot();
    }

    private ClusterSnapshot snapshot() {
        List<MemberSnapshot> members = new ArrayList<>();
        Map<ReplicatedTable, Map<Integer, Long>> combined = new TreeMap<>();
        for (ClusterMember member : OwnCluster.members(topology)) {
            Optional<RemoteReplica> replica = replicas.find(member.id());
            Optional<ReplicaStatus> status = replica.isPresent() ? replica.get().status() : Optional.of(local.status());
            Map<ReplicatedTable, Map<Integer, Long>> highWaterMarks =
                    new HashMap<>(replica.map(RemoteReplica::highWaterMarks)
                            .orElseGet(() -> status.orElseThrow().highWaterMarks()));
            members.add(new MemberSnapshot(member, replica, status, highWaterMarks));
            highWaterMarks.forEach((table, rows) -> combined.merge(table, rows, HighWaterMarks::max));
        }
        // The rows of a dropped table do not count as missing, though an unreachable member may still have them.
        local.drops().stream().filter(drop -> drop.range() == null).forEach(drop -> {
            ReplicatedTable table = new ReplicatedTable(drop.dbms(), drop.table());
            members.forEach(state -> state.highWaterMarks().merge(table, drop.frontier(), HighWaterMarks::max));
            combined.computeIfPresent(table, (key, rows) -> HighWaterMarks.covers(drop.frontier(), rows) ? null : rows);
        });
        return new ClusterSnapshot(members, combined);
    }

    List<MetricSample> samples() {
        ClusterSnapshot snapshot = snapshot();
        List<MetricSample> samples = new ArrayList<>();
        for (MemberSnapshot state : snapshot.members()) {
            Map<String, String> labels = Map.of(
                    "member",
                    Integer.toString(state.member().id()),
                    "name",
                    state.member().name());
            samples.add(new MetricSample(
                    "tarn_replica_lag_rows", "Rows of the cluster that a member lacks", labels, (double)
                            snapshot.lag(state)));
            samples.add(new MetricSample(
                    "tarn_replica_up",
                    "Whether a member answers",
                    labels,
                    state.status().isPresent() ? 1 : 0));
            state.replica().ifPresent(replica -> {
                samples.add(new MetricSample(
                        "tarn_replica_rows_sent_total",
                        "Rows sent to a member",
                        labels,
                        replica.rowsSent.doubleValue()));
                samples.add(new MetricSample(
                        "tarn_replica_rows_received_total",
                        "Rows received from a member",
                        labels,
                        replica.rowsReceived.doubleValue()));
            });
        }
        return samples;
    }
}
