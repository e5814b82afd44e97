package tarn.store.rows.postgres;

import java.sql.SQLException;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import tarn.api.error.ErrorCode;
import tarn.jdbc.SqlDatabase;
import tarn.jdbc.SqlExceptions;
import tarn.jdbc.SqlSession;

/**
 * The connections to one database. One that fails is thrown away, with whatever it had begun, and the next call makes a new
 * one: that is all there is to recovering from a restart.
 */
final class PostgresConnectionPool implements SqlDatabase {
    private static final int MAX_IDLE = 8;

    /** A connection that has rested longer is tested first, so a restart in a quiet spell fails no call. */
    private static final long TRUSTED_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private static final int TEST_SECONDS = 2;

    private final PostgresConnector postgresConnector;
    private final ReentrantLock writeLock = new ReentrantLock(true);
    private final Deque<IdleSession> idle = new ConcurrentLinkedDeque<>();
    private volatile boolean closed;

    private record IdleSession(SqlSession session, long since) {}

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
        discardIdle();
    }

    /** Runs statements, and leaves their failure for the caller to explain. They may end the session with {@link #abort}. */
    <T> T use(SqlRead<T> sqlRead) throws SQLException {
        SqlSession session = borrow();
        boolean reusable = false;
        try {
            T value = sqlRead.run(session);
            reusable = !session.connection().isClosed();
            if (reusable) {
                session.connection()
                        .setNetworkTimeout(Runnable::run, PostgresConnector.STATEMENT_TIMEOUT_SECONDS * 1_000);
            }
            return value;
        } catch (SQLException failure) {
            reusable = false;
            if (PostgresConnector.isConnectionLost(failure)) {
                discardIdle();
            }
            throw failure;
        } finally {
            if (reusable && idle.size() < MAX_IDLE) {
                idle.push(new IdleSession(session, System.nanoTime()));
            } else {
                abort(session);
            }
            if (closed) {
                discardIdle();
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

    private SqlSession borrow() throws SQLException {
        if (closed) {
            throw SqlExceptions.databaseClosed(postgresConnector.database().name());
        }
        IdleSession candidate = idle.poll();
        if (candidate != null) {
            if (System.nanoTime() - candidate.since < TRUSTED_NANOS
                    || candidate.session.connection().isValid(TEST_SECONDS)) {
                return candidate.session;
            }
            abort(candidate.session);
            discardIdle();
        }
        return postgresConnector.connect();
    }

    private void discardIdle() {
        for (IdleSession candidate = idle.poll(); candidate != null; candidate = idle.poll()) {
            try {
                candidate.session.close();
            } catch (SQLException alreadyGone) {
                abort(candidate.session);
            }
        }
    }
}
