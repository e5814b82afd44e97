package tarn.store.rows.postgres;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Base64;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import tarn.api.store.RowSet;
import tarn.jdbc.SqlSession;
import tarn.store.rows.sql.RowTable;

/** Deletes rows, by a condition or by their ids. */
final class PostgresRowDeleter {
    /** One statement covers this many row ids. It may read the whole table, so there must be few. */
    private static final int IDS_PER_STATEMENT = 1 << 23;

    /** Ids that are rarer than one in this many are listed. Others are sent as a bitmap. */
    private static final int LIST_SPACING = 64;

    private PostgresRowDeleter() {}

    /**
     * Drops each child whose rows all meet the condition, and deletes from the other relations.
     *
     * @param thinned is given the stored names of those
     */
    static long deleteWhere(SqlSession session, String table, String condition, Consumer<String> thinned)
            throws SQLException {
        PostgresConnector.disableTimeout(session);
        List<String> relations = PostgresPartitionWriter.relations(session, table);
        long deleted = 0;
        for (int i = 0; i < relations.size(); i++) {
            String relation = PostgresDialect.relation(relations.get(i));
            String rows = " FROM ONLY " + relation + " WHERE " + condition;
            long matching = count(session, rows);
            deleted += matching;
            if (matching > 0 && i < relations.size() - 1 && count(session, rows + " IS NOT TRUE LIMIT 1") == 0) {
                PostgresPartitionWriter.dropChild(session, relation);
            } else if (matching > 0) {
                session.execute("DELETE" + rows);
                thinned.accept(relations.get(i));
            }
        }
        return deleted;
    }

    static void deleteRows(SqlSession session, RowTable table, RowSet rows) throws SQLException {
        PostgresConnector.disableTimeout(session);
        for (int origin : rows.origins()) {
            for (long first = rows.next(origin, 0); first >= 0; first = rows.next(origin, first + IDS_PER_STATEMENT)) {
                BitSet bits = rows.bits(origin, first, first + IDS_PER_STATEMENT - 1);
                session.execute("DELETE FROM %s WHERE tsd_name = '%s' AND %s"
                        .formatted(PostgresDialect.tableRelation(table.name()), origin, rowIdTest(table, first, bits)));
            }
        }
    }

    private static String rowIdTest(RowTable table, long first, BitSet bits) {
        String range = "row_id BETWEEN " + first + " AND " + (first + bits.length() - 1);
        int count = bits.cardinality();
        if (count == bits.length()) {
            return range;
        }
        if (count > bits.length() / LIST_SPACING) {
            // The server may test the bit before the range.
            return "%1$s AND CASE WHEN %1$s THEN get_bit(decode('%2$s', 'base64'), row_id - %3$s) = 1 END"
                    .formatted(range, Base64.getEncoder().encodeToString(bits.toByteArray()), first);
        }
        // The sum keeps the list from a BRIN index, which would be read once for each id.
        return bits.stream()
                .mapToObj(bit -> Long.toString(first + bit))
                .collect(Collectors.joining(
                        ",",
                        range + (table.hasKey() ? " AND row_id" : " AND row_id + 0") + " = ANY ('{",
                        "}'::bigint[])"));
    }

    private static long count(SqlSession session, String rows) throws SQLException {
        try (Statement statement = session.connection().createStatement();
                ResultSet result = statement.executeQuery("SELECT count(*) FROM (SELECT" + rows + ") AS chosen")) {
            result.next();
            return result.getLong(1);
        }
    }
}
