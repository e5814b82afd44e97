package tarn.store.columnar.table;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.store.DamageReport;
import tarn.api.store.Database;
import tarn.api.wiring.Switchboard;
import tarn.jdbc.SqliteDatabase;
import tarn.jdbc.SqliteIntegrityCheck;
import tarn.kit.Worker;
import tarn.kit.concurrent.ParallelRunner;
import tarn.store.columnar.chunk.PartCache;
import tarn.store.columnar.file.ChunkFile;
import tarn.store.columnar.file.ChunkFileFormat;
import tarn.store.columnar.file.DatabaseFileSwap;
import tarn.store.columnar.table.DatabaseMaintenance.MaintenanceProgress;

/** Opens each database on first use, and runs the maintenance of the open ones on one background thread. */
public final class OpenDatabaseRegistry {
    private static final Duration WAITING_INTERVAL = Duration.ofMillis(50);
    private static final Duration IDLE_INTERVAL = Duration.ofSeconds(10);

    private final Switchboard switchboard;
    private final PartCache cache;
    private final ParallelRunner runner;

    /** Keyed by {@link SqliteDatabase#key}. */
    private final Map<String, ColumnarDatabase> open = new ConcurrentHashMap<>();

    /** The databases whose files are too damaged to open, under the same keys. */
    private final Map<String, DamageReport> unreadable = new ConcurrentHashMap<>();

    private final Worker compactor = new Worker("compactor", this::runMaintenance);

    public OpenDatabaseRegistry(Switchboard switchboard, PartCache cache, ParallelRunner runner) {
        this.switchboard = switchboard;
        this.cache = cache;
        this.runner = runner;
        compactor.start();
    }

    public ColumnarDatabase get(Database database) {
        ColumnarDatabase existing = open.get(SqliteDatabase.key(database));
        return existing != null ? existing : open(database);
    }

    /** The known damage of a database. This does not open it. */
    public List<DamageReport> damage(Database database) {
        ColumnarDatabase existing = open.get(SqliteDatabase.key(database));
        return existing != null
                ? existing.damage()
                : Stream.ofNullable(unreadable.get(SqliteDatabase.key(database)))
                        .toList();
    }

    /** Closing an in-memory database discards its rows. */
    public synchronized void close(Database database) {
        unreadable.remove(SqliteDatabase.key(database));
        ColumnarDatabase existing = open.remove(SqliteDatabase.key(database));
        if (existing != null) {
            existing.close();
        }
        SqliteDatabase.release(database, switchboard);
    }

    /** Closes a database, and keeps it from being reopened while the work runs. */
    public synchronized void whileClosed(Database database, Runnable work) {
        close(database);
        work.run();
    }

    public List<ColumnarDatabase> onDisk() {
        return open.values().stream()
                .filter(database -> !database.file().databaseFile().inMemory())
                .toList();
    }

    public synchronized void drop(Database database) {
        close(database);
        finishSwap(database);
        SqliteDatabase.destroy(database);
    }

    public synchronized void closeAll() {
        compactor.close();
        open.values().forEach(ColumnarDatabase::close);
        open.clear();
    }

    private synchronized ColumnarDatabase open(Database database) {
        ColumnarDatabase opened = open.get(SqliteDatabase.key(database));
        if (opened == null) {
            try {
                opened = load(database);
                unreadable.remove(SqliteDatabase.key(database));
            } catch (TarnException failure) {
                if (!SqliteIntegrityCheck.indicatesDamage(failure)) {
                    throw failure;
                }
                String message =
                        "The file of database '%s' is damaged and cannot be opened. The node restores its rows from a replica. If it has none, restore a backup, or set the file aside and start an empty one with: discard damaged rows where dbms = %1$s"
                                .formatted(database.name());
                unreadable.put(SqliteDatabase.key(database), new DamageReport("", message));
                throw new TarnException(ErrorCode.DAMAGED, message, failure);
            }
            open.put(SqliteDatabase.key(database), opened);
            compactor.wake();
        }
        return opened;
    }

    private static void finishSwap(Database database) {
        database.option("file").ifPresent(file -> new DatabaseFileSwap(Path.of(file)).finish());
    }

    private ColumnarDatabase load(Database database) {
        finishSwap(database);
        SqliteDatabase file = SqliteDatabase.open(database, ChunkFileFormat.CURRENT, switchboard);
        try {
            return new ColumnarDatabase(new ChunkFile(database.name(), file), cache, runner, compactor::wake);
        } catch (RuntimeException failure) {
            file.close();
            throw failure;
        }
    }

    /** A failure in one database does not stop the maintenance of the others. */
    private Duration runMaintenance() {
        MaintenanceProgress overall = MaintenanceProgress.DONE;
        TarnException failure = null;
        for (ColumnarDatabase database : open.values()) {
            try {
                MaintenanceProgress progress = database.maintenance().step(false);
                overall = progress.compareTo(overall) > 0 ? progress : overall;
            } catch (TarnException thrown) {
                failure = open.containsValue(database) ? thrown : failure;
            }
        }
        if (failure != null && overall != MaintenanceProgress.WORKED) {
            throw failure;
        }
        return switch (overall) {
            case DONE -> IDLE_INTERVAL;
            case WAITING -> WAITING_INTERVAL;
            case WORKED -> Duration.ZERO;
        };
    }
}
