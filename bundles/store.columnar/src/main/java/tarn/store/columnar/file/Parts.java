package tarn.store.columnar.file;

import java.sql.SQLException;
import java.util.List;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.jdbc.Session;

/**
 * The statements on the BLOBs that chunks are made of. A chunk that no table lists, either not yet or no longer, is
 * marked as unused, so a crash leaves nothing behind that the next start cannot find.
 */
public final class Parts {
    /** A part's key is its chunk's id and then its number. */
    private static final int NUMBER_BITS = 20;

    private static final int LAST_NUMBER = (1 << NUMBER_BITS) - 1;

    private Parts() {}

    public static void add(Session session, long chunk, int number, byte[] bytes) throws SQLException {
        session.update("INSERT INTO part VALUES (?, ?)", key(chunk, number), bytes);
    }

    public static byte[] read(Session session, long chunk, int number) throws SQLException {
        return session.first("SELECT bytes FROM part WHERE id = ?", row -> row.getBytes(1), key(chunk, number))
                .orElseThrow(() -> new TarnException(
                        ErrorCode.INTERNAL,
                        "Part " + number + " of chunk " + chunk + " is missing. Restore the database from a backup."));
    }

    public static long lastChunk(Session session) throws SQLException {
        return session.number("SELECT max(id) FROM part") >> NUMBER_BITS;
    }

    public static List<Long> unused(Session session) throws SQLException {
        return session.list("SELECT chunk FROM unused", row -> row.getLong(1));
    }

    public static void markUnused(Session session, long chunk) throws SQLException {
        session.update("INSERT INTO unused VALUES (?)", chunk);
    }

    public static void unmark(Session session, long chunk) throws SQLException {
        session.update("DELETE FROM unused WHERE chunk = ?", chunk);
    }

    public static void purge(Session session, long chunk) throws SQLException {
        session.update("DELETE FROM part WHERE id BETWEEN ? AND ?", key(chunk, 0), key(chunk, LAST_NUMBER));
        unmark(session, chunk);
    }

    private static long key(long chunk, int number) {
        return chunk << NUMBER_BITS | number;
    }
}
