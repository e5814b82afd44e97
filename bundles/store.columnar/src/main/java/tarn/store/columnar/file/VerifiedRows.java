package tarn.store.columnar.file;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import tarn.jdbc.SqlSession;
import tarn.jdbc.SqliteIntegrityCheck;

/**
 * The rows of a statement that could be read and that match their checksums.
 *
 * @param rowsRead how many rows came, sound or not
 * @param finished whether SQLite got to the end
 */
record VerifiedRows<T>(List<T> values, int rowsRead, boolean finished) {
    /** The reader gives nothing for a row that is not sound. */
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

    /** As {@link #read}, for a statement that ends in ORDER BY. What lies past a bad page is read from the far end. */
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

    /** The driver gives null for an empty BLOB too. */
    static byte[] bytes(ResultSet row, int column) throws SQLException {
        byte[] bytes = row.getBytes(column);
        return bytes == null ? RowChecksum.NO_BYTES : bytes;
    }
}
