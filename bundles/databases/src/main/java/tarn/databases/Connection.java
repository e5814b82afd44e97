package tarn.databases;

import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.store.Database;
import tarn.api.store.Holdings;
import tarn.api.store.Store;
import tarn.api.wiring.Switchboard;

/** A connected database: its store, and the lock that keeps writes apart from drops and from disconnecting. */
final class Connection {
    private static final long PATIENCE_SECONDS = 30;

    private final Database database;
    private final Switchboard switchboard;
    private final ReentrantReadWriteLock lock = new ReentrantReadWriteLock();
    private final Map<String, Map<Integer, Long>> lastRowIds = new ConcurrentHashMap<>();
    private final Curtain curtain;
    private final AtomicLong epoch = new AtomicLong();
    private volatile @Nullable CommitAudit audit;
    private volatile boolean closed;

    Connection(Database database, Switchboard switchboard) {
        this.database = database;
        this.switchboard = switchboard;
        this.curtain = new Curtain(database.name());
    }

    Database database() {
        return database;
    }

    String name() {
        return database.name();
    }

    Curtain curtain() {
        return curtain;
    }

    Store store() {
        String layout = database.options().get("layout");
        for (Store store : switchboard.all(Store.class)) {
            if (store.layout().equals(layout)) {
                return store;
            }
        }
        throw new TarnException(
                ErrorCode.NOT_AVAILABLE,
                "Database '%s' needs the bundle tarn.store.%s, which is not running on this node. See: get bundles"
                        .formatted(name(), "rows".equals(layout) ? "rows" : "columnar"));
    }

    /** The last row of each member that the store has a receipt for. */
    Map<Integer, Long> lastRowIds(String table) {
        Map<Integer, Long> known = lastRowIds.get(table);
        return known != null
                ? known
                : lastRowIds.computeIfAbsent(table, name -> Map.copyOf(store().lastRowIds(database, name)));
    }

    void advance(String table, int member, long rowId) {
        // Unlike computeIfPresent, this is sure to wait for a reader that asked the store before the commit.
        lastRowIds.compute(
                table, (name, before) -> before == null ? null : Holdings.max(before, Map.of(member, rowId)));
    }

    /** Makes the next caller ask the store. */
    void forget(String table) {
        lastRowIds.remove(table);
    }

    /** The store may no longer hold what it did, so the holdings are read and audited anew. */
    void forgetAll() {
        lastRowIds.clear();
        epoch.incrementAndGet();
    }

    /** Changes with each {@link #forgetAll}. */
    long epoch() {
        return epoch.get();
    }

    /** This connection's audit, made at first use. A database in memory has none. */
    Optional<CommitAudit> audit(Supplier<Optional<CommitAudit>> make) {
        if (audit == null) {
            synchronized (this) {
                if (audit == null) {
                    audit = make.get().orElse(null);
                }
            }
        }
        return Optional.ofNullable(audit);
    }

    /** Runs a write, alongside other writes. */
    <T> T writing(Supplier<T> work) {
        return holding(lock.readLock(), work);
    }

    /** Runs work while nothing else writes. */
    <T> T alone(Supplier<T> work) {
        return holding(lock.writeLock(), work);
    }

    /** Whether some thread is running {@link #alone}. */
    boolean isDropping() {
        return lock.isWriteLocked();
    }

    /** Refuses the writes that still hold this connection. Call it {@link #alone}. */
    void markClosed() {
        closed = true;
    }

    private <T> T holding(Lock side, Supplier<T> work) {
        if (!acquire(side)) {
            throw new TarnException(ErrorCode.BUSY, "Database '" + name() + "' is busy. Try again shortly.");
        }
        try {
            if (closed) {
                throw new TarnException(
                        ErrorCode.BUSY, "Database '" + name() + "' was just disconnected or dropped. Try again.");
            }
            return work.get();
        } finally {
            side.unlock();
        }
    }

    private static boolean acquire(Lock side) {
        try {
            return side.tryLock(PATIENCE_SECONDS, TimeUnit.SECONDS);
        } catch (InterruptedException stopping) {
            Thread.currentThread().interrupt();
            return false;
        }
    }
}
