package tarn.store.columnar.file;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import tarn.jdbc.SqlSession;
import tarn.jdbc.SqliteIntegrityCheck;

/**
 * The rows of a query that could be read and that match their checksums.
 *
 * @param rowsRead how many rows SQLite returned, valid or not
 * @param finished whether SQLite reached the end without meeting damage
 */
record VerifiedRows<T>(List<T> values, int rowsRead, boolean finished) {
    /** The reader returns empty for a row that fails its checksum. */
    static <T> VerifiedRows<T> read(
            SqlSession session, String sql, SqlSession.ResultRowMapper<Optional<T>> reader, Object... arguments)
            throws SQLException {
        List<Optional<T>> rows = new ArrayList<>();
        boolean finished = true;
        try {
            session.queryList(sql, row -> rows.add(reader.read(row)), arguments);
        } catch (SQLException failure) {
            if (!SqliteIntegrityCheck.indicatesDamage(failure)) {
                throw failure;
            }
            session.clearStatementCache();
            finished = false;
        }
        return new VerifiedRows<>(rows.stream().flatMap(Optional::stream).toList(), rows.size(), finished);
    }

    /**
     * Like {@link #read}, for a query that ends in ORDER BY. After a damaged page, it reads the rest in descending
     * order.
     */
    static <T> VerifiedRows<T> readFromBothEnds(
            SqlSession session, String sql, SqlSession.ResultRowMapper<Optional<T>> reader, Object... arguments)
            throws SQLException {
        VerifiedRows<T> rows = read(session, sql, reader, arguments);
        if (rows.finished) {
            return rows;
        }
        List<T> both = new ArrayList<>(rows.values);
        both.addAll(read(session, sql + " DESC", reader, arguments).values);
        return new VerifiedRows<>(both, rows.rowsRead, false);
    }

    boolean isIntact() {
        return finished && rowsRead == values.size();
    }

    /** The driver returns null for an empty BLOB. */
    static byte[] bytes(ResultSet row, int column) throws SQLException {
        byte[] bytes = row.getBytes(column);
        return bytes == null ? RowChecksum.NO_BYTES : bytes;
    }
}
