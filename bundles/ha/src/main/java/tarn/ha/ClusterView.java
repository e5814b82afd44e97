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
import tarn.api.ledger.Member;
import tarn.api.ledger.Topology;
import tarn.api.monitor.Meters.Reading;
import tarn.api.store.Holdings;

/** The cluster as this member sees it, for people and for monitoring. */
record ClusterView(Topology topology, Shelf shelf, Duties duties, Replicas replicas) {
    /**
     * One member's place in the cluster.
     *
     * @param replica empty for this node
     * @param status empty if it does not answer
     */
    record Standing(
            Member member,
            Optional<Replica> replica,
            Optional<Status> status,
            Map<TableKey, Map<Integer, Long>> holdings) {
        long lacks(TableKey table, Map<Integer, Long> all) {
            return Holdings.missing(holdings.getOrDefault(table, Map.of()), all);
        }
    }

    /**
     * All the members at one moment.
     *
     * @param all what they hold between them
     */
    record Survey(List<Standing> members, Map<TableKey, Map<Integer, Long>> all) {
        long lag(Standing standing) {
            return all.entrySet().stream()
                    .mapToLong(table -> standing.lacks(table.getKey(), table.getValue()))
                    .sum();
        }

        String state(Standing standing) {
            if (standing.status().isEmpty()) {
                return "unreachable";
            }
            return lag(standing) > 0 ? "behind" : "active";
        }
    }

    Cluster cluster() {
        return topology.ownCluster()
                .orElseThrow(
                        () -> new TarnException(
                                ErrorCode.NOT_AVAILABLE,
                                "This node is in no cluster yet. Start it with --cluster, or use: run operator where policy = …"));
    }

    /** A survey from what each replica says now. */
    Survey ask() {
        long asked = System.nanoTime();
        try {
            for (Replica replica : replicas.all()) {
                replicas.awaitKnownAt(replica, asked);
            }
        } catch (InterruptedException stopping) {
            Thread.currentThread().interrupt();
        }
        return survey();
    }

    private Survey survey() {
        List<Standing> members = new ArrayList<>();
        Map<TableKey, Map<Integer, Long>> all = new TreeMap<>();
        for (Member member : topology.ownCluster().map(Cluster::members).orElse(List.of())) {
            Optional<Replica> replica = replicas.find(member.id());
            Optional<Status> status = replica.isPresent() ? replica.get().status() : Optional.of(shelf.status());
            Map<TableKey, Map<Integer, Long>> holdings = new HashMap<>(replica.map(Replica::holdings)
                    .orElseGet(() -> status.orElseThrow().holdings()));
            members.add(new Standing(member, replica, status, holdings));
            holdings.forEach((table, rows) -> all.merge(table, rows, Holdings::max));
        }
        // What was dropped whole is missing nowhere, though a member that is away may still have it.
        shelf.drops().stream().filter(drop -> drop.range() == null).forEach(drop -> {
            TableKey table = new TableKey(drop.dbms(), drop.table());
            members.forEach(standing -> standing.holdings().merge(table, drop.frontier(), Holdings::max));
            all.computeIfPresent(table, (key, rows) -> Holdings.cover(drop.frontier(), rows) ? null : rows);
        });
        return new Survey(members, all);
    }

    List<Reading> readings() {
        Survey survey = survey();
        List<Reading> readings = new ArrayList<>();
        for (Standing standing : survey.members()) {
            Map<String, String> labels = Map.of(
                    "member",
                    Integer.toString(standing.member().id()),
                    "name",
                    standing.member().name());
            readings.add(
                    new Reading("tarn_replica_lag_rows", "Rows of the cluster that a member lacks", labels, (double)
                            survey.lag(standing)));
            readings.add(new Reading(
                    "tarn_replica_up",
                    "Whether a member answers",
                    labels,
                    standing.status().isPresent() ? 1 : 0));
            standing.replica().ifPresent(replica -> {
                readings.add(new Reading(
                        "tarn_replica_rows_sent_total",
                        "Rows sent to a member",
                        labels,
                        replica.rowsSent.doubleValue()));
                readings.add(new Reading(
                        "tarn_replica_rows_received_total",
                        "Rows received from a member",
                        labels,
                        replica.rowsReceived.doubleValue()));
            });
        }
        return readings;
    }
}
