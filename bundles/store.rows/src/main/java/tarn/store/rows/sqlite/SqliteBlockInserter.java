package tarn.store.rows.sqlite;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.ZoneOffset;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Block;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.columns.time.Timestamps;
import tarn.columns.vector.VectorOps;
import tarn.store.rows.sql.NulEscaping;
import tarn.store.rows.sql.SqlIdentifiers;

/** Inserts blocks into SQLite. Timestamps are stored as UTC text, which sorts chronologically. Not thread-safe. */
final class SqliteBlockInserter {
    private static final int ROWS_PER_INSERT = 50;
    private static final int MAX_PARAMETERS = 2_000;

    private final Timestamps times = new Timestamps(ZoneOffset.UTC);

    /**
     * Inserts many rows with each statement, which is about twice as fast as a JDBC batch. A column with one value
     * throughout, as most system columns are, has one parameter for all of those rows.
     */
    void insert(Connection connection, String table, Block block) throws SQLException {
        int columnCount = block.names().size();
        int maxRows = Math.max(1, Math.min(ROWS_PER_INSERT, MAX_PARAMETERS / columnCount));
        boolean[] uniform = new boolean[columnCount];
        for (int column = 0; column < columnCount; column++) {
            uniform[column] = isUniform(block.vectors().get(column), block.rows());
        }
        String start = "INSERT INTO " + table + " (" + SqlIdentifiers.quotedList(block.names()) + ") VALUES ";
        int row = 0;
        while (row < block.rows()) {
            int rows = Math.min(maxRows, block.rows() - row);
            try (PreparedStatement insert = connection.prepareStatement(start + placeholders(uniform, rows))) {
                for (; row + rows <= block.rows(); row += rows) {
                    int parameter = 0;
                    for (int i = 0; i < rows; i++) {
                        for (int column = 0; column < columnCount; column++) {
                            if (i == 0 || !uniform[column]) {
                                insert.setObject(
                                        ++parameter, storedValue(block.vectors().get(column), row + i));
                            }
                        }
                    }
                    insert.executeUpdate();
                }
            }
        }
    }

    /** A bare {@code ?} takes the next unused number, so the first row's parameters are numbered by column. */
    private static String placeholders(boolean[] uniform, int rows) {
        String later = IntStream.range(0, uniform.length)
                .mapToObj(column -> uniform[column] ? "?" + (column + 1) : "?")
                .collect(Collectors.joining(",", ",(", ")"));
        return "(?" + ",?".repeat(uniform.length - 1) + ")" + later.repeat(rows - 1);
    }

    private static boolean isUniform(Vector vector, int rows) {
        Object first = vector.get(0);
        return IntStream.range(1, rows).allMatch(row -> Objects.equals(first, vector.get(row)));
    }

    /** A SQL function that converts a non-null value to text exactly as Tarn does. */
    org.sqlite.Function toTextFunction(ColumnType from) {
        return new org.sqlite.Function() {
            @Override
            protected void xFunc() throws SQLException {
                Object value = switch (from) {
                    case FLOAT -> value_double(0);
                    case TIMESTAMP -> parseTime(value_text(0));
                    default -> value_long(0);
                };
                result((String) VectorOps.widen(VectorOps.constant(from, value, 1), 1, ColumnType.TEXT)
                        .get(0));
            }
        };
    }

    private @Nullable Long parseTime(String text) {
        long micros = times.parse(text);
        return micros == Timestamps.INVALID ? null : micros;
    }

    @Nullable
    Object storedValue(Vector vector, int row) {
        Object value = vector.get(row);
        if (value instanceof Long micros && vector.type() == ColumnType.TIMESTAMP) {
            return times.format(micros);
        }
        return value instanceof String text ? NulEscaping.encode(text) : value;
    }
}
