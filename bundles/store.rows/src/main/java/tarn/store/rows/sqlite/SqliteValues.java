package tarn.store.rows.sqlite;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.ZoneOffset;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Block;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.columns.compute.Vectors;
import tarn.columns.time.Timestamps;
import tarn.store.rows.sql.Identifiers;
import tarn.store.rows.sql.StoredText;

/** Moves values from vectors into SQLite, which holds a time as UTC text that sorts in order. For one thread. */
final class SqliteValues {
    private static final int ROWS_PER_INSERT = 50;
    private static final int MOST_PARAMETERS = 2_000;

    private final Timestamps times = new Timestamps(ZoneOffset.UTC);

    /** Inserts many rows with each statement, which is about twice as fast as a JDBC batch. */
    void insert(Connection connection, String table, Block block) throws SQLException {
        int width = block.names().size();
        int most = Math.max(1, Math.min(ROWS_PER_INSERT, MOST_PARAMETERS / width));
        String start = "INSERT INTO " + table + " (" + Identifiers.list(block.names()) + ") VALUES ";
        String oneRow = "(?" + ",?".repeat(width - 1) + ")";
        int row = 0;
        while (row < block.rows()) {
            int rows = Math.min(most, block.rows() - row);
            try (PreparedStatement insert =
                    connection.prepareStatement(start + oneRow + ("," + oneRow).repeat(rows - 1))) {
                for (; row + rows <= block.rows(); row += rows) {
                    for (int column = 0; column < width; column++) {
                        Vector vector = block.vectors().get(column);
                        for (int i = 0; i < rows; i++) {
                            insert.setObject(i * width + column + 1, stored(vector, row + i));
                        }
                    }
                    insert.executeUpdate();
                }
            }
        }
    }

    /** An SQL function that gives a value, which is not null, as the text that Tarn would make of it. */
    org.sqlite.Function asText(ColumnType from) {
        return new org.sqlite.Function() {
            @Override
            protected void xFunc() throws SQLException {
                Object value = switch (from) {
                    case FLOAT -> value_double(0);
                    case TIMESTAMP -> time(value_text(0));
                    default -> value_long(0);
                };
                result((String) Vectors.convert(Vectors.constant(from, value, 1), 1, ColumnType.TEXT)
                        .get(0));
            }
        };
    }

    private @Nullable Long time(String text) {
        long micros = times.parse(text);
        return micros == Timestamps.INVALID ? null : micros;
    }

    private @Nullable Object stored(Vector vector, int row) {
        Object value = vector.get(row);
        if (value instanceof Long micros && vector.type() == ColumnType.TIMESTAMP) {
            return times.format(micros);
        }
        return value instanceof String text ? StoredText.encode(text) : value;
    }
}
