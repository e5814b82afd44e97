package tarn.store.rows.postgres;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tarn.api.error.TarnException;
import tarn.jdbc.Session;
import tarn.jdbc.SqlDatabase;

/** Deletes rows so that their space goes back to the file system, which a plain DELETE does not do. */
final class Deletion {
    private static final Logger LOG = LoggerFactory.getLogger(Deletion.class);

    /** Rewriting a table shuts writers out of it, so it is done only where little is left to copy. */
    private static final long MOST_ROWS_REWRITTEN = 2_000_000;

    private final String table;
    private final String condition;
    private final List<String> vacuums = new ArrayList<>();
    private long deleted;

    Deletion(String table, String condition) {
        this.table = table;
        this.condition = condition;
    }

    long run(Pool pool, SqlDatabase.Update also) {
        pool.commit(session -> {
            Server.waitWithoutLimit(session);
            List<String> relations = Partitions.relations(session, table);
            for (int i = 0; i < relations.size(); i++) {
                deleteFrom(session, PostgresDialect.relation(relations.get(i)), i < relations.size() - 1);
            }
            also.run(session);
        });
        try {
            for (String vacuum : vacuums) {
                pool.read(session -> {
                    Server.waitWithoutLimit(session);
                    // Writers queue behind a wait for the table, so it is only long enough to displace autovacuum.
                    session.execute("SET lock_timeout = '1500ms'");
                    session.execute(vacuum);
                    Pool.cut(session);
                    return vacuum;
                });
            }
        } catch (TarnException failure) {
            LOG.warn("The space of rows deleted from {} is left for new rows: {}", table, failure.getMessage());
        }
        return deleted;
    }

    private void deleteFrom(Session session, String relation, boolean child) throws SQLException {
        long doomed = count(session, "SELECT FROM ONLY " + relation + " WHERE " + condition);
        if (doomed == 0) {
            return;
        }
        deleted += doomed;
        long staying = count(
                session,
                "SELECT FROM ONLY " + relation + " WHERE " + condition + " IS NOT TRUE LIMIT "
                        + (MOST_ROWS_REWRITTEN + 1));
        if (staying == 0 && child) {
            Partitions.dropChild(session, relation);
        } else {
            session.execute("DELETE FROM ONLY " + relation + " WHERE " + condition);
            vacuums.add((staying <= MOST_ROWS_REWRITTEN ? "VACUUM FULL " : "VACUUM ") + relation);
        }
    }

    private static long count(Session session, String select) throws SQLException {
        try (Statement statement = session.connection().createStatement();
                ResultSet result = statement.executeQuery("SELECT count(*) FROM (" + select + ") AS chosen")) {
            result.next();
            return result.getLong(1);
        }
    }
}
