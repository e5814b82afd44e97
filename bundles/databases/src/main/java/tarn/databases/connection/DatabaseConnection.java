package tarn.databases.connection;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import tarn.api.command.Cancellation;
import tarn.api.data.ColumnType;
import tarn.api.data.Schema;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.store.Database;
import tarn.api.store.HighWaterMarks;
import tarn.api.store.Store;
import tarn.api.wiring.Switchboard;

/**
 * A connected database. It finds the store, caches the last row ids, and holds the lock that separates writes from
 * drops and disconnection.
 */
public final class DatabaseConnection {
    private static final long LOCK_TIMEOUT_SECONDS = 30;

    private final Database database;
    private final Switchboard switchboard;
    private final ReentrantReadWriteLock lock = new ReentrantReadWriteLock();
    private final Map<String, Map<Integer, Long>> lastRowIds = new ConcurrentHashMap<>();
    private final Set<List<String>> searchedColumns = ConcurrentHashMap.newKeySet();
    private final ScanBarrier scanBarrier;
    private final AtomicLong epoch = new AtomicLong();
    private volatile @Nullable CommitAudit audit;
    private volatile boolean closed;
    private volatile boolean destroyed;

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
        if (destroyed) {
            throw closedError();
        }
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

    /** A table's stored schema; empty of columns if there is no such table. */
    public Schema schema(String table) {
        return store().schema(database, table).orElse(Schema.EMPTY);
    }

    /** The size of its write-ahead log; 0 once it has been trimmed, or if it has no file. */
    public long logBytes() {
        return database.option("file")
                .map(file -> Path.of(file + "-wal").toFile().length())
                .orElse(0L);
    }

    /** Whether any row of a table meets a condition, held back or not. */
    public boolean hasRow(String table, Expr condition) {
        AtomicBoolean found = new AtomicBoolean();
        Fragment.Select one = new Fragment.Select(List.of(new Expr.Literal(ColumnType.INT, 1L)), List.of(), 1);
        store().scan(database, new Fragment(table, condition, one), new Cancellation(), block -> {
            found.compareAndSet(false, block.rows() > 0);
            return !found.get();
        });
        return found.get();
    }

    /** The tables and columns that were searched for large integers and had none. Later ones come with their mark. */
    public Set<List<String>> searchedColumns() {
        return searchedColumns;
    }

    /** For each member, the last row id that the store has a receipt for. */
    public Map<Integer, Long> lastRowIds(String table) {
        Map<Integer, Long> cached = lastRowIds.get(table);
        return cached != null
                ? cached
                : lastRowIds.computeIfAbsent(table, name -> Map.copyOf(store().lastRowIds(database, name)));
    }

    public void advance(String table, int member, long rowId) {
        // Unlike computeIfPresent, compute always waits for a concurrent load, which may predate the commit.
        lastRowIds.compute(
                table, (name, before) -> before == null ? null : HighWaterMarks.max(before, Map.of(member, rowId)));
    }

    /** Discards a table's cached row ids. */
    public void invalidate(String table) {
        lastRowIds.remove(table);
    }

    /** Discards all cached row ids and forces a new audit. Call it when the store may have lost commits. */
    public void invalidateAll() {
        lastRowIds.clear();
        searchedColumns.clear();
        epoch.incrementAndGet();
    }

    /** Increases with each {@link #invalidateAll}. */
    long epoch() {
        return epoch.get();
    }

    /** This connection's audit, created at first use. An in-memory database has none. */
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

    /** Runs work concurrently with other writes, but not with a drop or a disconnection. */
    public <T> T withSharedLock(Supplier<T> work) {
        return withLock(lock.readLock(), work);
    }

    /** Like {@link #withSharedLock}, for work without a result. */
    public void runShared(Runnable work) {
        withSharedLock(asSupplier(work));
    }

    /** Runs work while all writes are blocked. */
    public <T> T withExclusiveLock(Supplier<T> work) {
        return withLock(lock.writeLock(), work);
    }

    /** Like {@link #withExclusiveLock}, for work without a result. */
    public void runExclusively(Runnable work) {
        withExclusiveLock(asSupplier(work));
    }

    public boolean isExclusivelyLocked() {
        return lock.isWriteLocked();
    }

    public boolean isExclusivelyLockedByCaller() {
        return lock.isWriteLockedByCurrentThread();
    }

    /** Makes later writes through this object fail. The caller holds the exclusive lock. */
    /** Deletes the database. Readers take no lock, and would create its file again, so they are shut out first. */
    void destroy() {
        Store store = store();
        destroyed = true;
        try {
            store.drop(database);
        } catch (RuntimeException failure) {
            destroyed = false;
            throw failure;
        }
    }

    private TarnException closedError() {
        return new TarnException(
                ErrorCode.BUSY, "Database '" + name() + "' was just disconnected or dropped. Try again.");
    }

    void markClosed() {
        closed = true;
    }

    private <T> T withLock(Lock mode, Supplier<T> work) {
        if (!acquire(mode)) {
            throw new TarnException(ErrorCode.BUSY, "Database '" + name() + "' is busy. Try again shortly.");
        }
        try {
            if (closed) {
                throw closedError();
            }
            return work.get();
        } finally {
            mode.unlock();
        }
    }

    private static Supplier<Boolean> asSupplier(Runnable work) {
        return () -> {
            work.run();
            return true;
        };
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
