package tarn.store.rows.sqlite;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.ZoneOffset;
import org.sqlite.core.Codes;
import org.sqlite.core.CoreStatement;
import org.sqlite.core.DB;
import tarn.api.data.BlockSink;
import tarn.api.data.ColumnType;
import tarn.api.data.Schema;
import tarn.columns.time.Timestamps;
import tarn.columns.vector.VectorBuilder;
import tarn.store.rows.sql.ResultBlockCollector;

/**
 * Reads a result through the driver's low-level SQLite calls, because a ResultSet locks, checks and boxes each value.
 */
final class SqliteResultReader {
    private final Timestamps times = new Timestamps(ZoneOffset.UTC);
    private final char[] timeBuffer = new char[Timestamps.MAX_PRINTED_BYTES];
    private final ResultBlockCollector rows;
    private final int columnCount;

    SqliteResultReader(Schema columns, BlockSink sink) {
        rows = new ResultBlockCollector(columns, sink);
        columnCount = columns.columns().size();
    }

    void read(PreparedStatement statement) throws SQLException {
        try (ResultSet result = statement.executeQuery()) {
            if (result.next()) {
                statement.unwrap(CoreStatement.class).pointer.<SQLException>safeRunConsume(this::readFromCurrentRow);
            }
        }
        rows.flush();
    }

    private void readFromCurrentRow(DB sqlite, long statement) throws SQLException {
        int status = Codes.SQLITE_ROW;
        while (status == Codes.SQLITE_ROW && addRow(sqlite, statement)) {
            status = sqlite.step(statement);
        }
        if (status != Codes.SQLITE_ROW && status != Codes.SQLITE_DONE) {
            sqlite.throwex(status);
        }
    }

    /** A value that does not have its column's type was written by another program, and reads as null. */
    private boolean addRow(DB sqlite, long statement) throws SQLException {
        for (int i = 0; i < columnCount; i++) {
            VectorBuilder column = rows.column(i);
            ColumnType type = column.type();
            int stored = sqlite.column_type(statement, i);
            if (stored != Codes.SQLITE_NULL && type.text()) {
                rows.addText(i, new String(sqlite.column_blob(statement, i), UTF_8));
            } else if (stored == Codes.SQLITE_TEXT && type == ColumnType.TIMESTAMP) {
                addTime(column, sqlite.column_blob(statement, i));
            } else if (stored != Codes.SQLITE_INTEGER && stored != Codes.SQLITE_FLOAT) {
                column.addNull();
            } else if (type == ColumnType.FLOAT) {
                rows.addFloat(i, sqlite.column_double(statement, i));
            } else {
                long value = sqlite.column_long(statement, i);
                column.addLong(type == ColumnType.BOOL && value != 0 ? 1 : value);
            }
        }
        return rows.endRow();
    }

    private void addTime(VectorBuilder column, byte[] ascii) {
        char[] text = ascii.length <= timeBuffer.length ? timeBuffer : new char[ascii.length];
        for (int i = 0; i < ascii.length; i++) {
            text[i] = (char) ascii[i];
        }
        long micros = times.parse(text, 0, ascii.length);
        if (micros == Timestamps.INVALID) {
            column.addNull();
        } else {
            column.addLong(micros);
        }
    }
}
