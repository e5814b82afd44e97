package tarn.jdbc;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteConnection;
import org.sqlite.SQLiteOpenMode;
import tarn.api.error.TarnException;
import tarn.api.store.Database;
import tarn.api.wiring.Switchboard;
import tarn.kit.DurableFiles;

/**
 * One SQLite database: a writer that takes turns, and readers that wait for nobody. A database in memory has only the
 * writer's connection, which its readers borrow.
 */
public final class DatabaseFile implements SqlDatabase {
    private static final int BUSY_MILLIS = 3_000;
    private static final int READERS = Runtime.getRuntime().availableProcessors() + 2;
    private static final int PAGES_FREED_PER_TURN = 1_024;
    private static final int LOG_BYTES_KEPT = 16 << 20;

    /** Decoded columns are cached elsewhere, so a reader needs only the upper levels of the trees. */
    private static final int READER_CACHE_PAGES = 64;

    private final String name;
    private final @Nullable Path path;
    private final Session writer;
    private final ReentrantLock turn = new ReentrantLock(true);
    private final Deque<Session> idleReaders = new ConcurrentLinkedDeque<>();
    private final AtomicReference<@Nullable Session> spareReader = new AtomicReference<>();
    private final Semaphore readerPermits = new Semaphore(READERS);
    private Durability durability = Durability.SYNCED;
    private volatile boolean closed;

    /** Whether a commit waits for the disk. */
    public enum Durability {
        SYNCED,
        /** Still atomic and in order, and on disk with the next synced commit. For work that can be done again. */
        DEFERRED
    }

    private DatabaseFile(String name, @Nullable Path path, Connection connection, FileFormat format) {
        this.name = name;
        this.path = path;
        this.writer = new Session(connection);
        try {
            writer.execute("PRAGMA synchronous = FULL; PRAGMA journal_size_limit = " + LOG_BYTES_KEPT);
            format.prepare(writer, name);
        } catch (SQLException failure) {
            close();
            throw Failures.of(name, failure);
        } catch (TarnException refused) {
            close();
            throw refused;
        }
    }

    /** Opens or creates a database. One in memory is retained, so that a store's replacement finds its rows. */
    public static DatabaseFile open(Database database, FileFormat format, Switchboard switchboard) {
        Path path = path(database);
        Connection connection =
                path == null ? memory(database, switchboard) : connect(database.name(), path.toString(), true);
        return new DatabaseFile(database.name(), path, connection, format);
    }

    /** What tells one SQLite database from another: its file, or in memory the key under which it is retained. */
    public static String key(Database database) {
        String file = database.options().get("file");
        return file != null ? file : "tarn.jdbc.memory." + database.name();
    }

    /** Frees a closed database if it is in memory. */
    public static void release(Database database, Switchboard switchboard) {
        if (path(database) != null) {
            return;
        }
        try {
            memory(database, switchboard).close();
        } catch (SQLException failure) {
            throw Failures.of(database.name(), failure);
        } finally {
            switchboard.release(key(database));
        }
    }

    /** Deletes the files of a closed database. */
    public static void destroy(Database database) {
        Path path = path(database);
        if (path == null) {
            return;
        }
        try {
            // The log goes first: left behind, it would be replayed into the next database of this name.
            for (String suffix : new String[] {"-wal", "-shm", ""}) {
                Files.deleteIfExists(path.resolveSibling(path.getFileName() + suffix));
            }
        } catch (IOException failure) {
            throw TarnException.of("delete " + path, failure);
        }
    }

    public boolean inMemory() {
        return path == null;
    }

    @Override
    public <T> T read(Query<T> query) {
        if (path == null) {
            return exclusively(() -> run(writer, query));
        }
        readerPermits.acquireUninterruptibly();
        try {
            checkOpen();
            Session idle = idleReaders.poll();
            Session reader = idle != null ? idle : new Session(connect(name, path.toString(), false));
            try {
                return run(reader, query);
            } finally {
                idleReaders.push(reader);
            }
        } finally {
            readerPermits.release();
        }
    }

    /** Reads at a client's pace, on a connection that other readers do not wait for unless the database is in memory. */
    public <T> T stream(Query<T> query) {
        if (path == null) {
            return read(query);
        }
        checkOpen();
        Session spare = spareReader.getAndSet(null);
        Session reader = spare != null ? spare : new Session(connect(name, path.toString(), false));
        try {
            return run(reader, query);
        } finally {
            discard(spareReader.getAndSet(reader));
            if (closed) {
                discard(spareReader.getAndSet(null));
            }
        }
    }

    @Override
    public <T> T exclusively(Supplier<T> work) {
        Failures.takeTurn(turn, name);
        try {
            checkOpen();
            return work.get();
        } finally {
            turn.unlock();
        }
    }

    public void inTurn(Runnable work) {
        exclusively(() -> {
            work.run();
            return work;
        });
    }

    @Override
    public void commit(Update update) {
        commit(Durability.SYNCED, update);
    }

    /** Runs statements in one transaction. */
    public void commit(Durability wanted, Update update) {
        asWriter(session -> {
            if (durability != wanted) {
                session.execute("PRAGMA synchronous = " + (wanted == Durability.SYNCED ? "FULL" : "NORMAL"));
                durability = wanted;
            }
            boolean committed = false;
            try {
                session.update("BEGIN IMMEDIATE");
                update.run(session);
                session.update("COMMIT");
                committed = true;
            } finally {
                if (!committed) {
                    rollBack();
                }
            }
        });
    }

    /** Gives some free pages back to the file system, or with none left empties the log. Returns whether more remain. */
    public boolean shrink() {
        if (exclusively(() -> run(writer, session -> session.number("PRAGMA freelist_count"))) > 0) {
            commit(
                    Durability.DEFERRED,
                    session -> session.execute("PRAGMA incremental_vacuum(" + PAGES_FREED_PER_TURN + ")"));
            return true;
        }
        asWriter(session -> {
            // Waiting for a long reader, such as a backup, would hold up the writers.
            session.execute("PRAGMA busy_timeout = 50");
            try {
                session.execute("PRAGMA wal_checkpoint(TRUNCATE)");
            } finally {
                session.execute("PRAGMA busy_timeout = " + BUSY_MILLIS);
            }
        });
        return false;
    }

    /** Makes the next reads come from the file, and not from the pages that idle readers remember. */
    public void forgetPages() {
        discard(spareReader.getAndSet(null));
        for (int left = idleReaders.size(); left > 0; left--) {
            discard(idleReaders.pollLast());
        }
    }

    public void backup(Path target) {
        read(session -> {
            session.update("VACUUM INTO ?", target.toAbsolutePath().toString());
            return target;
        });
        try {
            DurableFiles.sync(target);
        } catch (IOException failure) {
            throw TarnException.of("write " + target, failure);
        }
    }

    /** Waits for the statements that are running. The connection of a database in memory stays with its owner. */
    @Override
    public void close() {
        closed = true;
        discard(spareReader.getAndSet(null));
        readerPermits.acquireUninterruptibly(READERS);
        turn.lock();
        try {
            for (Session reader = idleReaders.poll(); reader != null; reader = idleReaders.poll()) {
                reader.close();
            }
            if (path == null) {
                writer.forgetStatements();
            } else {
                writer.close();
            }
        } catch (SQLException failure) {
            throw Failures.of(name, failure);
        } finally {
            turn.unlock();
            readerPermits.release(READERS);
        }
    }

    private void asWriter(Update update) {
        inTurn(() -> run(writer, session -> {
            update.run(session);
            return session;
        }));
    }

    private <T> T run(Session session, Query<T> query) {
        try {
            return query.run(session);
        } catch (SQLException failure) {
            session.forgetStatements();
            throw Failures.of(name, failure);
        }
    }

    private void discard(@Nullable Session reader) {
        try {
            if (reader != null) {
                reader.close();
            }
        } catch (SQLException failure) {
            throw Failures.of(name, failure);
        }
    }

    private void rollBack() {
        try {
            writer.execute("ROLLBACK");
        } catch (SQLException alreadyOver) {
            // After a full disk or a failed write, SQLite has rolled back by itself.
        }
    }

    private void checkOpen() {
        if (closed) {
            throw Failures.closed(name);
        }
    }

    private static @Nullable Path path(Database database) {
        return database.option("file").map(Path::of).orElse(null);
    }

    private static Connection memory(Database database, Switchboard switchboard) {
        return switchboard.retain(key(database), () -> connect(database.name(), ":memory:", true));
    }

    private static Connection connect(String name, String location, boolean writing) {
        SQLiteConfig config = new SQLiteConfig();
        config.setBusyTimeout(BUSY_MILLIS);
        config.setTempStore(SQLiteConfig.TempStore.MEMORY);
        config.setGetGeneratedKeys(false);
        // The driver already lets one thread at a time into a connection.
        config.setOpenMode(SQLiteOpenMode.NOMUTEX);
        if (!writing) {
            config.setCacheSize(READER_CACHE_PAGES);
        }
        try {
            SQLiteConnection connection = (SQLiteConnection) config.createConnection("jdbc:sqlite:" + location);
            // Transactions are begun and ended by statement. This stops the driver from probing for one after each.
            connection.getConnectionConfig().setAutoCommit(false);
            return connection;
        } catch (SQLException failure) {
            throw Failures.of(name, failure);
        }
    }
}
