package tarn.store.rows.postgres;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tarn.api.error.TarnException;
import tarn.jdbc.SqlDatabase;
import tarn.jdbc.SqlSession;

/** Deletes rows and returns their space to the file system, which DELETE alone does not do. */
final class PostgresRowDeleter {
    private static final Logger LOG = LoggerFactory.getLogger(PostgresRowDeleter.class);

    /** VACUUM FULL blocks writers, so it is used only if few rows remain to be copied. */
    private static final long MAX_ROWS_TO_REWRITE = 2_000_000;

    private final String table;
    private final String condition;
    private final List<String> vacuums = new ArrayList<>();
    private long deleted;

    PostgresRowDeleter(String table, String condition) {
        this.table = table;
        this.condition = condition;
    }

    long run(PostgresConnectionPool pool, SqlDatabase.SqlWrite inSameTransaction) {
        pool.commit(session -> {
            PostgresConnector.disableTimeout(session);
            List<String> relations = PostgresPartitionWriter.relations(session, table);
            for (int i = 0; i < relations.size(); i++) {
                deleteFrom(session, PostgresDialect.relation(relations.get(i)), i < relations.size() - 1);
            }
            inSameTransaction.run(session);
        });
        try {
            for (String vacuum : vacuums) {
                pool.read(session -> {
                    PostgresConnector.disableTimeout(session);
                    // Writers queue behind this lock request, so it waits only long enough to displace autovacuum.
                    session.execute("SET lock_timeout = '1500ms'");
                    session.execute(vacuum);
                    PostgresConnectionPool.abort(session);
                    return vacuum;
                });
            }
        } catch (TarnException failure) {
            LOG.warn(
                    "Cannot shrink table {} after a deletion. New rows will reuse the free space. Cause: {}",
                    table,
                    failure.getMessage());
        }
        return deleted;
    }

    private void deleteFrom(SqlSession session, String relation, boolean isChild) throws SQLException {
        long matching = count(session, "SELECT FROM ONLY " + relation + " WHERE " + condition);
        if (matching == 0) {
            return;
        }
        deleted += matching;
        long remaining = count(
                session,
                "SELECT FROM ONLY " + relation + " WHERE " + condition + " IS NOT TRUE LIMIT "
                        + (MAX_ROWS_TO_REWRITE + 1));
        if (remaining == 0 && isChild) {
            PostgresPartitionWriter.dropChild(session, relation);
        } else {
            session.execute("DELETE FROM ONLY " + relation + " WHERE " + condition);
            vacuums.add((remaining <= MAX_ROWS_TO_REWRITE ? "VACUUM FULL " : "VACUUM ") + relation);
        }
    }

    private static long count(SqlSession session, String select) throws SQLException {
        try (Statement statement = session.connection().createStatement();
                ResultSet result = statement.executeQuery("SELECT count(*) FROM (" + select + ") AS chosen")) {
            result.next();
            return result.getLong(1);
        }
    }
}
