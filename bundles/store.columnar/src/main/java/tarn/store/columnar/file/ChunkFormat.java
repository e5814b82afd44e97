package tarn.store.columnar.file;

import java.sql.SQLException;
import tarn.jdbc.FileFormat;
import tarn.jdbc.Session;

/** The tables of a columnar database. */
public final class ChunkFormat {
    /** Version 1 had no rollups. */
    private static final String ROLLUPS = """
            CREATE TABLE rollup (id INTEGER PRIMARY KEY, first INTEGER NOT NULL, last INTEGER NOT NULL);
            CREATE INDEX rollup_by_place ON rollup (first);
            """;

    /** The application id spells "TRNC". */
    public static final FileFormat CURRENT = new FileFormat("columns", 0x54524E43, 2, """
            CREATE TABLE catalog (id INTEGER PRIMARY KEY, name TEXT NOT NULL, columns BLOB NOT NULL);
            CREATE TABLE chunk (place INTEGER PRIMARY KEY, id INTEGER NOT NULL, outline BLOB NOT NULL);
            CREATE TABLE part (id INTEGER PRIMARY KEY, bytes BLOB NOT NULL);
            CREATE TABLE unused (chunk INTEGER PRIMARY KEY);
            """ + ROLLUPS);

    private ChunkFormat() {}

    static boolean hasRollups(Session session) throws SQLException {
        return session.number("PRAGMA user_version") > 1;
    }

    /** A file stays as it is until its first rollup, so one on a full disk still opens. */
    static void allowRollups(Session session) throws SQLException {
        if (!hasRollups(session)) {
            session.execute(ROLLUPS);
            session.execute("PRAGMA user_version = " + CURRENT.version());
        }
    }
}
