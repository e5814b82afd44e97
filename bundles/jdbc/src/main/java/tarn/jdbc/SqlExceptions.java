package tarn.jdbc;

import java.sql.SQLException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import org.sqlite.SQLiteErrorCode;
import org.sqlite.SQLiteException;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;

/** Translates a database's failures into errors that name the cause and the remedy. */
public final class SqlExceptions {
    /** PostgreSQL's state for damaged data, which Tarn's own checksums use for both kinds of database. */
    public static final String DATA_CORRUPTED = "XX001";

    private static final int LOCK_TIMEOUT_MILLIS = 5_000;

    private static final String REMEDY = "Stop the node, and put a backup in the file's place or move it away: "
            + "what is then missing is restored from a replica or the archive.";

    private SqlExceptions() {}

    static TarnException translate(String database, SQLException failure) {
        if (DATA_CORRUPTED.equals(failure.getSQLState())) {
            return new TarnException(
                    ErrorCode.DAMAGED,
                    "Database '" + database + "' is damaged: " + failure.getMessage() + ". " + REMEDY,
                    failure);
        }
        SQLiteErrorCode code =
                failure instanceof SQLiteException known ? known.getResultCode() : SQLiteErrorCode.UNKNOWN_ERROR;
        return switch (code) {
            // A quota or a limit on file size shows as a failed write.
            case SQLITE_FULL, SQLITE_IOERR_WRITE, SQLITE_IOERR_SHMSIZE, SQLITE_IOERR_SHMOPEN ->
                new TarnException(
                        ErrorCode.DISK_FULL,
                        "Cannot write to database '" + database + "': the disk is full or takes no more writes. "
                                + "Free some space and try again.",
                        failure);
            case SQLITE_BUSY, SQLITE_BUSY_RECOVERY, SQLITE_BUSY_SNAPSHOT, SQLITE_BUSY_TIMEOUT, SQLITE_LOCKED ->
                new TarnException(
                        ErrorCode.BUSY,
                        "Database '" + database + "' is locked by another program. Close it there and try again.",
                        failure);
            case SQLITE_NOTADB, SQLITE_CORRUPT, SQLITE_CORRUPT_INDEX, SQLITE_CORRUPT_SEQUENCE, SQLITE_CORRUPT_VTAB ->
                new TarnException(
                        ErrorCode.DAMAGED,
                        "The file of database '" + database + "' is damaged or is no database. " + REMEDY,
                        failure);
            default -> TarnException.of("use database '" + database + "'", failure);
        };
    }

    /** Takes a write lock, or fails after a few seconds with {@code BUSY}. */
    public static void lockOrFail(Lock lock, String database) {
        try {
            if (lock.tryLock(LOCK_TIMEOUT_MILLIS, TimeUnit.MILLISECONDS)) {
                return;
            }
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        }
        throw new TarnException(
                ErrorCode.BUSY, "Database '" + database + "' is not keeping up with writes. Try again shortly.");
    }

    public static TarnException databaseClosed(String database) {
        return new TarnException(
                ErrorCode.DATABASE_NOT_CONNECTED,
                "Database '" + database + "' was closed meanwhile. Connect it and try again.");
    }
}
