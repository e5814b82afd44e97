package tarn.jdbc;

import java.sql.SQLException;
import java.util.Optional;
import java.util.Set;
import org.sqlite.SQLiteErrorCode;
import org.sqlite.SQLiteException;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;

/** Asks SQLite whether a file's tables and indexes are intact. */
public final class SqliteIntegrityCheck {
    /** Our statements are fixed, so even "no such column" or a broken constraint means that the file has changed. */
    private static final Set<Integer> DAMAGE_CODES = Set.of(
            SQLiteErrorCode.SQLITE_ERROR.code,
            SQLiteErrorCode.SQLITE_CORRUPT.code,
            SQLiteErrorCode.SQLITE_TOOBIG.code,
            SQLiteErrorCode.SQLITE_CONSTRAINT.code,
            SQLiteErrorCode.SQLITE_MISMATCH.code,
            SQLiteErrorCode.SQLITE_NOTADB.code,
            SQLiteErrorCode.SQLITE_IOERR_READ.code,
            SQLiteErrorCode.SQLITE_IOERR_CORRUPTFS.code);

    private SqliteIntegrityCheck() {}

    /** The first fault; empty if there is none. */
    public static Optional<String> run(SqliteDatabase file) {
        file.dropPageCaches();
        try {
            return file.stream(session -> session.queryFirst("PRAGMA integrity_check(1)", row -> row.getString(1)))
                    .filter(verdict -> !verdict.equals("ok"))
                    .map(verdict -> verdict.replace("*** in database main ***", "")
                            .strip()
                            .replace('\n', ' '));
        } catch (TarnException failure) {
            if (indicatesDamage(failure)) {
                return Optional.of("SQLite cannot read all of it");
            }
            throw failure;
        }
    }

    /**
     * Whether a fixed statement failed because of the file's content, and not because of a lock, a full disk or the
     * like.
     */
    public static boolean indicatesDamage(TarnException failure) {
        return failure.code() == ErrorCode.DAMAGED
                || (failure.getCause() instanceof SQLException cause && indicatesDamage(cause));
    }

    public static boolean indicatesDamage(SQLException failure) {
        // SQLite has one code for a missing column and for a transaction that an earlier failure has ended.
        return failure instanceof SQLiteException known
                && !String.valueOf(known.getMessage()).contains("transaction")
                && (DAMAGE_CODES.contains(known.getErrorCode()) || DAMAGE_CODES.contains(known.getResultCode().code));
    }
}
