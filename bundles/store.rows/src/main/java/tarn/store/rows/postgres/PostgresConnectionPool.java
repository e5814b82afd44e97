package tarn.store.rows.postgres;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.pool.HikariPool.PoolInitializationException;
import java.security.AccessController;
import java.security.PrivilegedAction;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import tarn.api.error.ErrorCode;
import tarn.jdbc.SqlDatabase;
import tarn.jdbc.SqlExceptions;
import tarn.jdbc.SqlSession;

/**
 * The connections to one database, in a HikariCP pool. A running pool makes callers wait out its timeout for a server
 * that is away, and retries with long pauses. So it is retired when the server goes, and the next call starts another.
 */
final class PostgresConnectionPool implements SqlDatabase {
    /** High enough that the server's own limit, and its error, come first. */
    private static final int MAX_CONNECTIONS = 1_024;

    private static final long VALIDATION_TIMEOUT_MILLIS = 2_000;

    private final PostgresConnector postgresConnector;
    private final ReentrantLock writeLock = new ReentrantLock(true);
    private final AtomicReference<@Nullable CountedPool> pool = new AtomicReference<>();
    private volatile boolean closed;

    /**
     * A pool that closes when its last user has left, because closing aborts the connections in use.
     *
     * @param users its callers, and one more until it is retired
     */
    private record CountedPool(HikariDataSource source, AtomicInteger users) {
        boolean tryAcquire() {
            return users.getAndUpdate(count -> count == 0 ? 0 : count + 1) > 0;
        }

        void release() {
            if (users.decrementAndGet() == 0) {
                source.close();
            }
        }
    }

    PostgresConnectionPool(PostgresConnector postgresConnector) {
        this.postgresConnector = postgresConnector;
    }

    @Override
    public <T> T read(SqlRead<T> sqlRead) {
        try {
            return use(sqlRead);
        } catch (SQLException failure) {
            throw postgresConnector.translate(failure);
        }
    }

    @Override
    public void commit(SqlWrite sqlWrite) {
        withWriteLock(() -> read(session -> {
            // The driver sends BEGIN with the first statement, which saves a round trip.
            session.connection().setAutoCommit(false);
            sqlWrite.run(session);
            try {
                session.connection().setAutoCommit(true);
            } catch (SQLException failure) {
                if (!PostgresConnector.isConnectionLost(failure)) {
                    throw failure;
                }
                throw postgresConnector.failure(
                        ErrorCode.UNREACHABLE,
                        failure,
                        "It went away during the commit, so the change may or may not be stored. A file-mode body that is"
                                + " recognised as a duplicate can safely be sent again; other rows may then count twice.");
            }
            return sqlWrite;
        }));
    }

    @Override
    public <T> T withWriteLock(Supplier<T> work) {
        SqlExceptions.lockOrFail(writeLock, postgresConnector.database().name());
        try {
            return work.get();
        } finally {
            writeLock.unlock();
        }
    }

    @Override
    public void close() {
        closed = true;
        retire(pool.get());
    }

    /**
     * Runs statements, and leaves their failure for the caller to explain. They may end the session with
     * {@link #abort}.
     */
    <T> T use(SqlRead<T> sqlRead) throws SQLException {
        try {
            return useOnce(sqlRead);
        } catch (SQLTransientConnectionException noConnection) {
            // Nothing was run. A new pool either connects, or gives the server's own reason.
            return useOnce(sqlRead);
        }
    }

    /** Closes a session's socket from any thread, whatever it is waiting for. The server rolls back. */
    static void abort(SqlSession session) {
        try {
            session.connection().abort(Runnable::run);
        } catch (SQLException alreadyGone) {
            // There is nothing left to close.
        }
    }

    /** Asks the driver, since the pool's own connection does not notice an abort. */
    static boolean isAborted(SqlSession session) throws SQLException {
        return session.connection().isClosed()
                || session.connection().unwrap(Connection.class).isClosed();
    }

    private <T> T useOnce(SqlRead<T> sqlRead) throws SQLException {
        CountedPool current = acquirePool();
        try {
            return run(current.source(), sqlRead);
        } catch (SQLException failure) {
            if (failure instanceof SQLTransientConnectionException || PostgresConnector.isConnectionLost(failure)) {
                retire(current);
            }
            throw failure;
        } finally {
            if (closed) {
                retire(current);
            }
            current.release();
        }
    }

    /** A connection that fails is thrown away, with whatever it had begun. */
    private static <T> T run(HikariDataSource source, SqlRead<T> sqlRead) throws SQLException {
        Connection pooled = source.getConnection();
        SqlSession session = new SqlSession(pooled);
        boolean reusable = false;
        try {
            T value = sqlRead.run(session);
            reusable = !isAborted(session);
            return value;
        } finally {
            if (reusable) {
                pooled.close();
            } else {
                abort(session);
                source.evictConnection(pooled);
            }
        }
    }

    private CountedPool acquirePool() throws SQLException {
        while (!closed) {
            CountedPool running = pool.get();
            if (running == null) {
                // No lock is held, so that callers time out together, not one after another, if the server is silent.
                CountedPool started = new CountedPool(startPool(), new AtomicInteger(2));
                if (!pool.compareAndSet(null, started)) {
                    started.release();
                }
                return started;
            }
            if (running.tryAcquire()) {
                return running;
            }
        }
        throw SqlExceptions.databaseClosed(postgresConnector.database().name());
    }

    private void retire(@Nullable CountedPool old) {
        if (old != null && pool.compareAndSet(old, null)) {
            old.release();
        }
    }

    private HikariDataSource startPool() throws SQLException {
        DataSource server = postgresConnector.dataSource();
        // HikariCP would sleep for a second before it reports a refusal.
        server.getConnection().close();
        HikariConfig config = new HikariConfig();
        config.setPoolName("tarn-pool-" + postgresConnector.database().name());
        config.setThreadFactory(PostgresConnectionPool::newThread);
        config.setDataSource(server);
        config.setConnectionInitSql(postgresConnector.sessionSetup());
        config.setConnectionTimeout(TimeUnit.SECONDS.toMillis(PostgresConnector.CONNECT_TIMEOUT_SECONDS));
        config.setValidationTimeout(VALIDATION_TIMEOUT_MILLIS);
        config.setExceptionOverride(new NeverEvictOverride());
        config.setMaximumPoolSize(MAX_CONNECTIONS);
        // One connection always stays, because the node's claim on the database ends with its last.
        config.setMinimumIdle(1);
        config.setMaxLifetime(0);
        config.setIdleTimeout(TimeUnit.MINUTES.toMillis(1));
        try {
            return new HikariDataSource(config);
        } catch (PoolInitializationException refused) {
            throw refused.getCause() instanceof SQLException cause ? cause : new SQLException(refused);
        }
    }

    /** A plain thread would inherit its creator's context, and keep the bundles on that stack in memory. */
    @SuppressWarnings("removal")
    private static Thread newThread(Runnable task) {
        Thread thread = AccessController.doPrivileged((PrivilegedAction<Thread>) () -> new Thread(task, "tarn-pool"));
        thread.setContextClassLoader(null);
        thread.setDaemon(true);
        return thread;
    }
}
