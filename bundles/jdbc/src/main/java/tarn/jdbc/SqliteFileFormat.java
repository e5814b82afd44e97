package tarn.jdbc;

import java.sql.SQLException;
import java.util.List;
import java.util.regex.Pattern;
import org.slf4j.LoggerFactory;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;

/**
 * Initialises a new SQLite file for a store, and refuses one that the store cannot read.
 *
 * @param applicationId marks the file's header: "TRN" and a letter for the layout
 * @param tables the statements that create the store's own tables
 */
public record SqliteFileFormat(String layout, int applicationId, int version, String tables) {
    /** No release will number a format this high. */
    private static final int VERSION_LIMIT = 32;

    private static final Pattern TABLE_NAME = Pattern.compile("CREATE TABLE (\\S+)");
    private static final String DAMAGED_HEADER_HINT =
            " If that cannot be so, the file's header is damaged: restore a backup, or move the file away and restart, and the node restores the rows that a replica or its archive holds.";

    /** Refuses a database that a later version of the store has written. */
    public void checkVersion(String database, long found) {
        checkVersion(database, found, "");
    }

    private void checkVersion(String database, long found, String otherCause) {
        if (found > version) {
            throw new TarnException(
                    ErrorCode.NEWER_FORMAT,
                    "Database '" + database + "' is in version " + found + " of the " + layout
                            + " format, and this node reads up to version " + version + ". Upgrade this node."
                            + otherCause);
        }
    }

    /** A file that is refused is not modified. */
    void prepare(SqlSession session, String database) throws SQLException {
        boolean empty = session.queryLong("SELECT count(*) FROM sqlite_schema") == 0;
        if (empty) {
            // This has to come before the first page is written.
            session.execute("PRAGMA auto_vacuum = INCREMENTAL");
        } else {
            repairHeader(session, database);
            checkLayout(database, session.queryLong("PRAGMA application_id"));
            checkVersion(database, session.queryLong("PRAGMA user_version"), DAMAGED_HEADER_HINT);
        }
        session.execute("PRAGMA journal_mode = WAL");
        if (empty) {
            session.execute("BEGIN IMMEDIATE");
            session.execute(tables);
            ReceiptTable.create(session, "INTEGER", "BLOB");
            session.execute("PRAGMA application_id = " + applicationId);
            session.execute("PRAGMA user_version = " + version);
            session.execute("COMMIT");
        } else if (!ReceiptPackTable.isInSqliteFile(session)) {
            addReceiptPacks(session);
        }
    }

    /** On a full disk the file stays as it is, and its receipts are packed after a later start. */
    private void addReceiptPacks(SqlSession session) {
        try {
            session.execute("BEGIN IMMEDIATE");
            ReceiptTable.createPacks(session, "INTEGER", "BLOB");
            session.execute("PRAGMA user_version = " + version);
            session.execute("COMMIT");
        } catch (SQLException deferred) {
            try {
                session.execute("ROLLBACK");
            } catch (SQLException alreadyOver) {
                // After a failed write, SQLite has rolled back by itself.
            }
        }
    }

    /** Repairs one flipped bit, provided that no other release or program can have written that header. */
    private void repairHeader(SqlSession session, String database) throws SQLException {
        int foundId = (int) session.queryLong("PRAGMA application_id");
        int foundVersion = (int) session.queryLong("PRAGMA user_version");
        boolean oneBit = Integer.bitCount(foundId ^ applicationId) + Integer.bitCount(foundVersion ^ version) == 1;
        boolean possibleVersion = foundVersion != version && foundVersion >= 0 && foundVersion < VERSION_LIMIT;
        if (oneBit && !possibleVersion && hasOwnTables(session)) {
            session.execute(
                    foundId != applicationId
                            ? "PRAGMA application_id = " + applicationId
                            : "PRAGMA user_version = " + version);
            LoggerFactory.getLogger(SqliteFileFormat.class)
                    .warn(
                            "A flipped bit in the header of database '{}' is put right. To check the rest, run: test data",
                            database);
        }
    }

    private boolean hasOwnTables(SqlSession session) throws SQLException {
        List<String> found =
                session.queryList("SELECT name FROM sqlite_schema", row -> String.valueOf(row.getString(1)));
        return found.contains("tarn$receipt")
                && TABLE_NAME.matcher(tables).results().allMatch(name -> found.contains(name.group(1)));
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
                ErrorCode.BAD_OPTION,
                "The file of database '" + database + "' " + remedy + ", or use another name." + DAMAGED_HEADER_HINT);
    }
}
