package tarn.ha;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.ledger.Topology;
import tarn.api.wiring.Switchboard;

/**
 * Keeps two different rows from getting the same origin and row id.
 *
 * <p>A home may be an older image of itself, and cannot tell. So after a start it goes on numbering under its origin id
 * only once every replica has said that it holds no more of those rows than are here. Until then it writes under a new
 * id, and the two histories replicate like those of two members.
 */
final class OriginGuard {
    private static final Logger LOG = LoggerFactory.getLogger(OriginGuard.class);
    private static final long LEDGER_PATIENCE = TimeUnit.SECONDS.toNanos(5);
    private static final long POLL_MILLIS = 10;

    private final Topology topology;
    private final Shelf shelf;
    private final Replicas replicas;
    private final AtomicBoolean confirmed;

    OriginGuard(Switchboard switchboard, Topology topology, Shelf shelf, Replicas replicas) {
        this.topology = topology;
        this.shelf = shelf;
        this.replicas = replicas;
        this.confirmed = switchboard.retain("ha.origin.confirmed", AtomicBoolean::new);
    }

    /** The id under which new rows of some tables may be numbered. */
    int originFor(String dbms, Collection<String> tables) {
        if (!confirmed.get()) {
            awaitFirstContacts();
        }
        synchronized (this) {
            int origin = topology.origin();
            if (!confirm()) {
                return renew("it has not been able to compare its rows with the ledger and every replica");
            }
            for (Replica replica : replicas.all()) {
                for (String table : tables) {
                    if (holdsMore(replica, new TableKey(dbms, table), origin)) {
                        return renew(replica.member().name() + " holds rows of " + dbms + "." + table
                                + " that were taken in here and are missing");
                    }
                }
            }
            return origin;
        }
    }

    /** Tries to confirm the origin id with what has been heard so far, and returns whether it is confirmed. */
    synchronized boolean confirm() {
        if (!confirmed.get() && topology.ledgerState() == Topology.LedgerState.CURRENT) {
            confirmed.set(replicas.all().stream().allMatch(this::agrees));
        }
        return confirmed.get();
    }

    private boolean agrees(Replica replica) {
        List<Integer> origins = topology.origins();
        int origin = origins.get(origins.size() - 1);
        return replica.status().filter(status -> status.unavailable().isEmpty()).isPresent()
                && replica.ahead().stream().noneMatch(table -> holdsMore(replica, table, origin));
    }

    private boolean holdsMore(Replica replica, TableKey table, int origin) {
        Long theirs = replica.holdings(table).get(origin);
        return theirs != null && shelf.lacks(table, Map.of(origin, theirs)) > 0;
    }

    private int renew(String why) {
        int origin = topology.renewOrigin();
        confirmed.set(true);
        LOG.info("This member numbers new rows under the tsd_name {}, because {}", origin, why);
        return origin;
    }

    private void awaitFirstContacts() {
        long began = System.nanoTime();
        try {
            while (topology.ledgerState() == Topology.LedgerState.STARTING
                    && System.nanoTime() - began < LEDGER_PATIENCE) {
                TimeUnit.MILLISECONDS.sleep(POLL_MILLIS);
            }
            long asked = System.nanoTime();
            for (Replica replica : replicas.all()) {
                replicas.awaitKnownAt(replica, asked);
            }
        } catch (InterruptedException stopping) {
            Thread.currentThread().interrupt();
            throw new TarnException(ErrorCode.BUSY, "The node is stopping. Send the rows again later.", stopping);
        }
    }
}
