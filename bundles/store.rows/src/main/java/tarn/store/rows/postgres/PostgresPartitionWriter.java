package tarn.store.rows.postgres;

import java.sql.SQLException;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import tarn.api.data.Block;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.store.Partitioning;
import tarn.columns.time.TimeBuckets;
import tarn.columns.time.Timestamps;
import tarn.columns.vector.BlockOps;
import tarn.jdbc.SqlSession;
import tarn.store.rows.sql.RowTable;
import tarn.store.rows.sql.SqlIdentifiers;

/**
 * Routes a write's rows to child tables, one per range of the partition rule, so that a range can be dropped as a
 * table. It uses inheritance rather than declarative partitioning, because a rule can be set or changed at any time and
 * the parent table keeps its earlier rows.
 */
final class PostgresPartitionWriter {
    static final String RANGE_CHECK = "tarn$range";

    /** A query locks every child and its indexes, and the server allows only a few thousand locks. */
    private static final int MAX_CHILDREN = 400;

    private final SqlSession session;
    private final RowTable table;
    private final Partitioning rule;
    private final PostgresCopyWriter copy;
    private final TimeBuckets buckets;
    private final Set<String> existing;

    PostgresPartitionWriter(SqlSession session, RowTable table, Partitioning rule, PostgresCopyWriter copy)
            throws SQLException {
        this.session = session;
        this.table = table;
        this.rule = rule;
        this.copy = copy;
        buckets = new TimeBuckets(rule.unit(), rule.count(), ZoneOffset.UTC);
        existing = new HashSet<>(relations(session, table.name()));
    }

    /** The stored names of a table's children, followed by the table's own. */
    static List<String> relations(SqlSession session, String table) throws SQLException {
        String stored = SqlIdentifiers.storedName(table);
        List<String> names = new ArrayList<>(session.queryList(
                "SELECT relname FROM pg_inherits JOIN pg_class ON oid = inhrelid WHERE inhparent = to_regclass(?)",
                row -> row.getString(1),
                PostgresDialect.relation(stored)));
        names.add(stored);
        return names;
    }

    /** Drops the checks by which a table's children are limited to ranges of a column. */
    static void dropRangeChecks(SqlSession session, String table, String column) throws SQLException {
        for (String child : session.queryList(
                """
                SELECT conrelid::regclass::text FROM pg_inherits JOIN pg_constraint ON conrelid = inhrelid
                JOIN pg_attribute ON attrelid = conrelid AND attnum = ANY (conkey)
                WHERE inhparent = to_regclass(?) AND conname = ? AND attname = ?
                """,
                row -> row.getString(1),
                PostgresDialect.tableRelation(table),
                RANGE_CHECK,
                SqlIdentifiers.storedName(column))) {
            session.execute("ALTER TABLE ONLY " + child + " DROP CONSTRAINT " + RANGE_CHECK);
        }
    }

    /** Drops a child table, or empties it if a user's view depends on it. */
    static void dropChild(SqlSession session, String relation) throws SQLException {
        if (PostgresConnector.tryInSavepoint(session, inner -> inner.execute("DROP TABLE " + relation))
                .isPresent()) {
            session.execute("TRUNCATE ONLY " + relation);
        }
    }

    /**
     * The time index puts nulls first, as Tarn's sort order does. Row ids only grow, so a BRIN index is enough for
     * them, unless a primary key replaces rows in every commit.
     */
    static void createIndexes(SqlSession session, RowTable table, String stored) throws SQLException {
        String create = "CREATE INDEX IF NOT EXISTS %s ON %s ";
        String relation = PostgresDialect.relation(stored);
        Optional<String> time = table.timeColumn();
        if (time.isPresent()) {
            session.execute(create.formatted(SqlIdentifiers.indexName(stored, time.get()), relation) + "("
                    + SqlIdentifiers.quotedName(time.get()) + " NULLS FIRST)");
        }
        if (table.hasRowIds()) {
            session.execute(create.formatted(SqlIdentifiers.indexName(stored, Column.ROW_ID.name()), relation)
                    + "USING brin (row_id) WITH (autosummarize = on)");
        }
        if (table.hasRowIds() && table.hasKey()) {
            session.execute(
                    create.formatted(SqlIdentifiers.indexName(stored, SqlIdentifiers.KEYED_ROW_ID_INDEX), relation)
                            + "(row_id)");
        }
        if (!table.keyIndexColumns().isEmpty()) {
            session.execute(create.formatted(SqlIdentifiers.indexName(stored, SqlIdentifiers.KEY_INDEX), relation) + "("
                    + SqlIdentifiers.quotedList(table.keyIndexColumns()) + ")");
        }
    }

    void write(Block block) throws SQLException {
        Vector times = block.find(rule.column());
        if (!(times instanceof Vector.Longs longs) || times.type() != ColumnType.TIMESTAMP) {
            copy.write(PostgresDialect.tableRelation(table.name()), block);
            return;
        }
        Map<Long, IntStream.Builder> ranges = new TreeMap<>();
        int row = 0;
        while (row < block.rows()) {
            boolean timed = !times.isNull(row);
            int end = timed && times.nulls() == null ? buckets.runEnd(longs.values(), row, block.rows()) : row + 1;
            long start = timed ? buckets.start(longs.values()[row]) : Timestamps.INVALID;
            IntStream.range(row, end).forEach(ranges.computeIfAbsent(start, any -> IntStream.builder()));
            row = end;
        }
        for (Map.Entry<Long, IntStream.Builder> range : ranges.entrySet()) {
            int[] rows = range.getValue().build().toArray();
            copy.write(
                    PostgresDialect.relation(targetTable(range.getKey())),
                    ranges.size() == 1 ? block : BlockOps.take(block, rows, rows.length));
        }
    }

    /**
     * The child table for a range, created if necessary. If the range is invalid or there are too many children, the
     * rows go to the parent.
     */
    private String targetTable(long start) throws SQLException {
        String parent = SqlIdentifiers.storedName(table.name());
        if (!Timestamps.isValid(start) || !Timestamps.isValid(buckets.end(start))) {
            return parent;
        }
        String from = Timestamps.formatUtc(start).substring(0, 19).replaceAll("\\D", "");
        String child = SqlIdentifiers.storedName(String.join(
                "$", table.name(), from, rule.count() + rule.unit().name().toLowerCase(Locale.ROOT), rule.column()));
        if (existing.contains(child)) {
            return child;
        }
        if (existing.size() > MAX_CHILDREN) {
            return parent;
        }
        copy.finish();
        session.execute("CREATE TABLE %1$s (CONSTRAINT %2$s CHECK (%3$s >= %4$s AND %3$s < %5$s)) INHERITS (%6$s)"
                .formatted(
                        PostgresDialect.relation(child),
                        RANGE_CHECK,
                        SqlIdentifiers.quotedName(rule.column()),
                        PostgresDialect.timestampLiteral(start),
                        PostgresDialect.timestampLiteral(buckets.end(start)),
                        PostgresDialect.relation(parent)));
        createIndexes(session, table, child);
        PostgresColumnTypeChange.fillOldColumns(
                session, PostgresDialect.relation(parent), PostgresDialect.relation(child));
        existing.add(child);
        return child;
    }
}
