package tarn.ha;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.ledger.Topology;
import tarn.api.node.ErrorLog;

/**
 * Closes the gaps between members, a parcel of each table at a time. Each parcel commits by itself, so after an
 * interruption the holdings say where to go on.
 */
final class CatchUp {
    private static final Duration REST = Duration.ofMillis(250);
    private static final Duration UPKEEP = Duration.ofSeconds(2);

    private final Topology topology;
    private final ErrorLog errors;
    private final Memory memory;
    private final Distributor distributor;
    private final Shelf shelf;
    private final Duties duties;
    private final Replicas replicas;
    private long nextUpkeep = System.nanoTime();
    private String lastReported = "";

    CatchUp(Topology topology, ErrorLog errors, Memory memory, Distributor distributor) {
        this.topology = topology;
        this.errors = errors;
        this.memory = memory;
        this.distributor = distributor;
        this.shelf = distributor.shelf();
        this.duties = distributor.duties();
        this.replicas = distributor.replicas();
    }

    /** Runs one round, and returns how long to rest. */
    Duration run() throws IOException {
        boolean progress = false;
        List<Replica> others = replicas.all();
        for (Replica replica : others) {
            if (duties.consuming()) {
                for (TableKey table : replica.ahead()) {
                    progress |= attempt(replica, () -> fetch(replica, table));
                }
            }
            if (duties.distributing()
                    && replica.status().filter(Status::needsSupply).isPresent()) {
                for (var table : shelf.status().holdings().entrySet()) {
                    progress |= attempt(replica, () -> distributor.supply(replica, table.getKey(), table.getValue()));
                }
            }
        }
        if (System.nanoTime() - nextUpkeep >= 0) {
            nextUpkeep = System.nanoTime() + UPKEEP.toNanos();
            replicas.dismissLeavers();
            memory.save(others);
            shelf.tidy();
        }
        return progress ? Duration.ZERO : REST;
    }

    private boolean fetch(Replica replica, TableKey table) {
        boolean progress = false;
        for (Map.Entry<Integer, Long> origin : replica.holdings(table).entrySet()) {
            long held = shelf.held(table, origin.getKey());
            if (held < origin.getValue()) {
                long since = topology.origins().contains(origin.getKey()) ? Duties.ALWAYS : duties.since();
                replica.rowsReceived.addAndGet(
                        distributor.link().pull(replica.member(), table, origin.getKey(), since, shelf));
                progress |= shelf.held(table, origin.getKey()) > held;
            }
        }
        replica.compare(table, shelf);
        return progress;
    }

    /** One table's trouble must not hold up the others. */
    private boolean attempt(Replica replica, BooleanSupplier work) {
        try {
            return replica.status().isPresent() && !Thread.currentThread().isInterrupted() && work.getAsBoolean();
        } catch (TarnException failure) {
            replica.trouble(failure.getMessage());
            if (failure.code() != ErrorCode.UNREACHABLE && !failure.getMessage().equals(lastReported)) {
                lastReported = failure.getMessage();
                errors.add("Cannot catch up with " + replica.member().name() + ". " + failure.getMessage());
            }
            return false;
        }
    }
}
