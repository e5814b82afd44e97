package tarn.jdbc;

import java.io.PrintWriter;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.logging.Logger;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import tarn.jdbc.SqlSessionPool.SessionFactory;

/** Opens connections for a {@link SqlSessionPool}, on Hikari's thread. It keeps their sessions, and the last failure. */
final class SessionDataSource implements DataSource {
    /** How long Hikari's shutdown waits for a connection that is being opened. */
    private static final int LOGIN_TIMEOUT_SECONDS = 5;

    private final SessionFactory factory;
    private final Map<Connection, SqlSession> sessions = new ConcurrentHashMap<>();
    private volatile @Nullable ConnectFailure lastFailure;

    private record ConnectFailure(Throwable cause, long nanoTime) {}

    SessionDataSource(SessionFactory factory) {
        this.factory = factory;
    }

    @Override
    public Connection getConnection() throws SQLException {
        try {
            for (Connection known : List.copyOf(sessions.keySet())) {
                if (known.isClosed()) {
                    sessions.remove(known);
                }
            }
            SqlSession session = factory.open();
            sessions.put(session.connection(), session);
            return session.connection();
        } catch (SQLException | RuntimeException | Error failure) {
            lastFailure = new ConnectFailure(failure, System.nanoTime());
            throw failure;
        } finally {
            // This skips Hikari's sleep before its next attempt: 30 ms after a success, and up to 5 s after failures.
            Thread.currentThread().interrupt();
        }
    }

    SqlSession sessionOf(Connection connection) {
        return Objects.requireNonNullElseGet(sessions.get(connection), () -> new SqlSession(connection));
    }

    /** Rethrows the last failure to connect, if it came after a {@link System#nanoTime()}. */
    void throwFailureSince(long nanoTime) throws SQLException {
        ConnectFailure failure = lastFailure;
        if (failure == null || failure.nanoTime() - nanoTime < 0) {
            return;
        }
        if (failure.cause() instanceof SQLException refused) {
            throw refused;
        }
        if (failure.cause() instanceof Error error) {
            throw error;
        }
        throw (RuntimeException) failure.cause();
    }

    @Override
    public int getLoginTimeout() {
        return LOGIN_TIMEOUT_SECONDS;
    }

    @Override
    public void setLoginTimeout(int seconds) {
        // The factory has its own.
    }

    @Override
    public Connection getConnection(String user, String password) throws SQLException {
        throw new SQLFeatureNotSupportedException();
    }

    @Override
    public PrintWriter getLogWriter() throws SQLException {
        throw new SQLFeatureNotSupportedException();
    }

    @Override
    public void setLogWriter(PrintWriter out) throws SQLException {
        throw new SQLFeatureNotSupportedException();
    }

    @Override
    public Logger getParentLogger() throws SQLFeatureNotSupportedException {
        throw new SQLFeatureNotSupportedException();
    }

    @Override
    public <T> T unwrap(Class<T> type) throws SQLException {
        throw new SQLFeatureNotSupportedException();
    }

    @Override
    public boolean isWrapperFor(Class<?> type) {
        return false;
    }
}
