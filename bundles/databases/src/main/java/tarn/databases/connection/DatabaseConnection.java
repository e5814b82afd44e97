package tarn.databases.connection;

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
import tarn.api.store.HighWaterMarks;
import tarn.api.store.Store;
import tarn.api.wiring.Switchboard;

/** A connected database: its store, and the lock that keeps writes apart from drops and from disconnecting. */
public final class DatabaseConnection {
    private static final long LOCK_TIMEOUT_SECONDS = 30;

    private final Database database;
    private final Switchboard switchboard;
    private final ReentrantReadWriteLock lock = new ReentrantReadWriteLock();
    private final Map<String, Map<Integer, Long>> lastRowIds = new ConcurrentHashMap<>();
    private final ScanBarrier scanBarrier;
    private final AtomicLong epoch = new AtomicLong();
    private volatile @Nullable CommitAudit audit;
    private volatile boolean closed;

    DatabaseConnection(Database database, Switchboard switchboard) {
        this.database = database;
        this.switchboard = switchboard;
        this.scanBarrier = new ScanBarrier(database.name());
    }

    public Database database() {
        return database;
    }

    public String name() {
        return database.name();
    }

    public ScanBarrier scanBarrier() {
        return scanBarrier;
    }

    public Store store() {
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
    public Map<Integer, Long> lastRowIds(String table) {
        Map<Integer, Long> cached = lastRowIds.get(table);
        return cached != null
                ? cached
                : lastRowIds.computeIfAbsent(table, name -> Map.copyOf(store().lastRowIds(database, name)));
    }

    public void advance(String table, int member, long rowId) {
        // Unlike computeIfPresent, this is sure to wait for a reader that asked the store before the commit.
        lastRowIds.compute(
                table, (name, before) -> before == null ? null : HighWaterMarks.max(before, Map.of(member, rowId)));
    }

    /** Makes the next caller ask the store. */
    public void invalidate(String table) {
        lastRowIds.remove(table);
    }

    /** The store may no longer hold what it did, so the holdings are read and audited anew. */
    public void invalidateAll() {
        lastRowIds.clear();
        epoch.incrementAndGet();
    }

    /** Changes with each {@link #invalidateAll}. */
    long epoch() {
        return epoch.get();
    }

    /** This connection's audit, made at first use. A database in memory has none. */
    Optional<CommitAudit> audit(Supplier<Optional<CommitAudit>> factory) {
        if (audit == null) {
            synchronized (this) {
                if (audit == null) {
                    audit = factory.get().orElse(null);
                }
            }
        }
        return Optional.ofNullable(audit);
    }

    /** Runs a write, alongside other writes. */
    public <T> T withSharedLock(Supplier<T> work) {
        return withLock(lock.readLock(), work);
    }

    /** Runs work while nothing else writes. */
    public <T> T withExclusiveLock(Supplier<T> work) {
        return withLock(lock.writeLock(), work);
    }

    /** Whether some thread is running {@link #withExclusiveLock}. */
    public boolean isExclusivelyLocked() {
        return lock.isWriteLocked();
    }

    /** Refuses the writes that still hold this connection. Call it {@link #withExclusiveLock}. */
    void markClosed() {
        closed = true;
    }

    private <T> T withLock(Lock mode, Supplier<T> work) {
        if (!acquire(mode)) {
            throw new TarnException(ErrorCode.BUSY, "Database '" + name() + "' is busy. Try again shortly.");
        }
        try {
            if (closed) {
                throw new TarnException(
                        ErrorCode.BUSY, "Database '" + name() + "' was just disconnected or dropped. Try again.");
            }
            return work.get();
        } finally {
            mode.unlock();
        }
    }

    private static boolean acquire(Lock mode) {
        try {
            return mode.tryLock(LOCK_TIMEOUT_SECONDS, TimeUnit.SECONDS);
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            return false;
        }
    }
}
