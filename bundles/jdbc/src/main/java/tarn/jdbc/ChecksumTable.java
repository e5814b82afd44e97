package tarn.jdbc;

import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.zip.CRC32C;

/**
 * The table {@code tarn$checksum}, which holds a named checksum for each of a database's small metadata rows. A
 * database of an earlier version lacks it until {@link ReceiptTable#addChecksums} has run.
 */
public final class ChecksumTable {
    private ChecksumTable() {}

    public static boolean exists(SqlSession session) throws SQLException {
        return session.hasTable("tarn$checksum");
    }

    static void create(SqlSession session) throws SQLException {
        session.execute("CREATE TABLE tarn$checksum (name TEXT PRIMARY KEY, value BIGINT NOT NULL)");
    }

    /** Every checksum by name. */
    public static Map<String, Long> readAll(SqlSession session) throws SQLException {
        Map<String, Long> all = new HashMap<>();
        if (exists(session)) {
            session.queryList(
                            "SELECT name, value FROM tarn$checksum",
                            row -> Map.entry(String.valueOf(row.getString(1)), row.getLong(2)))
                    .forEach(row -> all.put(row.getKey(), row.getValue()));
        }
        return all;
    }

    /** Does nothing in a database that lacks the table. */
    public static void put(SqlSession session, String name, long value) throws SQLException {
        if (exists(session)) {
            session.update(
                    "INSERT INTO tarn$checksum VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET value = excluded.value",
                    name,
                    value);
        }
    }

    public static void remove(SqlSession session, String name) throws SQLException {
        if (exists(session)) {
            session.update("DELETE FROM tarn$checksum WHERE name = ?", name);
        }
    }

    public static long compute(String text) {
        return compute(text.getBytes(StandardCharsets.UTF_8));
    }

    static long compute(byte[] bytes) {
        CRC32C crc = new CRC32C();
        crc.update(bytes);
        return crc.getValue();
    }

    /** The failure for a row that does not match its checksum, which its database reports as {@code DAMAGED}. */
    public static SQLException mismatch(String what) {
        return new SQLException(what + " does not match its checksum", SqlExceptions.DATA_CORRUPTED);
    }
}
