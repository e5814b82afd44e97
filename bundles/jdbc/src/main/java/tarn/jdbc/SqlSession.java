package tarn.jdbc;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.sqlite.SQLiteConnection;

/** A connection and its prepared statements, used by one thread at a time. */
public final class SqlSession {
    private final Connection connection;
    private final Map<String, PreparedStatement> statementCache = new HashMap<>();
    private @Nullable Boolean hasReceiptPacks;

    public SqlSession(Connection connection) {
        this.connection = connection;
    }

    /** For statements that are not worth caching. */
    public Connection connection() {
        return connection;
    }

    /** Maps a result's current row to a value. */
    @FunctionalInterface
    public interface ResultRowMapper<T> {
        T read(ResultSet row) throws SQLException;
    }

    /** Runs a statement without caching it, as pragmas need: some act when they are prepared. */
    public void execute(String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.executeUpdate(sql);
        }
    }

    public void update(String sql, Object... arguments) throws SQLException {
        PreparedStatement statement = bind(sql, arguments);
        statement.executeUpdate();
        statement.clearParameters();
    }

    /** Runs a statement once for each list of arguments, in one exchange with a server. */
    void updateAll(String sql, List<Object[]> arguments) throws SQLException {
        PreparedStatement statement = null;
        for (Object[] each : arguments) {
            statement = bind(sql, each);
            statement.addBatch();
        }
        if (statement != null) {
            statement.executeBatch();
        }
    }

    /** Runs queries that all see the same commits. */
    <T> T inSnapshot(SqlDatabase.SqlRead<T> queries) throws SQLException {
        if (!isSqlite()) {
            // A server's connection is thrown away after a failure, so it needs no rollback.
            update("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY");
            T result = queries.run(this);
            update("COMMIT");
            return result;
        }
        update("SAVEPOINT snapshot");
        try {
            return queries.run(this);
        } finally {
            try {
                update("RELEASE snapshot");
            } catch (SQLException alreadyOver) {
                // SQLite ends the transaction by itself after some failures.
                clearStatementCache();
            }
        }
    }

    boolean isSqlite() {
        return connection instanceof SQLiteConnection;
    }

    /** False only for an SQLite file of an earlier version that could not be upgraded when it was opened. */
    boolean hasReceiptPacks() throws SQLException {
        if (hasReceiptPacks == null) {
            hasReceiptPacks = !isSqlite() || ReceiptPackTable.isInSqliteFile(this);
        }
        return hasReceiptPacks;
    }

    public <T> List<T> queryList(String sql, ResultRowMapper<T> reader, Object... arguments) throws SQLException {
        List<T> values = new ArrayList<>();
        try (ResultSet rows = bind(sql, arguments).executeQuery()) {
            while (rows.next()) {
                values.add(reader.read(rows));
            }
        }
        return values;
    }

    public <T> Optional<T> queryFirst(String sql, ResultRowMapper<T> reader, Object... arguments) throws SQLException {
        return queryList(sql, reader, arguments).stream().findFirst();
    }

    /** The single number that a query returns; 0 for null or no row. */
    public long queryLong(String sql, Object... arguments) throws SQLException {
        return queryFirst(sql, row -> row.getLong(1), arguments).orElse(0L);
    }

    public boolean hasTable(String name) throws SQLException {
        try (ResultSet tables = connection.getMetaData().getTables(null, null, name, null)) {
            return tables.next();
        }
    }

    /** The driver finalises a statement that fails, so none can be trusted after a failure. */
    public void clearStatementCache() {
        for (PreparedStatement statement : statementCache.values()) {
            try {
                statement.close();
            } catch (SQLException repeated) {
                // Closing reports the statement's last failure again, and frees it all the same.
            }
        }
        statementCache.clear();
    }

    public void close() throws SQLException {
        clearStatementCache();
        connection.close();
    }

    private PreparedStatement bind(String sql, Object[] arguments) throws SQLException {
        PreparedStatement statement = statementCache.get(sql);
        if (statement == null) {
            statement = connection.prepareStatement(sql);
            statementCache.put(sql, statement);
        }
        for (int i = 0; i < arguments.length; i++) {
            statement.setObject(i + 1, arguments[i]);
        }
        return statement;
    }
}
