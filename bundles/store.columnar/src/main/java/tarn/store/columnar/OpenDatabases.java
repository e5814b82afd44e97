package tarn.store.columnar;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import tarn.api.error.TarnException;
import tarn.api.store.Database;
import tarn.api.wiring.Switchboard;
import tarn.kit.Worker;
import tarn.store.columnar.chunk.PartCache;
import tarn.store.columnar.file.DatabaseFile;
import tarn.store.columnar.table.OpenDatabase;
import tarn.store.columnar.table.Upkeep.Progress;

/** Opens each database on first use, and gives the open ones turns on the thread that compacts them. */
final class OpenDatabases {
    private static final String MEMORY = "tarn.store.columnar.memory.";
    private static final Duration WHILE_WAITING = Duration.ofMillis(50);
    private static final Duration WHILE_DONE = Duration.ofSeconds(10);

    private final Switchboard switchboard;
    private final PartCache cache;

    /** By the file's path, or for a database in memory by the key under which its connection is retained. */
    private final Map<String, OpenDatabase> open = new ConcurrentHashMap<>();

    private final Worker compactor = new Worker("compactor", this::keepUp);

    OpenDatabases(Switchboard switchboard, PartCache cache) {
        this.switchboard = switchboard;
        this.cache = cache;
        compactor.start();
    }

    OpenDatabase get(Database database) {
        OpenDatabase known = open.get(key(database));
        return known != null ? known : open(database);
    }

    /** A database in memory does not outlive this. */
    synchronized void close(Database database) {
        OpenDatabase known = open.remove(key(database));
        if (known != null) {
            known.close();
        }
        if (path(database) == null) {
            try {
                memory(database).close();
            } catch (SQLException failure) {
                throw TarnException.of("close database '" + database + "'", failure);
            } finally {
                switchboard.release(key(database));
            }
        }
    }

    synchronized void drop(Database database) {
        close(database);
        Path path = path(database);
        if (path != null) {
            DatabaseFile.destroy(path);
        }
    }

    synchronized void closeAll() {
        compactor.close();
        open.values().forEach(OpenDatabase::close);
        open.clear();
    }

    private synchronized OpenDatabase open(Database database) {
        OpenDatabase opened = open.get(key(database));
        if (opened == null) {
            Path path = path(database);
            DatabaseFile file = path == null
                    ? DatabaseFile.inMemory(database.name(), memory(database))
                    : DatabaseFile.onDisk(database.name(), path);
            try {
                opened = new OpenDatabase(file, cache, compactor::wake);
            } catch (RuntimeException failure) {
                file.close();
                throw failure;
            }
            open.put(key(database), opened);
            compactor.wake();
        }
        return opened;
    }

    private Connection memory(Database database) {
        return switchboard.retain(key(database), () -> DatabaseFile.newMemory(database.name()));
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

    private static String key(Database database) {
        String file = database.options().get("file");
        return file != null ? file : MEMORY + database.name();
    }

    private static @Nullable Path path(Database database) {
        return database.option("file").map(Path::of).orElse(null);
    }
}
