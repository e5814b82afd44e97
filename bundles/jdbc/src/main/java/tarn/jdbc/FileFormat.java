package tarn.jdbc;

import java.sql.SQLException;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;

/**
 * Lays out a new SQLite file for a store, and refuses one that the store cannot read.
 *
 * @param applicationId marks the file's header: "TRN" and a letter for the layout
 * @param tables the statements that create the store's own tables
 */
public record FileFormat(String layout, int applicationId, int version, String tables) {
    /** Refuses a database that a later version of the store has written. */
    public void checkVersion(String database, long found) {
        if (found > version) {
            throw new TarnException(
                    ErrorCode.NEWER_FORMAT,
                    "Database '" + database + "' is in version " + found + " of the " + layout
                            + " format, and this node reads up to version " + version + ". Upgrade this node.");
        }
    }

    /** Leaves a file that it refuses untouched. */
    void prepare(Session session, String database) throws SQLException {
        boolean empty = session.number("SELECT count(*) FROM sqlite_schema") == 0;
        if (empty) {
            // This has to come before the first page is written.
            session.execute("PRAGMA auto_vacuum = INCREMENTAL");
        } else {
            checkLayout(database, session.number("PRAGMA application_id"));
            checkVersion(database, session.number("PRAGMA user_version"));
        }
        session.execute("PRAGMA journal_mode = WAL");
        if (empty) {
            session.execute("BEGIN IMMEDIATE");
            session.execute(tables);
            Receipts.create(session, "INTEGER", "BLOB");
            session.execute("PRAGMA application_id = " + applicationId);
            session.execute("PRAGMA user_version = " + version);
            session.execute("COMMIT");
        }
    }

    private void checkLayout(String database, long found) {
        if (found == applicationId) {
            return;
        }
        String remedy = found >> Byte.SIZE == applicationId >> Byte.SIZE
                ? "is not in the " + layout + " layout. Connect it with layout = "
                        + (layout.equals("rows") ? "columns" : "rows")
                : "was made by another program. Move it away";
        throw new TarnException(
                ErrorCode.BAD_OPTION, "The file of database '" + database + "' " + remedy + ", or use another name.");
    }
}
