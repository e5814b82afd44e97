package tarn.store.columnar;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.store.Damage;
import tarn.api.store.Database;
import tarn.api.wiring.Switchboard;
import tarn.jdbc.DatabaseFile;
import tarn.jdbc.IntegrityCheck;
import tarn.kit.Worker;
import tarn.store.columnar.chunk.PartCache;
import tarn.store.columnar.file.ChunkFile;
import tarn.store.columnar.file.ChunkFormat;
import tarn.store.columnar.file.FileSwap;
import tarn.store.columnar.table.OpenDatabase;
import tarn.store.columnar.table.Upkeep.Progress;

/** Opens each database on first use, and gives the open ones turns on the thread that compacts them. */
final class OpenDatabases {
    private static final Duration WHILE_WAITING = Duration.ofMillis(50);
    private static final Duration WHILE_DONE = Duration.ofSeconds(10);

    private final Switchboard switchboard;
    private final PartCache cache;

    /** By {@link DatabaseFile#key}. */
    private final Map<String, OpenDatabase> open = new ConcurrentHashMap<>();

    /** Those whose files are too damaged to open, by the same key. */
    private final Map<String, Damage> unreadable = new ConcurrentHashMap<>();

    private final Worker compactor = new Worker("compactor", this::keepUp);

    OpenDatabases(Switchboard switchboard, PartCache cache) {
        this.switchboard = switchboard;
        this.cache = cache;
        compactor.start();
    }

    OpenDatabase get(Database database) {
        OpenDatabase known = open.get(DatabaseFile.key(database));
        return known != null ? known : open(database);
    }

    /** Opens nothing. */
    List<Damage> damage(Database database) {
        OpenDatabase known = open.get(DatabaseFile.key(database));
        return known != null
                ? known.damage()
                : Stream.ofNullable(unreadable.get(DatabaseFile.key(database))).toList();
    }

    /** A database in memory does not outlive this. */
    synchronized void close(Database database) {
        unreadable.remove(DatabaseFile.key(database));
        OpenDatabase known = open.remove(DatabaseFile.key(database));
        if (known != null) {
            known.close();
        }
        DatabaseFile.release(database, switchboard);
    }

    /** Closes a database, and keeps it so while its file is worked on. */
    synchronized void whileClosed(Database database, Runnable work) {
        close(database);
        work.run();
    }

    List<OpenDatabase> onDisk() {
        return open.values().stream()
                .filter(database -> !database.file().sqlite().inMemory())
                .toList();
    }

    synchronized void drop(Database database) {
        close(database);
        finishSwap(database);
        DatabaseFile.destroy(database);
    }

    synchronized void closeAll() {
        compactor.close();
        open.values().forEach(OpenDatabase::close);
        open.clear();
    }

    private synchronized OpenDatabase open(Database database) {
        OpenDatabase opened = open.get(DatabaseFile.key(database));
        if (opened == null) {
            try {
                opened = load(database);
                unreadable.remove(DatabaseFile.key(database));
            } catch (TarnException failure) {
                if (!IntegrityCheck.showsDamage(failure)) {
                    throw failure;
                }
                String message =
                        "The file of database '%s' is damaged and cannot be opened. A replica refills it. Without one, restore a backup, or set the file aside and start an empty one with: discard damaged rows where dbms = %1$s"
                                .formatted(database.name());
                unreadable.put(DatabaseFile.key(database), new Damage("", message));
                throw new TarnException(ErrorCode.DAMAGED, message, failure);
            }
            open.put(DatabaseFile.key(database), opened);
            compactor.wake();
        }
        return opened;
    }

    private static void finishSwap(Database database) {
        database.option("file").ifPresent(file -> new FileSwap(Path.of(file)).finish());
    }

    private OpenDatabase load(Database database) {
        finishSwap(database);
        DatabaseFile file = DatabaseFile.open(database, ChunkFormat.CURRENT, switchboard);
        try {
            return new OpenDatabase(new ChunkFile(database.name(), file), cache, compactor::wake);
        } catch (RuntimeException failure) {
            file.close();
            throw failure;
        }
    }

    /** One database's failure does not cost the others their turn. */
    private Duration keepUp() {
        Progress most = Progress.DONE;
        TarnException failure = null;
        for (OpenDatabase database : open.values()) {
            try {
                Progress progress = database.upkeep().step(false);
                most = progress.compareTo(most) > 0 ? progress : most;
            } catch (TarnException thrown) {
                failure = open.containsValue(database) ? thrown : failure;
            }
        }
        if (failure != null && most != Progress.WORKED) {
            throw failure;
        }
        return switch (most) {
            case DONE -> WHILE_DONE;
            case WAITING -> WHILE_WAITING;
            case WORKED -> Duration.ZERO;
        };
    }
}
