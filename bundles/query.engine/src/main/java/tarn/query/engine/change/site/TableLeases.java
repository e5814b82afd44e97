package tarn.query.engine.change.site;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import tarn.api.command.Cancellation;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.query.engine.task.QualifiedTableName;

/**
 * Gives each table to one statement at a time, from before it reads rows until it has committed. The statement runs
 * on another node, which may vanish, so a lease that is neither in use nor renewed goes to whoever waits for it.
 */
public final class TableLeases implements AutoCloseable {
    /** How often a statement renews its leases. */
    public static final Duration RENEWAL = Duration.ofSeconds(2);

    private static final Duration TERM = RENEWAL.multipliedBy(4);
    private static final long POLL_MILLIS = 100;

    /** Abandoned leases that no one waits for are cleared away after so many terms. */
    private static final int TERMS_KEPT = 100;

    private final Map<QualifiedTableName, Lease> leases = new HashMap<>();
    private final LongSupplier nanoTime;

    TableLeases(LongSupplier nanoTime) {
        this.nanoTime = nanoTime;
    }

    /** One attempt's hold on a table. Only the thread that {@linkplain #use uses} it may touch its edit. */
    static final class Lease {
        private final String attempt;
        private long touchedNanos;
        private boolean inUse;
        private boolean released;

        @Nullable
        RowEditBuilder edit;

        private Lease(String attempt, long nowNanos) {
            this.attempt = attempt;
            this.touchedNanos = nowNanos;
        }

        void discardEdit() {
            if (edit != null) {
                edit.close();
            }
        }
    }

    synchronized void acquire(QualifiedTableName table, String attempt, Cancellation cancellation) {
        List.copyOf(leases.keySet()).forEach(other -> removeIfIdle(other, TERM.multipliedBy(TERMS_KEPT)));
        removeIfIdle(table, TERM);
        while (leases.containsKey(table)) {
            cancellation.check();
            try {
                wait(POLL_MILLIS);
            } catch (InterruptedException interrupted) {
                Thread.currentThread().interrupt();
                throw new TarnException(
                        ErrorCode.BUSY, "The node is stopping. Try again when it is back.", interrupted);
            }
            removeIfIdle(table, TERM);
        }
        leases.put(table, new Lease(attempt, nanoTime.getAsLong()));
    }

    synchronized void renew(QualifiedTableName table, String attempt) {
        find(table, attempt).ifPresent(lease -> lease.touchedNanos = nanoTime.getAsLong());
    }

    /** Does some work, during which the lease cannot lapse. */
    <T> T use(QualifiedTableName table, String attempt, Function<Lease, T> work) {
        Lease lease;
        synchronized (this) {
            lease = find(table, attempt)
                    .filter(found -> !found.inUse)
                    .orElseThrow(() -> new TarnException(
                            ErrorCode.BUSY,
                            "The change lost its turn at " + table + " to a restart or to another change."));
            lease.inUse = true;
        }
        try {
            return work.apply(lease);
        } finally {
            synchronized (this) {
                lease.inUse = false;
                lease.touchedNanos = nanoTime.getAsLong();
                if (lease.released) {
                    release(table, attempt);
                }
            }
        }
    }

    /** A lease that is in use ends when that work does. */
    synchronized void release(QualifiedTableName table, String attempt) {
        find(table, attempt).ifPresent(lease -> {
            lease.released = true;
            removeIfIdle(table, Duration.ZERO);
        });
    }

    @Override
    public synchronized void close() {
        List.copyOf(leases.keySet()).forEach(table -> removeIfIdle(table, Duration.ZERO));
    }

    private Optional<Lease> find(QualifiedTableName table, String attempt) {
        return Optional.ofNullable(leases.get(table)).filter(lease -> lease.attempt.equals(attempt));
    }

    private synchronized void removeIfIdle(QualifiedTableName table, Duration idle) {
        Lease lease = leases.get(table);
        if (lease != null && !lease.inUse && nanoTime.getAsLong() - lease.touchedNanos >= idle.toNanos()) {
            leases.remove(table);
            notifyAll();
            lease.discardEdit();
        }
    }
}
