package tarn.ha;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.ledger.NetworkTopology;
import tarn.api.wiring.Switchboard;
import tarn.ha.protocol.ReplicatedTable;
import tarn.ha.state.LocalReplica;
import tarn.ha.state.RemoteReplica;
import tarn.ha.state.ReplicaMonitor;

/**
 * Keeps two different rows from getting the same origin and row id.
 *
 * <p>A node cannot tell whether its home was restored from an older image. So after a start it keeps its origin id only
 * if every replica confirms that it holds no more rows of that origin than this node does. Otherwise the node writes
 * under a new id, and the two histories replicate like those of two members.
 */
final class OriginGuard {
    private static final Logger LOG = LoggerFactory.getLogger(OriginGuard.class);
    private static final long LEDGER_TIMEOUT_NANOS = TimeUnit.SECONDS.toNanos(5);
    private static final long POLL_MILLIS = 10;

    private final NetworkTopology topology;
    private final LocalReplica local;
    private final ReplicaMonitor replicas;
    private final AtomicBoolean confirmed;

    OriginGuard(Switchboard switchboard, NetworkTopology topology, LocalReplica local, ReplicaMonitor replicas) {
        this.topology = topology;
        this.local = local;
        this.replicas = replicas;
        this.confirmed = switchboard.retain("ha.origin.confirmed", AtomicBoolean::new);
    }

    /** The origin id under which new rows of these tables may be numbered. */
    int originFor(String dbms, Collection<String> tables) {
        if (!confirmed.get()) {
            awaitLedgerAndReplicas();
        }
        synchronized (this) {
            int origin = topology.origin();
            if (!tryConfirm()) {
                return renewOrigin("it has not been able to compare its rows with the ledger and every replica");
            }
            for (RemoteReplica replica : replicas.all()) {
                for (String table : tables) {
                    if (isAhead(replica, new ReplicatedTable(dbms, table), origin)) {
                        return renewOrigin(replica.member().name() + " holds rows of " + dbms + "." + table
                                + " that were loaded here and are missing");
                    }
                }
            }
            return origin;
        }
    }

    /** Tries to confirm the origin id from the statuses received so far, and returns whether it is confirmed. */
    synchronized boolean tryConfirm() {
        if (!confirmed.get() && topology.ledgerState() == NetworkTopology.LedgerState.CURRENT) {
            confirmed.set(replicas.all().stream().allMatch(this::confirmsOrigin));
        }
        return confirmed.get();
    }

    private boolean confirmsOrigin(RemoteReplica replica) {
        List<Integer> origins = topology.origins();
        int origin = origins.get(origins.size() - 1);
        return replica.status().filter(status -> status.unavailable().isEmpty()).isPresent()
                && replica.tablesAhead().stream().noneMatch(table -> isAhead(replica, table, origin));
    }

    private boolean isAhead(RemoteReplica replica, ReplicatedTable table, int origin) {
        Map<Integer, Long> remote = replica.highWaterMarks(table);
        return IntStream.of(origin, -origin)
                .anyMatch(member ->
                        remote.containsKey(member) && local.missingRows(table, Map.of(member, remote.get(member))) > 0);
    }

    private int renewOrigin(String reason) {
        int origin = topology.renewOrigin();
        confirmed.set(true);
        LOG.info("This member numbers new rows under the tsd_name {}, because {}", origin, reason);
        return origin;
    }

    private void awaitLedgerAndReplicas() {
        long startNanos = System.nanoTime();
        try {
            while (topology.ledgerState() == NetworkTopology.LedgerState.STARTING
                    && System.nanoTime() - startNanos < LEDGER_TIMEOUT_NANOS) {
                TimeUnit.MILLISECONDS.sleep(POLL_MILLIS);
            }
            replicas.awaitCurrentStatuses();
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            throw new TarnException(ErrorCode.BUSY, "The node is stopping. Send the rows again later.", interrupted);
        }
    }
}
