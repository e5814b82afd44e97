package tarn.store.rows.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.sql.SQLException;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyOut;
import tarn.api.command.Cancellation;
import tarn.api.data.ColumnType;
import tarn.columns.vector.VectorBuilder;
import tarn.jdbc.SqlSession;
import tarn.store.rows.sql.ResultBlockCollector;

/** Reads a SELECT by binary COPY. Unlike a cursor, that streams and still lets the server work in parallel. */
final class PostgresCopyReader {
    private final SqlSession session;
    private final ResultBlockCollector rows;
    private final int columnCount;

    /** Set when the statement has ended. A later cancellation must not abort the session, which may be reused. */
    private boolean finished;

    PostgresCopyReader(SqlSession session, ResultBlockCollector rows, int columnCount) {
        this.session = session;
        this.rows = rows;
        this.columnCount = columnCount;
    }

    /** Reads all rows, or aborts the session once no more are wanted. The caller must flush the collector. */
    void read(String select, Cancellation cancellation) throws SQLException {
        PostgresConnector.disableTimeout(session);
        try (var registration = cancellation.onCancel(this::cancelAndAbort)) {
            CopyOut copy = connection().getCopyAPI().copyOut("COPY (" + select + ") TO STDOUT (FORMAT binary)");
            // Each message is one row, and the first also has the header.
            int skip = PostgresCopyWriter.HEADER.length;
            for (byte[] message = copy.readFromCopy(); message != null; message = copy.readFromCopy()) {
                ByteBuffer row = ByteBuffer.wrap(message).position(skip);
                skip = 0;
                if (row.getShort() != PostgresCopyWriter.NULL_OR_END && !addRow(row)) {
                    cancelAndAbort();
                    return;
                }
            }
        } finally {
            synchronized (this) {
                finished = true;
            }
        }
    }

    private boolean addRow(ByteBuffer row) throws SQLException {
        for (int i = 0; i < columnCount; i++) {
            VectorBuilder column = rows.column(i);
            ColumnType type = column.type();
            int length = row.getInt();
            if (length == PostgresCopyWriter.NULL_OR_END) {
                column.addNull();
            } else if (type.text()) {
                rows.addText(i, new String(row.array(), row.arrayOffset() + row.position(), length, UTF_8));
                row.position(row.position() + length);
            } else if (length != (type == ColumnType.BOOL ? 1 : Long.BYTES)) {
                throw new SQLException("a column no longer has its type", "42703");
            } else if (type == ColumnType.FLOAT) {
                rows.addFloat(i, row.getDouble());
            } else if (type == ColumnType.TIMESTAMP) {
                addTime(column, row.getLong());
            } else {
                column.addLong(type == ColumnType.BOOL ? row.get() : row.getLong());
            }
        }
        return rows.endRow();
    }

    /** The extreme longs mean infinity, which another program may have stored. They read as null. */
    private static void addTime(VectorBuilder column, long stored) {
        if (stored == Long.MIN_VALUE || stored == Long.MAX_VALUE) {
            column.addNull();
        } else {
            column.addLong(stored + PostgresCopyWriter.POSTGRES_EPOCH);
        }
    }

    /** Cancels the query first, because a busy server does not notice a closed socket. */
    private synchronized void cancelAndAbort() {
        if (finished) {
            return;
        }
        try {
            connection().cancelQuery();
        } catch (SQLException unreachable) {
            // The session is aborted regardless.
        }
        PostgresConnectionPool.abort(session);
    }

    private PGConnection connection() throws SQLException {
        return session.connection().unwrap(PGConnection.class);
    }
}
