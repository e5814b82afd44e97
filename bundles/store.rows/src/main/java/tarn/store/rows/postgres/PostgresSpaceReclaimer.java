package tarn.store.rows.postgres;

import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tarn.api.error.TarnException;
import tarn.jdbc.SqlSession;

/**
 * Returns the space of removed rows to the file system, which DELETE alone does not do. A small relation is rewritten.
 * In a large one, which that would lock for long, the last rows are moved into the gaps and the end is cut off.
 */
final class PostgresSpaceReclaimer {
    private static final Logger LOG = LoggerFactory.getLogger(PostgresSpaceReclaimer.class);

    /** A relation that is fuller than this keeps its gaps for new rows, so that a small delete moves nothing. */
    private static final double FULL_ENOUGH = 0.85;

    /** Allows for the unused end of each page, and for the sample's error. */
    private static final double SPARE_FACTOR = 1.06;

    private static final int SAMPLE_PAGES = 4_096;
    private static final int PAGES_MOVED_PER_COMMIT = 512;

    /** A row takes its aligned size and a pointer of four bytes. */
    private static final String SAMPLE = """
            SELECT count(*), sum((pg_column_size(stored.*) + 7) / 8 * 8 + 4) / current_setting('block_size')::float8
            FROM ONLY %s AS stored TABLESAMPLE SYSTEM (%s)
            """;

    /** It returns the last page that got a row. */
    private static final String MOVE = """
            WITH moved AS (DELETE FROM ONLY %1$s WHERE ctid >= '(%2$s,0)' AND ctid < '(%3$s,0)' RETURNING *),
                placed AS (INSERT INTO %1$s SELECT * FROM moved RETURNING ctid)
            SELECT max((ctid::text::point)[0]) FROM placed
            """;

    private final PostgresConnectionPool pool;
    private final long maxRowsToRewrite = Long.getLong("tarn.postgres.rewrite.rows", 2_000_000);

    /** The stored names of the relations to look at. One stays until it has been dealt with. */
    private final Set<String> marked = ConcurrentHashMap.newKeySet();

    /** An estimate from a sample. */
    private record RelationUse(long pages, double rows, double usedPages) {
        boolean isFullEnough() {
            return usedPages >= FULL_ENOUGH * (pages - 1);
        }
    }

    PostgresSpaceReclaimer(PostgresConnectionPool pool) {
        this.pool = pool;
    }

    void mark(String storedName) {
        marked.add(storedName);
    }

    /** Marks those of a table's relations in which this transaction has deleted or updated rows. */
    void markChanged(SqlSession session, String table) throws SQLException {
        List<String> changed = session.queryList(
                "SELECT relname FROM pg_stat_xact_user_tables WHERE n_tup_del + n_tup_upd > 0",
                row -> row.getString(1));
        PostgresPartitionWriter.relations(session, table).stream()
                .filter(changed::contains)
                .forEach(marked::add);
    }

    /** A failure is only logged: the rows are already deleted, and the next call tries again. */
    synchronized void run() {
        for (String stored : List.copyOf(marked)) {
            marked.remove(stored);
            try {
                if (!reclaim(PostgresDialect.relation(stored))) {
                    marked.add(stored);
                }
            } catch (TarnException failure) {
                marked.add(stored);
                LOG.warn(
                        "Cannot shrink table {} yet. The next deletion will try again. Cause: {}",
                        stored,
                        failure.getMessage());
            }
        }
    }

    /** Returns false if an open transaction still needs the deleted rows. */
    private boolean reclaim(String relation) {
        RelationUse use = pool.read(session -> measure(session, relation));
        if (use.isFullEnough()) {
            return true;
        }
        if (use.rows() <= maxRowsToRewrite) {
            vacuum("VACUUM FULL " + relation);
        } else {
            vacuum("VACUUM " + relation);
            if (!pool.read(session -> mayMoveRows(session, relation))) {
                return true;
            }
            moveLastRows(relation, use);
            vacuum("VACUUM " + relation);
        }
        return pool.read(session -> pages(session, relation)) < use.pages();
    }

    /** Stops when rows no longer land before the pages that they came from. */
    private void moveLastRows(String relation, RelationUse use) {
        AtomicLong lastFilled = new AtomicLong();
        long end = pool.read(session -> pages(session, relation));
        long needed = (long) (use.usedPages() * SPARE_FACTOR) + 1;
        while (end > Math.max(needed, lastFilled.get() + 1)) {
            long start = Math.max(end - PAGES_MOVED_PER_COMMIT, Math.max(needed, lastFilled.get() + 1));
            String move = MOVE.formatted(relation, start, end);
            pool.commit(session -> {
                PostgresConnector.disableTimeout(session);
                lastFilled.accumulateAndGet(session.queryLong(move), Math::max);
            });
            end = start;
        }
    }

    /** A move would look like a delete and an insert to users' triggers, rules and policies. */
    private static boolean mayMoveRows(SqlSession session, String relation) throws SQLException {
        return session.queryLong(
                        "SELECT count(*) FROM pg_class WHERE oid = to_regclass(?)"
                                + " AND NOT (relhastriggers OR relhasrules OR relrowsecurity)",
                        relation)
                > 0;
    }

    private static RelationUse measure(SqlSession session, String relation) throws SQLException {
        PostgresConnector.disableTimeout(session);
        long pages = pages(session, relation);
        if (pages == 0) {
            return new RelationUse(0, 0, 0);
        }
        double share = Math.min(1, (double) SAMPLE_PAGES / pages);
        return session.queryFirst(
                        SAMPLE.formatted(relation, 100 * share),
                        row -> new RelationUse(pages, row.getLong(1) / share, row.getDouble(2) / share))
                .orElseThrow();
    }

    /** 0 if the relation is gone. */
    private static long pages(SqlSession session, String relation) throws SQLException {
        return session.queryLong(
                "SELECT pg_relation_size(to_regclass(?)) / current_setting('block_size')::int", relation);
    }

    private void vacuum(String statement) {
        pool.read(session -> {
            PostgresConnector.disableTimeout(session);
            // Writers queue behind this lock request, so it waits only long enough to displace autovacuum.
            session.execute("SET lock_timeout = '1500ms'");
            session.execute(statement);
            PostgresConnectionPool.abort(session);
            return statement;
        });
    }
}
