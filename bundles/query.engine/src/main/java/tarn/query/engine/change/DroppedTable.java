package tarn.query.engine.change;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import tarn.api.error.TarnException;
import tarn.api.ledger.Ledger;
import tarn.api.ledger.NetworkTopology;
import tarn.api.ledger.Policy;
import tarn.query.engine.task.QualifiedTableName;

/** A table that every cluster has dropped. Its generation must end before the next table of its name is declared. */
record DroppedTable(NetworkTopology topology, Ledger ledger, QualifiedTableName table, int generation) {
    private static final Duration LEDGER_WAIT = Duration.ofSeconds(3);
    private static final Duration LEDGER_POLL = Duration.ofMillis(5);

    /** The policy goes with the last cluster's withdrawal, but there may be no cluster, or one that the masters do not hear. */
    void removeFromLedger() {
        awaitWithdrawals();
        if (!hasEnded()) {
            ledger.policies("cluster").stream().filter(this::listsOnlyTable).forEach(this::drop);
            ledger.policies("table").stream()
                    .filter(policy -> namesTable(policy.fields()))
                    .forEach(this::drop);
        }
    }

    private boolean hasEnded() {
        return topology.generation(table.dbms(), table.table()) > generation;
    }

    /** A cluster's withdrawal that reached the masters after the next CREATE TABLE would take the new policy with it. */
    private void awaitWithdrawals() {
        long start = System.nanoTime();
        while (!topology.clustersOf(table.dbms(), table.table()).isEmpty()
                && !hasEnded()
                && topology.ledgerState() == NetworkTopology.LedgerState.CURRENT
                && System.nanoTime() - start < LEDGER_WAIT.toNanos()) {
            LockSupport.parkNanos(LEDGER_POLL.toNanos());
        }
    }

    private boolean listsOnlyTable(Policy cluster) {
        return !cluster.text("parent").isEmpty()
                && cluster.fields().get("table") instanceof List<?> tables
                && tables.size() == 1
                && tables.get(0) instanceof Map<?, ?> listed
                && namesTable(listed);
    }

    private boolean namesTable(Map<?, ?> fields) {
        return table.dbms().equalsIgnoreCase(String.valueOf(fields.get("dbms")))
                && table.table().equalsIgnoreCase(String.valueOf(fields.get("name")));
    }

    private void drop(Policy policy) {
        try {
            ledger.drop(policy.id());
        } catch (TarnException failure) {
            if (ledger.find(policy.id()).isPresent()) {
                throw failure;
            }
        }
    }
}
