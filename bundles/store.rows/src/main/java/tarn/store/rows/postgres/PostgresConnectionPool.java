package tarn.store.rows.postgres;

import java.sql.SQLException;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import tarn.api.error.ErrorCode;
import tarn.jdbc.SqlDatabase;
import tarn.jdbc.SqlExceptions;
import tarn.jdbc.SqlSession;
import tarn.jdbc.SqlSessionPool;
import tarn.jdbc.SqlSessionPool.PoolSettings;

/**
 * The connections to one database. One that fails is thrown away, with whatever it had begun, and the next call makes a new
 * one: that is all there is to recovering from a restart.
 */
final class PostgresConnectionPool implements SqlDatabase {
    private static final int MAX_IDLE = 8;

    /** High enough that the server's own limit, and its error, come first. */
    private static final int MAX_CONNECTIONS = 1_024;

    private final PostgresConnector postgresConnector;
    private final ReentrantLock writeLock = new ReentrantLock(true);
    private final SqlSessionPool sessions;

    PostgresConnectionPool(PostgresConnector postgresConnector) {
        this.postgresConnector = postgresConnector;
        this.sessions = new SqlSessionPool(
                postgresConnector.database().name(),
                new PoolSettings(MAX_CONNECTIONS, MAX_IDLE, true),
                postgresConnector::connect);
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
        sessions.close();
    }

    /** Runs statements, and leaves their failure for the caller to explain. They may end the session with {@link #abort}. */
    <T> T use(SqlRead<T> query) throws SQLException {
        return sessions.use(session -> {
            boolean reusable = false;
            try {
                T value = query.run(session);
                if (!session.connection().isClosed()) {
                    session.connection()
                            .setNetworkTimeout(Runnable::run, PostgresConnector.STATEMENT_TIMEOUT_SECONDS * 1_000);
                    reusable = true;
                }
                return value;
            } catch (SQLException failure) {
                if (PostgresConnector.isConnectionLost(failure)) {
                    sessions.evictAll();
                }
                throw failure;
            } finally {
                if (!reusable) {
                    abort(session);
                }
            }
        });
    }

    /** Closes a session's socket from any thread, whatever it is waiting for. The server rolls back. */
    static void abort(SqlSession session) {
        try {
            session.connection().abort(Runnable::run);
        } catch (SQLException alreadyGone) {
            // There is nothing left to close.
        }
    }
}
