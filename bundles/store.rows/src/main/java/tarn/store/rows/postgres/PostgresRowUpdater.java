package tarn.store.rows.postgres;

import java.sql.SQLException;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.stream.Collectors;
import tarn.api.data.Block;
import tarn.api.data.Rows;
import tarn.api.data.Schema;
import tarn.api.store.RowSet;
import tarn.jdbc.SqlSession;
import tarn.store.rows.sql.RowTable;
import tarn.store.rows.sql.SqlBlockWriter;
import tarn.store.rows.sql.SqlDialect;
import tarn.store.rows.sql.SqlIdentifiers;

/**
 * Updates rows from tables into which their new values are copied, one for each set of columns. They exist only inside
 * the transaction. A statement for each block would read the rows that the earlier ones moved, again and again.
 */
final class PostgresRowUpdater {
    /** Each table holds locks until the commit. */
    private static final int MAX_STAGING_TABLES = 64;

    private static final String CHECK_VIOLATION = "23514";

    private final SqlSession session;
    private final SqlDialect dialect;
    private final RowTable table;
    private final PostgresCopyWriter copy;
    private final Map<Schema, StagingTable> staged = new LinkedHashMap<>();

    private record StagingTable(String relation, List<String> changed, LongSummaryStatistics rowIds) {}

    PostgresRowUpdater(SqlSession session, SqlDialect dialect, RowTable table) {
        this.session = session;
        this.dialect = dialect;
        this.table = table;
        this.copy = new PostgresCopyWriter(session);
    }

    void run(Rows values) throws SQLException {
        PostgresConnector.disableTimeout(session);
        SqlBlockWriter.writeAll(table, values, this::stage);
        applyStaged();
    }

    private void stage(Block block) throws SQLException {
        List<String> changed = SqlBlockWriter.valueColumns(block);
        if (changed.isEmpty()) {
            return;
        }
        StagingTable staging = staged.get(block.schema());
        if (staging == null) {
            if (staged.size() == MAX_STAGING_TABLES) {
                applyStaged();
            }
            copy.finish();
            staging = new StagingTable("public.tarn$update" + staged.size(), changed, new LongSummaryStatistics());
            session.execute(block.schema().columns().stream()
                    .map(column -> SqlIdentifiers.quotedName(column.name()) + " " + dialect.columnType(column.type()))
                    .collect(Collectors.joining(", ", "CREATE UNLOGGED TABLE " + staging.relation() + " (", ")")));
            staged.put(block.schema(), staging);
        }
        Arrays.stream(RowSet.rowIdsOf(block), 0, block.rows()).forEach(staging.rowIds());
        copy.write(staging.relation(), block);
    }

    private void applyStaged() throws SQLException {
        copy.finish();
        for (StagingTable staging : staged.values()) {
            session.execute("ANALYZE " + staging.relation() + " (tsd_name, row_id)");
            apply(staging);
            session.execute("DROP TABLE " + staging.relation());
        }
        staged.clear();
    }

    private void apply(StagingTable staging) throws SQLException {
        String relation = dialect.quotedTable(table.name());
        String join = """
                %s AS staged WHERE stored.tsd_name = staged.tsd_name AND stored.row_id = staged.row_id
                AND stored.row_id BETWEEN %s AND %s""".formatted(
                staging.relation(), staging.rowIds().getMin(), staging.rowIds().getMax());
        String update = staging.changed().stream()
                .map(name -> "%1$s = staged.%1$s".formatted(SqlIdentifiers.quotedName(name)))
                .collect(Collectors.joining(", ", "UPDATE " + relation + " AS stored SET ", " FROM " + join));
        SQLException refusal = PostgresConnector.tryInSavepoint(session, inner -> inner.execute(update))
                .orElse(null);
        if (refusal == null) {
            return;
        }
        if (!PostgresConnector.sqlState(refusal).equals(CHECK_VIOLATION)) {
            throw refusal;
        }
        // A new time lies outside its row's partition. The parent takes rows of any time.
        session.execute("""
                WITH moved AS (DELETE FROM %1$s AS stored USING %2$s AND stored.tableoid <> %3$s::regclass RETURNING stored.*)
                INSERT INTO %1$s SELECT * FROM moved
                """.formatted(relation, join, PostgresDialect.quote(relation)));
        session.execute(update);
    }
}
