package tarn.store.rows.sql;

import java.nio.file.Path;
import java.sql.SQLException;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tarn.api.command.Cancellation;
import tarn.api.data.BlockSink;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.data.Rows;
import tarn.api.store.Partitioning;
import tarn.jdbc.SqlDatabase;
import tarn.jdbc.SqlSession;
import tarn.jdbc.SqliteFileFormat;

/** What differs between keeping tables in PostgreSQL and in SQLite, for one database. */
public interface RowStoreEngine {
    /** The table of every table's columns, in both dialects. */
    String CREATE_CATALOG = """
            CREATE TABLE tarn$column (
                table_name TEXT NOT NULL, ordinal INTEGER NOT NULL, name TEXT NOT NULL, type TEXT NOT NULL,
                PRIMARY KEY (table_name, ordinal));
            """;

    /** The application id spells "TRNR". */
    SqliteFileFormat FORMAT = new SqliteFileFormat("rows", 0x54524E52, 2, CREATE_CATALOG);

    SqlDatabase database();

    SqlDialect dialect();

    /** Makes sure that the database and Tarn's own tables are there, and in a version that this node reads. */
    void prepare();

    /** Records that the database is now in the present version of the format. */
    void upgradeFormatVersion(SqlSession session) throws SQLException;

    default void createTable(SqlSession session, RowTable table) throws SQLException {
        session.execute(table.schema().columns().stream()
                .map(column -> SqlIdentifiers.quotedName(column.name()) + " "
                        + dialect().columnType(column.type()))
                .collect(Collectors.joining(", ", "CREATE TABLE " + dialect().quotedTable(table.name()) + " (", ")")));
    }

    default void addColumn(SqlSession session, String table, Column column) throws SQLException {
        session.execute("ALTER TABLE %s ADD COLUMN %s %s"
                .formatted(
                        dialect().quotedTable(table),
                        SqlIdentifiers.quotedName(column.name()),
                        dialect().columnType(column.type())));
    }

    /** Creates whichever of a table's indexes are missing. */
    void createIndexes(SqlSession session, RowTable table) throws SQLException;

    /** Rewrites a column in a wider type, as {@code Vectors.convert} would, and drops Tarn's index on it. Users' views, indexes and triggers stay. */
    void widenColumn(SqlSession session, String table, Column column, ColumnType wider) throws SQLException;

    void insert(SqlSession session, RowTable table, Rows rows, @Nullable Partitioning partitioning) throws SQLException;

    /** Deletes rows and makes another change in one transaction, then gives the space back. Returns how many. */
    long delete(String table, ParameterizedSql condition, SqlDatabase.SqlWrite inSameTransaction);

    void dropTable(SqlSession session, String table) throws SQLException;

    /** Returns the space of dropped tables to the file system. It may take long, but lets writers take turns. */
    void reclaimSpace();

    /**
     * Pushes the rows of a plan's SELECT.
     *
     * @return false if the database could not compute some value, and nothing was pushed
     */
    boolean select(SqlScanPlan plan, Cancellation cancellation, BlockSink sink);

    /** Whether writers have to wait while {@link #select} runs. */
    boolean selectBlocksWriters();

    /** As {@code Storage.backup}. */
    boolean backup(Path file);
}
