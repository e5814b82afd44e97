package tarn.jdbc;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.pool.HikariPool;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import tarn.jdbc.SqlDatabase.SqlRead;

/**
 * A HikariCP pool of sessions, which starts on first use. A session wraps the driver's own connection and not Hikari's
 * proxy, so its cached statements outlive each loan. Its user must therefore undo any change to the connection's settings.
 */
public final class SqlSessionPool implements AutoCloseable {
    private static final long VALIDATION_TIMEOUT_MILLIS = 2_000;

    /** Hikari reports a failure to connect only when a wait times out, so a borrower waits in steps this short. */
    private static final long WAIT_STEP_MILLIS = 10;

    /** Ends the wait if connections open, but keep failing Hikari's own checks. */
    private static final long MAX_WAIT_NANOS = TimeUnit.SECONDS.toNanos(30);

    static {
        // A connection idle for longer is tested first, so that a server's restart between two calls fails neither.
        System.getProperties().putIfAbsent("com.zaxxer.hikari.aliveBypassWindowMs", "100");
    }

    private final String database;
    private final PoolSettings settings;
    private final SessionDataSource source;
    private @Nullable HikariPool pool;
    private int borrowers;
    private boolean closed;

    /** Opens a connection, and sets it up for use. */
    @FunctionalInterface
    public interface SessionFactory {
        SqlSession open() throws SQLException;
    }

    /**
     * How many connections a pool keeps.
     *
     * @param autoCommit the mode in which the factory leaves them
     */
    public record PoolSettings(int maxSize, int maxIdle, boolean autoCommit) {}

    public SqlSessionPool(String database, PoolSettings settings, SessionFactory factory) {
        this.database = database;
        this.settings = settings;
        this.source = new SessionDataSource(factory);
    }

    /** Lends a session. The work may close or abort its connection, which is then dropped. */
    public <T> T use(SqlRead<T> work) throws SQLException {
        HikariPool started = enter();
        try {
            Connection proxy = borrow(started);
            Connection connection = proxy.unwrap(Connection.class);
            try {
                return work.run(source.sessionOf(connection));
            } finally {
                if (connection.isClosed() || started.getIdleConnections() >= settings.maxIdle()) {
                    started.evictConnection(proxy);
                } else {
                    proxy.close();
                }
            }
        } finally {
            leave();
        }
    }

    /** Drops every connection: the idle ones now, and the others when they come back. */
    public synchronized void evictAll() {
        if (pool != null) {
            pool.softEvictConnections();
        }
    }

    /** Refuses new work. The connections close before this returns if none is in use, and else when the last comes back. */
    @Override
    public synchronized void close() {
        closed = true;
        shutDownIfUnused();
    }

    private synchronized HikariPool enter() {
        if (closed) {
            throw SqlExceptions.databaseClosed(database);
        }
        if (pool == null) {
            pool = new HikariPool(config());
        }
        borrowers++;
        return pool;
    }

    private synchronized void leave() {
        borrowers--;
        shutDownIfUnused();
    }

    private void shutDownIfUnused() {
        if (!closed || borrowers > 0 || pool == null) {
            return;
        }
        boolean interrupted = Thread.interrupted();
        try {
            pool.shutdown();
        } catch (InterruptedException duringShutdown) {
            interrupted = true;
        } finally {
            pool = null;
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    /** Waits for a connection even if interrupted, but fails as soon as an attempt to open one has failed. */
    private Connection borrow(HikariPool started) throws SQLException {
        long start = System.nanoTime();
        boolean interrupted = false;
        try {
            while (true) {
                long stepStart = System.nanoTime();
                try {
                    return started.getConnection(WAIT_STEP_MILLIS);
                } catch (SQLTransientConnectionException timedOut) {
                    source.throwFailureSince(start);
                    long now = System.nanoTime();
                    if (now - start > MAX_WAIT_NANOS) {
                        throw timedOut;
                    }
                    if (TimeUnit.NANOSECONDS.toMillis(now - stepStart) >= VALIDATION_TIMEOUT_MILLIS) {
                        // One connection's test has timed out, and each of the others would take as long.
                        started.softEvictConnections();
                    }
                } catch (SQLException failure) {
                    if (!Thread.interrupted()) {
                        throw failure;
                    }
                    interrupted = true;
                }
            }
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private HikariConfig config() {
        HikariConfig config = new HikariConfig();
        config.setPoolName("tarn-pool-" + database);
        config.setDataSource(source);
        config.setAutoCommit(settings.autoCommit());
        config.setMaximumPoolSize(settings.maxSize());
        config.setMinimumIdle(0);
        config.setInitializationFailTimeout(-1);
        config.setValidationTimeout(VALIDATION_TIMEOUT_MILLIS);
        // Connections never expire, because a node's claim on a PostgreSQL database ends with its last one.
        config.setIdleTimeout(0);
        config.setMaxLifetime(0);
        config.setKeepaliveTime(0);
        config.setScheduledExecutor(noHousekeeping());
        config.validate();
        return config;
    }

    /** Hikari's housekeeper would have no work, and its thread would keep the first caller's bundle in memory. */
    private static ScheduledExecutorService noHousekeeping() {
        ScheduledExecutorService discarding =
                new ScheduledThreadPoolExecutor(0, new ThreadPoolExecutor.DiscardPolicy());
        discarding.shutdown();
        return discarding;
    }
}
