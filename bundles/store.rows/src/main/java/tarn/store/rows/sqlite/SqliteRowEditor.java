package tarn.store.rows.sqlite;

import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tarn.api.data.Block;
import tarn.api.data.Column;
import tarn.api.data.Vector;
import tarn.api.store.RowSet;
import tarn.jdbc.SqlSession;
import tarn.store.rows.sql.SqlBlockWriter;
import tarn.store.rows.sql.SqlIdentifiers;

/** Deletes and updates rows, which it finds by the index on {@code row_id}. */
record SqliteRowEditor(SqlSession session, String quotedTable) {
    /** SQLite lists a statement's rows in memory before it deletes them. */
    private static final int MAX_ROWS_PER_DELETE = 1 << 16;

    /** The plus keeps SQLite from choosing a user's index on the origin, which has few values. */
    private static final String ORIGIN_TEST = " AND +tsd_name = ?";

    void delete(RowSet rows) throws SQLException {
        String sql = "DELETE FROM " + quotedTable + " WHERE row_id BETWEEN ? AND ?" + ORIGIN_TEST;
        try (PreparedStatement delete = session.connection().prepareStatement(sql)) {
            for (int origin : rows.origins()) {
                delete.setString(3, Integer.toString(origin));
                for (long first = rows.next(origin, 0);
                        first >= 0;
                        first = rows.next(origin, first + MAX_ROWS_PER_DELETE)) {
                    BitSet bits = rows.bits(origin, first, first + MAX_ROWS_PER_DELETE - 1);
                    for (int from = 0, to; from >= 0; from = bits.nextSetBit(to)) {
                        to = bits.nextClearBit(from);
                        delete.setLong(1, first + from);
                        delete.setLong(2, first + to - 1);
                        delete.executeUpdate();
                    }
                }
            }
        }
    }

    /** Takes a block of the rows' ids and their new values. */
    void update(Block block) throws SQLException {
        List<String> changed = SqlBlockWriter.valueColumns(block);
        if (changed.isEmpty()) {
            return;
        }
        List<Vector> parameters = Stream.concat(
                        changed.stream(), Stream.of(Column.ROW_ID.name(), Column.TSD_NAME.name()))
                .map(name -> Objects.requireNonNull(block.find(name)))
                .toList();
        String sql = changed.stream()
                .map(name -> SqlIdentifiers.quotedName(name) + " = ?")
                .collect(
                        Collectors.joining(", ", "UPDATE " + quotedTable + " SET ", " WHERE row_id = ?" + ORIGIN_TEST));
        SqliteBlockInserter values = new SqliteBlockInserter();
        try (PreparedStatement update = session.connection().prepareStatement(sql)) {
            for (int row = 0; row < block.rows(); row++) {
                for (int i = 0; i < parameters.size(); i++) {
                    update.setObject(i + 1, values.storedValue(parameters.get(i), row));
                }
                update.executeUpdate();
            }
        }
    }
}
