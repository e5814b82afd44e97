package tarn.store.rows.postgres;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.pool.HikariPool.PoolInitializationException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import tarn.api.error.ErrorCode;
import tarn.jdbc.SqlDatabase;
import tarn.jdbc.SqlExceptions;
import tarn.jdbc.SqlSession;

/**
 * The connections to one database, in a HikariCP pool. A running pool makes callers wait out its timeout for a server
 * that is away, and retries with long pauses. So it is closed when the server goes, and the next call starts another.
 */
final class PostgresConnectionPool implements SqlDatabase {
    /** High enough that the server's own limit, and its error, come first. */
    private static final int MAX_CONNECTIONS = 1_024;

    private static final String CANNOT_CONNECT = "08001";

    private final PostgresConnector postgresConnector;
    private final ReentrantLock writeLock = new ReentrantLock(true);
    private final AtomicReference<@Nullable HikariDataSource> pool = new AtomicReference<>();

    /** Read-locked while a connection is in use, because closing a pool aborts those. */
    private final ReentrantReadWriteLock inUse = new ReentrantReadWriteLock();

    private volatile boolean closed;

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
        closePoolIfUnused();
    }

    /** Runs statements, and leaves their failure for the caller to explain. They may end the session with {@link #abort}. */
    <T> T use(SqlRead<T> sqlRead) throws SQLException {
        boolean serverLost = false;
        inUse.readLock().lock();
        try {
            return run(startedPool(), sqlRead);
        } catch (SQLException failure) {
            serverLost = PostgresConnector.isConnectionLost(failure);
            throw failure;
        } finally {
            inUse.readLock().unlock();
            if (serverLost || closed) {
                closePoolIfUnused();
            }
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

    /** A connection that fails is thrown away, with whatever it had begun. */
    private static <T> T run(HikariDataSource source, SqlRead<T> sqlRead) throws SQLException {
        Connection pooled = borrow(source);
        SqlSession session = new SqlSession(pooled);
        boolean reusable = false;
        try {
            T value = sqlRead.run(session);
            reusable = !isAborted(session);
            return value;
        } catch (SQLException failure) {
            if (PostgresConnector.isConnectionLost(failure)) {
                source.getHikariPoolMXBean().softEvictConnections();
            }
            throw failure;
        } finally {
            if (reusable) {
                pooled.close();
            } else {
                abort(session);
                source.evictConnection(pooled);
            }
        }
    }

    private static Connection borrow(HikariDataSource source) throws SQLException {
        try {
            return source.getConnection();
        } catch (SQLTransientConnectionException timedOut) {
            throw connectFailure(timedOut);
        }
    }

    private HikariDataSource startedPool() throws SQLException {
        if (closed) {
            throw SqlExceptions.databaseClosed(postgresConnector.database().name());
        }
        HikariDataSource running = pool.get();
        if (running != null) {
            return running;
        }
        // Without a lock, so that callers do not wait in turn for a server that is silent.
        HikariDataSource started = startPool();
        HikariDataSource earlier = pool.compareAndExchange(null, started);
        if (earlier == null) {
            return started;
        }
        started.close();
        return earlier;
    }

    private HikariDataSource startPool() throws SQLException {
        DataSource server = postgresConnector.dataSource();
        // HikariCP would sleep for a second before it reports a refusal.
        server.getConnection().close();
        HikariConfig config = new HikariConfig();
        config.setPoolName("tarn-pool-" + postgresConnector.database().name());
        config.setDataSource(server);
        config.setConnectionInitSql(postgresConnector.sessionSetup());
        config.setConnectionTimeout(TimeUnit.SECONDS.toMillis(PostgresConnector.CONNECT_TIMEOUT_SECONDS));
        config.setMaximumPoolSize(MAX_CONNECTIONS);
        // One connection always stays, because the node's claim on the database ends with its last.
        config.setMinimumIdle(1);
        config.setMaxLifetime(0);
        config.setIdleTimeout(TimeUnit.MINUTES.toMillis(1));
        try {
            return new HikariDataSource(config);
        } catch (PoolInitializationException refused) {
            throw connectFailure(refused);
        }
    }

    /** The driver's own error, which has the state that says what is wrong. */
    private static SQLException connectFailure(Exception fromPool) {
        return fromPool.getCause() instanceof SQLException cause
                ? cause
                : new SQLException("The server does not answer", CANNOT_CONNECT, fromPool);
    }

    private void closePoolIfUnused() {
        if (!inUse.writeLock().tryLock()) {
            return;
        }
        try {
            HikariDataSource running = pool.getAndSet(null);
            if (running != null) {
                running.close();
            }
        } finally {
            inUse.writeLock().unlock();
        }
    }
}
