package tarn.jdbc;

import java.sql.SQLException;
import java.util.function.Supplier;

/** A database with one writer at a time and any number of readers. Its failures are {@code TarnException}s. */
public interface SqlDatabase {
    /** Runs short statements that see what is committed. */
    <T> T read(SqlRead<T> query);

    /** Runs statements in one transaction, which is on disk when this returns. */
    void commit(SqlWrite update);

    /** Holds the write lock, so that a commit and the change in memory that follows it are one step. */
    <T> T withWriteLock(Supplier<T> work);

    /** The free bytes of the disk that holds its file; {@code Long.MAX_VALUE} if it has no file, or that is unknown. */
    default long freeBytes() {
        return Long.MAX_VALUE;
    }

    default long fileBytes() {
        return 0;
    }

    void close();

    /** Statements that return a value. */
    @FunctionalInterface
    interface SqlRead<T> {
        T run(SqlSession session) throws SQLException;
    }

    /** Statements that change something. */
    @FunctionalInterface
    interface SqlWrite {
        void run(SqlSession session) throws SQLException;
    }
}
