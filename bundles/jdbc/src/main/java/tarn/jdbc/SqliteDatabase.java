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
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.store.Database;
import tarn.api.wiring.Switchboard;
import tarn.kit.io.DurableFiles;

/**
 * One SQLite database: one writer at a time, and readers that do not wait for it. A database in memory has only the
 * writer's connection, which its readers borrow.
 */
public final class SqliteDatabase implements SqlDatabase {
    private static final int BUSY_TIMEOUT_MILLIS = 3_000;
    private static final int MAX_READERS = Runtime.getRuntime().availableProcessors() + 2;
    private static final int PAGES_FREED_PER_COMMIT = 1_024;
    private static final long ROOM_PER_FREED_PAGE = 32 << 10;
    private static final int WAL_SIZE_LIMIT = 16 << 20;

    /** Decoded columns are cached elsewhere, so a reader needs only the upper levels of the trees. */
    private static final int READER_CACHE_PAGES = 64;

    private final String name;
    private final @Nullable Path path;
    private final SqlSession writer;
    private final ReentrantLock writeLock = new ReentrantLock(true);
    private final Deque<SqlSession> idleReaders = new ConcurrentLinkedDeque<>();
    private final AtomicReference<@Nullable SqlSession> idleStreamReader = new AtomicReference<>();
    private final Semaphore readerPermits = new Semaphore(MAX_READERS);
    private CommitDurability durability = CommitDurability.SYNCED;
    private volatile boolean closed;

    /** Whether a commit waits for the disk. */
    public enum CommitDurability {
        SYNCED,
        /** Still atomic and in order, and on disk with the next synced commit. For work that can be redone. */
        DEFERRED
    }

    private SqliteDatabase(String name, @Nullable Path path, Connection connection, SqliteFileFormat format) {
        this.name = name;
        this.path = path;
        this.writer = new SqlSession(connection);
        try {
            writer.execute("PRAGMA synchronous = FULL; PRAGMA journal_size_limit = " + WAL_SIZE_LIMIT);
            format.prepare(writer, name);
        } catch (SQLException failure) {
            close();
            throw SqlExceptions.translate(name, failure);
        } catch (TarnException refused) {
            close();
            throw refused;
        }
    }

    /** Opens or creates a database. One in memory is retained, so that a store's replacement finds its rows. */
    public static SqliteDatabase open(Database database, SqliteFileFormat format, Switchboard switchboard) {
        Path path = path(database);
        Connection connection = path == null
                ? memoryConnection(database, switchboard)
                : connect(database.name(), path.toString(), true);
        return new SqliteDatabase(database.name(), path, connection, format);
    }

    /** Identifies a database: by its file, or if it is in memory by the key under which it is retained. */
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
            memoryConnection(database, switchboard).close();
        } catch (SQLException failure) {
            throw SqlExceptions.translate(database.name(), failure);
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
            // The WAL goes first: left behind, it would be replayed into the next database of this name.
            for (String suffix : new String[] {"-wal", "-shm", ""}) {
                Files.deleteIfExists(path.resolveSibling(path.getFileName() + suffix));
            }
        } catch (IOException failure) {
            throw TarnException.of("delete " + path, failure);
        }
    }

    @Override
    public long freeBytes() {
        if (path == null) {
            return Long.MAX_VALUE;
        }
        long free = path.toFile().getUsableSpace();
        // Some network file systems report no size at all.
        return (free == 0 && path.toFile().getTotalSpace() == 0) ? Long.MAX_VALUE : free;
    }

    @Override
    public long fileBytes() {
        return path == null
                ? 0
                : path.toFile().length()
                        + path.resolveSibling(path.getFileName() + "-wal")
                                .toFile()
                                .length();
    }

    public boolean inMemory() {
        return path == null;
    }

    @Override
    public <T> T read(SqlRead<T> query) {
        if (path == null) {
            return withWriteLock(() -> run(writer, query));
        }
        readerPermits.acquireUninterruptibly();
        try {
            checkOpen();
            SqlSession idle = idleReaders.poll();
            SqlSession reader = idle != null ? idle : new SqlSession(connect(name, path.toString(), false));
            try {
                return run(reader, query);
            } finally {
                idleReaders.push(reader);
            }
        } finally {
            readerPermits.release();
        }
    }

    /** Runs a long read on a connection of its own. In memory there is only one, so the others wait. */
    public <T> T stream(SqlRead<T> query) {
        if (path == null) {
            return read(query);
        }
        checkOpen();
        SqlSession idle = idleStreamReader.getAndSet(null);
        SqlSession reader = idle != null ? idle : new SqlSession(connect(name, path.toString(), false));
        try {
            return run(reader, query);
        } finally {
            closeReader(idleStreamReader.getAndSet(reader));
            if (closed) {
                closeReader(idleStreamReader.getAndSet(null));
            }
        }
    }

    @Override
    public <T> T withWriteLock(Supplier<T> work) {
        SqlExceptions.lockOrFail(writeLock, name);
        try {
            checkOpen();
            return work.get();
        } finally {
            writeLock.unlock();
        }
    }

    public void runWithWriteLock(Runnable work) {
        withWriteLock(() -> {
            work.run();
            return work;
        });
    }

    @Override
    public void commit(SqlWrite update) {
        commit(CommitDurability.SYNCED, update);
    }

    /** Runs statements in one transaction. */
    public void commit(CommitDurability required, SqlWrite update) {
        asWriter(session -> {
            truncateLogIfShort();
            if (durability != required) {
                session.execute("PRAGMA synchronous = " + (required == CommitDurability.SYNCED ? "FULL" : "NORMAL"));
                durability = required;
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

    /**
     * Returns some free pages to the file system, or truncates the WAL if there are none. Returns whether to call
     * again.
     */
    public boolean shrink() {
        if (withWriteLock(() -> run(writer, session -> session.queryLong("PRAGMA freelist_count"))) == 0) {
            truncateLog();
            return false;
        }
        truncateLogIfShort();
        // The pages that move go through the log, so on a full disk each step must be small enough to fit.
        long pages = Math.max(1, Math.min(PAGES_FREED_PER_COMMIT, freeBytes() / ROOM_PER_FREED_PAGE));
        commit(CommitDurability.DEFERRED, session -> session.execute("PRAGMA incremental_vacuum(" + pages + ")"));
        return true;
    }

    /**
     * A transaction that runs out of room leaves the log filling the disk. That can be truncated only if it holds no
     * earlier commit that the file must grow for.
     */
    private void truncateLogIfShort() {
        try {
            if (freeBytes() < PAGES_FREED_PER_COMMIT * ROOM_PER_FREED_PAGE) {
                truncateLog();
            }
        } catch (TarnException failure) {
            if (failure.code() != ErrorCode.DISK_FULL) {
                throw failure;
            }
        }
    }

    private void truncateLog() {
        asWriter(session -> {
            // Waiting for a long reader, such as a backup, would hold up the writers.
            session.execute("PRAGMA busy_timeout = 50");
            try {
                session.execute("PRAGMA wal_checkpoint(TRUNCATE)");
            } finally {
                session.execute("PRAGMA busy_timeout = " + BUSY_TIMEOUT_MILLIS);
            }
        });
    }

    /** Lets the writer sort in temporary files, so that indexing a large table takes little memory. */
    public void sortOnDisk() {
        if (path != null) {
            asWriter(session -> session.execute("PRAGMA temp_store = FILE"));
        }
    }

    /** Makes the next reads come from the file, and not from the page caches of idle readers. */
    public void dropPageCaches() {
        closeReader(idleStreamReader.getAndSet(null));
        for (int left = idleReaders.size(); left > 0; left--) {
            closeReader(idleReaders.pollLast());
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
        closeReader(idleStreamReader.getAndSet(null));
        readerPermits.acquireUninterruptibly(MAX_READERS);
        writeLock.lock();
        try {
            for (SqlSession reader = idleReaders.poll(); reader != null; reader = idleReaders.poll()) {
                reader.close();
            }
            if (path == null) {
                writer.clearStatementCache();
            } else {
                writer.close();
            }
        } catch (SQLException failure) {
            throw SqlExceptions.translate(name, failure);
        } finally {
            writeLock.unlock();
            readerPermits.release(MAX_READERS);
        }
    }

    private void asWriter(SqlWrite update) {
        runWithWriteLock(() -> run(writer, session -> {
            update.run(session);
            return session;
        }));
    }

    private <T> T run(SqlSession session, SqlRead<T> query) {
        try {
            return query.run(session);
        } catch (SQLException failure) {
            session.clearStatementCache();
            throw SqlExceptions.translate(name, failure);
        }
    }

    private void closeReader(@Nullable SqlSession reader) {
        try {
            if (reader != null) {
                reader.close();
            }
        } catch (SQLException failure) {
            throw SqlExceptions.translate(name, failure);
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
            throw SqlExceptions.databaseClosed(name);
        }
    }

    private static @Nullable Path path(Database database) {
        return database.option("file").map(Path::of).orElse(null);
    }

    private static Connection memoryConnection(Database database, Switchboard switchboard) {
        return switchboard.retain(key(database), () -> connect(database.name(), ":memory:", true));
    }

    private static Connection connect(String name, String location, boolean writing) {
        SqliteLibrary.requireRoomToLoad();
        SQLiteConfig config = new SQLiteConfig();
        config.setBusyTimeout(BUSY_TIMEOUT_MILLIS);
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
            throw SqlExceptions.translate(name, failure);
        }
    }
}
