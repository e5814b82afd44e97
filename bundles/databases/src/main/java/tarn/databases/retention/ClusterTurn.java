package tarn.databases.retention;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import tarn.api.ledger.Cluster;
import tarn.api.ledger.ClusterMember;
import tarn.api.ledger.NetworkTopology;
import tarn.api.ledger.UnheardMember;
import tarn.api.replication.Replication;
import tarn.api.wiring.Switchboard;

/** Decides whether this member may remove rows for its cluster just now. Each wait ends, so a lone member goes on. */
final class ClusterTurn {
    /** A member that was away may have missed a change to the rule. */
    private static final Duration START_WAIT = Duration.ofMinutes(1);

    /** A member that lacks rows would freeze a view's buckets without them. */
    private static final Duration CATCH_UP_WAIT = Duration.ofHours(1);

    /** Leaves the work to the members before this one, so that it is done once. */
    private static final Duration WAIT_PER_MEMBER = Duration.ofSeconds(5);

    private final Switchboard switchboard;
    private final Replication replication;
    private final NetworkTopology topology;
    private final long startNanos = System.nanoTime();

    ClusterTurn(Switchboard switchboard, Replication replication, NetworkTopology topology) {
        this.switchboard = switchboard;
        this.replication = replication;
        this.topology = topology;
    }

    /**
     * Why a table's rows must stay for now; empty if they may go.
     *
     * @param waited for how long they have been due
     * @param setBeforeStart whether the rule is from before the node started
     */
    Optional<String> reasonToWait(String dbms, String table, Duration waited, boolean setBeforeStart) {
        if (!switchboard.provides(Replication.class)) {
            return Optional.empty();
        }
        Replication.Completeness completeness = replication.completeness(dbms, table, Set.of());
        if (completeness.behind().isPresent() && waited.compareTo(CATCH_UP_WAIT) < 0) {
            return completeness.behind();
        }
        List<ClusterMember> unreached =
                completeness.unreached().stream().map(UnheardMember::member).toList();
        if (setBeforeStart && !unreached.isEmpty() && System.nanoTime() - startNanos < START_WAIT.toNanos()) {
            return Optional.of(
                    "This member has yet to hear from " + unreached.get(0).name() + ".");
        }
        List<ClusterMember> before = topology.ownCluster().map(Cluster::members).orElse(List.of()).stream()
                .takeWhile(member -> member.id() != topology.memberId())
                .filter(member -> !unreached.contains(member))
                .toList();
        return waited.compareTo(WAIT_PER_MEMBER.multipliedBy(before.size())) < 0
                ? Optional.of("It is the turn of " + before.get(0).name() + ".")
                : Optional.empty();
    }
}
