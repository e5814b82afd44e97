package tarn.store.rows.postgres;

import java.sql.SQLException;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import tarn.api.error.ErrorCode;
import tarn.jdbc.Failures;
import tarn.jdbc.Session;
import tarn.jdbc.SqlDatabase;

/**
 * The connections to one database. One that fails is thrown away, with whatever it had begun, and the next call makes a new
 * one: that is all there is to recovering from a restart.
 */
final class Pool implements SqlDatabase {
    private static final int MOST_IDLE = 8;

    /** A connection that has rested longer is tested first, so a restart in a quiet spell fails no call. */
    private static final long TRUSTED_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private static final int TEST_SECONDS = 2;

    private final Server server;
    private final ReentrantLock turn = new ReentrantLock(true);
    private final Deque<Idle> idle = new ConcurrentLinkedDeque<>();
    private volatile boolean closed;

    private record Idle(Session session, long since) {}

    Pool(Server server) {
        this.server = server;
    }

    @Override
    public <T> T read(Query<T> query) {
        try {
            return use(query);
        } catch (SQLException failure) {
            throw server.explain(failure);
        }
    }

    @Override
    public void commit(Update update) {
        exclusively(() -> read(session -> {
            // The driver sends BEGIN with the first statement, which saves a round trip.
            session.connection().setAutoCommit(false);
            update.run(session);
            try {
                session.connection().setAutoCommit(true);
            } catch (SQLException failure) {
                if (!Server.isLost(failure)) {
                    throw failure;
                }
                throw server.failure(
                        ErrorCode.UNREACHABLE,
                        failure,
                        "It went away during the commit, so the change may or may not be stored. A file-mode body that is"
                                + " recognised as a duplicate can safely be sent again; other rows may then count twice.");
            }
            return update;
        }));
    }

    @Override
    public <T> T exclusively(Supplier<T> work) {
        Failures.takeTurn(turn, server.database().name());
        try {
            return work.get();
        } finally {
            turn.unlock();
        }
    }

    @Override
    public void close() {
        closed = true;
        discardIdle();
    }

    /** Runs statements, and leaves their failure for the caller to explain. They may end the session with {@link #cut}. */
    <T> T use(Query<T> query) throws SQLException {
        Session session = borrow();
        boolean sound = false;
        try {
            T value = query.run(session);
            sound = !session.connection().isClosed();
            if (sound) {
                session.connection().setNetworkTimeout(Runnable::run, Server.PATIENCE_SECONDS * 1_000);
            }
            return value;
        } catch (SQLException failure) {
            sound = false;
            if (Server.isLost(failure)) {
                discardIdle();
            }
            throw failure;
        } finally {
            if (sound && idle.size() < MOST_IDLE) {
                idle.push(new Idle(session, System.nanoTime()));
            } else {
                cut(session);
            }
            if (closed) {
                discardIdle();
            }
        }
    }

    /** Closes a session's socket from any thread, whatever it is waiting for. The server rolls back. */
    static void cut(Session session) {
        try {
            session.connection().abort(Runnable::run);
        } catch (SQLException alreadyGone) {
            // There is nothing left to close.
        }
    }

    private Session borrow() throws SQLException {
        if (closed) {
            throw Failures.closed(server.database().name());
        }
        Idle rested = idle.poll();
        if (rested != null) {
            if (System.nanoTime() - rested.since < TRUSTED_NANOS
                    || rested.session.connection().isValid(TEST_SECONDS)) {
                return rested.session;
            }
            cut(rested.session);
            discardIdle();
        }
        return server.connect();
    }

    private void discardIdle() {
        for (Idle rested = idle.poll(); rested != null; rested = idle.poll()) {
            try {
                rested.session.close();
            } catch (SQLException alreadyGone) {
                cut(rested.session);
            }
        }
    }
}
