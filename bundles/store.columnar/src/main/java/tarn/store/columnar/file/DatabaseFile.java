package tarn.store.columnar.file;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteConnection;
import tarn.api.error.TarnException;
import tarn.kit.DurableFiles;

/**
 * One SQLite database: a writer that takes turns, and readers that wait for nobody. A database in memory has only the
 * writer's connection, which its readers borrow.
 */
public final class DatabaseFile {
    private static final int BUSY_MILLIS = 3_000;
    private static final int TURN_MILLIS = 5_000;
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
    private final Semaphore readerPermits = new Semaphore(READERS);
    private Durability durability = Durability.SYNCED;
    private volatile boolean closed;

    /** Whether a commit waits for the disk. */
    public enum Durability {
        SYNCED,
        /** Still atomic and in order, and on disk with the next synced commit. For work that can be done again. */
        DEFERRED
    }

    /** Statements that give a value. */
    @FunctionalInterface
    public interface Query<T> {
        T run(Session session) throws SQLException;
    }

    /** Statements that change something. */
    @FunctionalInterface
    public interface Update {
        void run(Session session) throws SQLException;
    }

    private DatabaseFile(String name, @Nullable Path path, Connection connection) {
        this.name = name;
        this.path = path;
        this.writer = new Session(connection);
        try {
            writer.execute("PRAGMA synchronous = FULL; PRAGMA journal_size_limit = " + LOG_BYTES_KEPT);
            FileFormat.prepare(writer, name);
        } catch (SQLException failure) {
            close();
            throw Failures.of(name, failure);
        } catch (TarnException refused) {
            close();
            throw refused;
        }
    }

    public static DatabaseFile onDisk(String name, Path path) {
        return new DatabaseFile(name, path, connect(name, path.toString(), true));
    }

    /** Takes a connection made by {@link #newMemory}, which may already hold rows. */
    public static DatabaseFile inMemory(String name, Connection connection) {
        return new DatabaseFile(name, null, connection);
    }

    public static Connection newMemory(String name) {
        return connect(name, ":memory:", true);
    }

    public static void destroy(Path path) {
        try {
            // The log goes first: left behind, it would be replayed into the next database of this name.
            for (String suffix : new String[] {"-wal", "-shm", ""}) {
                Files.deleteIfExists(path.resolveSibling(path.getFileName() + suffix));
            }
        } catch (IOException failure) {
            throw TarnException.of("delete " + path, failure);
        }
    }

    public String incarnation() {
        return read(FileFormat::incarnation);
    }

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

    /** Takes the writer's turn, so that a commit and the change in memory that follows it are one step. */
    public <T> T exclusively(Supplier<T> work) {
        try {
            if (!turn.tryLock(TURN_MILLIS, TimeUnit.MILLISECONDS)) {
                throw Failures.busy(name);
            }
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            throw Failures.busy(name);
        }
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
    public void close() {
        closed = true;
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

    private static Connection connect(String name, String location, boolean writing) {
        SQLiteConfig config = new SQLiteConfig();
        config.setBusyTimeout(BUSY_MILLIS);
        config.setTempStore(SQLiteConfig.TempStore.MEMORY);
        config.setGetGeneratedKeys(false);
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
