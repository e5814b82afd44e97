package tarn.store.columnar.file;

import java.sql.SQLException;
import java.util.UUID;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;

/** Lays out a new file, and refuses one that this store cannot read. */
final class FileFormat {
    private static final int VERSION = 1;

    /** "TRNC" in the file's header. */
    private static final int APPLICATION_ID = 0x54524E43;

    private static final String TABLES = """
            CREATE TABLE identity (incarnation TEXT NOT NULL, dropped_sequence INTEGER NOT NULL);
            CREATE TABLE catalog (id INTEGER PRIMARY KEY, name TEXT NOT NULL, columns BLOB NOT NULL);
            CREATE TABLE chunk (place INTEGER PRIMARY KEY, id INTEGER NOT NULL, outline BLOB NOT NULL);
            CREATE TABLE part (id INTEGER PRIMARY KEY, bytes BLOB NOT NULL);
            CREATE TABLE unused (chunk INTEGER PRIMARY KEY);
            CREATE TABLE receipt (
                sequence INTEGER PRIMARY KEY, member INTEGER NOT NULL, batch INTEGER NOT NULL,
                table_name TEXT NOT NULL, source TEXT NOT NULL, hash TEXT NOT NULL, instructions TEXT NOT NULL,
                file_time INTEGER NOT NULL, row_count INTEGER NOT NULL, last_row_id INTEGER NOT NULL,
                notes BLOB NOT NULL);
            CREATE UNIQUE INDEX receipt_by_batch ON receipt (member, batch);
            CREATE INDEX receipt_by_row ON receipt (table_name, member, last_row_id);
            CREATE INDEX receipt_by_hash ON receipt (table_name, hash) WHERE hash <> '0';
            """;

    private FileFormat() {}

    /** Leaves a file that it refuses untouched. */
    static void prepare(Session session, String database) throws SQLException {
        boolean empty = session.number("SELECT count(*) FROM sqlite_schema") == 0;
        if (empty) {
            // This has to come before the first page is written.
            session.execute("PRAGMA auto_vacuum = INCREMENTAL");
        } else {
            check(session, database);
        }
        session.execute("PRAGMA journal_mode = WAL");
        if (empty) {
            session.execute("BEGIN IMMEDIATE");
            session.execute(TABLES);
            session.update(
                    "INSERT INTO identity VALUES (?, 0)", UUID.randomUUID().toString());
            session.execute("PRAGMA application_id = " + APPLICATION_ID);
            session.execute("PRAGMA user_version = " + VERSION);
            session.execute("COMMIT");
        }
    }

    static String incarnation(Session session) throws SQLException {
        return session.first("SELECT incarnation FROM identity", row -> row.getString(1))
                .orElseThrow();
    }

    private static void check(Session session, String database) throws SQLException {
        if (session.number("PRAGMA application_id") != APPLICATION_ID) {
            throw new TarnException(
                    ErrorCode.BAD_OPTION,
                    "The file of database '" + database + "' holds ordinary tables, not column chunks. "
                            + "Connect it with layout = rows, or use another name.");
        }
        long version = session.number("PRAGMA user_version");
        if (version > VERSION) {
            throw new TarnException(
                    ErrorCode.NEWER_FORMAT,
                    "Database '" + database + "' is in columnar format version " + version
                            + ", and this node reads up to version " + VERSION + ". Upgrade this node.");
        }
    }
}
