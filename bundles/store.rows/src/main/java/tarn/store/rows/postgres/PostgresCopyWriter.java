package tarn.store.rows.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyIn;
import tarn.api.data.Block;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.columns.time.Timestamps;
import tarn.jdbc.SqlSession;
import tarn.store.rows.sql.NulEscaping;
import tarn.store.rows.sql.SqlIdentifiers;

/** Writes blocks with binary COPY. One COPY stays open as long as the table and the columns stay the same. */
final class PostgresCopyWriter {
    /** The signature, no flags and no extension. */
    static final byte[] HEADER = "PGCOPY\n\377\r\n\0\0\0\0\0\0\0\0\0".getBytes(StandardCharsets.ISO_8859_1);

    /** PostgreSQL counts microseconds from the year 2000. */
    static final long POSTGRES_EPOCH = 946_684_800 * Timestamps.SECOND;

    static final int NULL_OR_END = -1;

    private static final int NEVER_BLOCKING_BYTES = 8 << 10;
    private static final int FIXED_FIELD_BYTES = Integer.BYTES + Long.BYTES;

    private final Connection connection;
    private final SendWatchdog watchdog;
    private final ByteBuffer buffer = ByteBuffer.allocate(32 << 10);
    private @Nullable CopyIn copy;
    private String statement = "";
    private long sentBytes;

    PostgresCopyWriter(SqlSession session) {
        connection = session.connection();
        watchdog = new SendWatchdog(
                Duration.ofSeconds(PostgresConnector.STATEMENT_TIMEOUT_SECONDS),
                () -> PostgresConnectionPool.abort(session));
    }

    void write(String relation, Block block) throws SQLException {
        String wanted =
                "COPY " + relation + " (" + SqlIdentifiers.quotedList(block.names()) + ") FROM STDIN (FORMAT binary)";
        if (copy == null || !wanted.equals(statement)) {
            finish();
            copy = connection.unwrap(PGConnection.class).getCopyAPI().copyIn(wanted);
            statement = wanted;
            sentBytes = 0;
            buffer.put(HEADER);
        }
        Vector[] vectors = block.vectors().toArray(Vector[]::new);
        byte[][][] encodedTexts = new byte[vectors.length][][];
        Arrays.setAll(
                encodedTexts,
                i -> new byte[vectors[i] instanceof Vector.Texts texts ? texts.dictionary().length : 0][]);
        for (int row = 0; row < block.rows(); row++) {
            flushIfFull(Short.BYTES);
            buffer.putShort((short) vectors.length);
            for (int column = 0; column < vectors.length; column++) {
                put(vectors[column], row, encodedTexts[column]);
            }
        }
    }

    /** Ends the COPY, if one is open, so that the connection can run other statements. */
    void finish() throws SQLException {
        if (copy != null) {
            flushIfFull(Short.BYTES);
            buffer.putShort((short) NULL_OR_END);
            flush();
            send(0, Objects.requireNonNull(copy)::endCopy);
            copy = null;
        }
    }

    private void put(Vector vector, int row, byte[][] encodedTexts) throws SQLException {
        flushIfFull(FIXED_FIELD_BYTES);
        if (vector.isNull(row)) {
            buffer.putInt(NULL_OR_END);
        } else if (vector instanceof Vector.Doubles doubles) {
            buffer.putInt(Double.BYTES).putDouble(doubles.values()[row]);
        } else if (vector instanceof Vector.Texts texts) {
            int code = texts.codes()[row];
            if (encodedTexts[code] == null) {
                encodedTexts[code] =
                        NulEscaping.encode(texts.dictionary()[code]).getBytes(UTF_8);
            }
            putText(encodedTexts[code]);
        } else {
            long value = ((Vector.Longs) vector).values()[row];
            if (vector.type() == ColumnType.BOOL) {
                buffer.putInt(1).put((byte) value);
            } else {
                buffer.putInt(Long.BYTES)
                        .putLong(vector.type() == ColumnType.TIMESTAMP ? value - POSTGRES_EPOCH : value);
            }
        }
    }

    private void putText(byte[] text) throws SQLException {
        buffer.putInt(text.length);
        flushIfFull(text.length);
        if (text.length <= buffer.remaining()) {
            buffer.put(text);
        } else {
            send(text.length, () -> Objects.requireNonNull(copy).writeToCopy(text, 0, text.length));
        }
    }

    private void flushIfFull(int bytes) throws SQLException {
        if (buffer.remaining() < bytes) {
            flush();
        }
    }

    private void flush() throws SQLException {
        send(buffer.position(), () -> Objects.requireNonNull(copy).writeToCopy(buffer.array(), 0, buffer.position()));
        buffer.clear();
    }

    /** A small COPY fits in the socket's buffer and cannot block, so it needs no watchdog. */
    private void send(int bytes, SendWatchdog.BlockingSend send) throws SQLException {
        sentBytes += bytes;
        if (sentBytes <= NEVER_BLOCKING_BYTES) {
            send.run();
        } else {
            watchdog.watch(send);
        }
    }
}
