package tarn.store.columnar.file;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import tarn.jdbc.IntegrityCheck;
import tarn.jdbc.Session;

/**
 * The rows of a statement that could be read and that match their checksums.
 *
 * @param seen how many rows came, sound or not
 * @param finished whether SQLite got to the end
 */
record SoundRows<T>(List<T> values, int seen, boolean finished) {
    /** The reader gives nothing for a row that is not sound. */
    static <T> SoundRows<T> read(
            Session session, String sql, Session.RowReader<Optional<T>> reader, Object... arguments)
            throws SQLException {
        List<Optional<T>> rows = new ArrayList<>();
        boolean finished = true;
        try {
            session.list(sql, row -> rows.add(reader.read(row)), arguments);
        } catch (SQLException failure) {
            if (!IntegrityCheck.showsDamage(failure)) {
                throw failure;
            }
            session.forgetStatements();
            finished = false;
        }
        return new SoundRows<>(rows.stream().flatMap(Optional::stream).toList(), rows.size(), finished);
    }

    /** As {@link #read}, for a statement that ends in ORDER BY. What lies past a bad page is read from the far end. */
    static <T> SoundRows<T> readAround(
            Session session, String sql, Session.RowReader<Optional<T>> reader, Object... arguments)
            throws SQLException {
        SoundRows<T> rows = read(session, sql, reader, arguments);
        if (rows.finished) {
            return rows;
        }
        List<T> both = new ArrayList<>(rows.values);
        both.addAll(read(session, sql + " DESC", reader, arguments).values);
        return new SoundRows<>(both, rows.seen, false);
    }

    boolean whole() {
        return finished && seen == values.size();
    }

    /** The driver gives null for an empty BLOB too. */
    static byte[] bytes(ResultSet row, int column) throws SQLException {
        byte[] bytes = row.getBytes(column);
        return bytes == null ? Checksum.NO_BYTES : bytes;
    }
}
