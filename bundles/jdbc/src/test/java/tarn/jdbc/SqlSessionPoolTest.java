package tarn.jdbc;

import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotSame;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.sqlite.SQLiteConfig;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.jdbc.SqlSessionPool.PoolSettings;

@Timeout(20)
class SqlSessionPoolTest {
    private final List<SqlSession> opened = new CopyOnWriteArrayList<>();
    private final SqlSessionPool pool = new SqlSessionPool("pooled", new PoolSettings(4, 2, true), this::open);
    private volatile @Nullable SQLException refusal;

    private SqlSession open() throws SQLException {
        SQLException failure = refusal;
        if (failure != null) {
            throw failure;
        }
        SqlSession session = new SqlSession(new SQLiteConfig().createConnection("jdbc:sqlite::memory:"));
        opened.add(session);
        return session;
    }

    @AfterEach
    void close() {
        pool.close();
    }

    private SqlSession nextSession() throws SQLException {
        return pool.use(session -> session);
    }

    private int openConnections() throws SQLException {
        int open = 0;
        for (SqlSession session : opened) {
            open += session.connection().isClosed() ? 0 : 1;
        }
        return open;
    }

    @Test
    void aSessionIsLentAgainUntilItIsClosedOrEvicted() throws SQLException {
        SqlSession first = nextSession();
        assertSame(first, nextSession());
        pool.use(session -> {
            session.close();
            return session;
        });
        SqlSession second = nextSession();
        assertNotSame(first, second);
        pool.evictAll();
        assertNotSame(second, nextSession());
    }

    @Test
    void eachFailureToConnectIsReportedUnchangedAndTheNextCallTriesAgain() throws SQLException {
        for (int attempt = 0; attempt < 20; attempt++) {
            refusal = new SQLException("Refused", "28P01");
            assertEquals(
                    "Refused",
                    assertThrows(SQLException.class, this::nextSession).getMessage());
        }
        refusal = null;
        assertEquals(1, (long) pool.use(session -> session.queryLong("SELECT 1")));
    }

    @Test
    void anInterruptedCallerGetsASessionAndStaysInterrupted() throws SQLException {
        Thread.currentThread().interrupt();
        SqlSession session = nextSession();
        assertTrue(Thread.interrupted());
        assertSame(opened.get(0), session);
    }

    @Test
    void connectionsBeyondTheIdleLimitAreClosed() throws SQLException {
        assertEquals(4, (int) pool.use(a -> pool.use(b -> pool.use(c -> pool.use(d -> openConnections())))));
        await().until(() -> openConnections() == 2);
    }

    @Test
    void closingLetsWorkFinishAndLeavesNoConnectionOrThread() throws SQLException {
        long result = pool.use(session -> {
            pool.close();
            assertEquals(
                    ErrorCode.DATABASE_NOT_CONNECTED,
                    assertThrows(TarnException.class, this::nextSession).code());
            return session.queryLong("SELECT 7");
        });
        assertEquals(7, result);
        assertEquals(0, openConnections());
        await().until(() -> Thread.getAllStackTraces().keySet().stream()
                .noneMatch(thread -> thread.getName().startsWith("tarn-pool-pooled")));
    }
}
