package tarn.store.rows.sql;

import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tarn.api.command.Cancellation;
import tarn.api.data.BlockSink;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.data.Rows;
import tarn.api.store.Partitioning;
import tarn.api.store.RowSet;
import tarn.jdbc.SqlDatabase;
import tarn.jdbc.SqlSession;
import tarn.jdbc.SqliteFileFormat;

/** The operations on one database that differ between PostgreSQL and SQLite. */
public interface RowStoreEngine {
    /** Creates the table that lists every table's columns. It is valid in both dialects. */
    String CREATE_CATALOG = """
            CREATE TABLE tarn$column (
                table_name TEXT NOT NULL, ordinal INTEGER NOT NULL, name TEXT NOT NULL, type TEXT NOT NULL,
                PRIMARY KEY (table_name, ordinal));
            """;

    /** The application id spells "TRNR". */
    SqliteFileFormat FORMAT = new SqliteFileFormat("rows", 0x54524E52, 3, CREATE_CATALOG);

    SqlDatabase database();

    SqlDialect dialect();

    /** Creates the database and Tarn's bookkeeping tables if they are missing, and checks the format version. */
    void prepare();

    /** Records that the database has the current format version. */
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

    /** Drops Tarn's index on a column, or another that {@link SqlIdentifiers} names, if it exists. */
    void dropIndex(SqlSession session, String table, String column) throws SQLException;

    /** Users' views and indexes follow the column. */
    void renameColumn(SqlSession session, String table, String column, String name) throws SQLException;

    /**
     * Drops some columns and fills others, without firing users' triggers. A filled column takes the place of one of its
     * name, whose views and indexes it keeps.
     *
     * @param values blocks of the rows' ids and all the filled columns, which are null in any other row
     */
    void replaceColumns(SqlSession session, String table, List<String> dropped, List<Column> filled, Rows values)
            throws SQLException;

    /** Overwrites cells, given as {@link RowEdit#values}. */
    void update(SqlSession session, RowTable table, Rows values) throws SQLException;

    void deleteRows(SqlSession session, RowTable table, RowSet rows) throws SQLException;

    /**
     * Converts a column to a wider type, as {@code VectorOps.widen} would, and drops Tarn's index on it. Users'
     * views, indexes and triggers are kept.
     */
    void widenColumn(SqlSession session, String table, Column column, ColumnType wider) throws SQLException;

    void insert(SqlSession session, RowTable table, Rows rows, @Nullable Partitioning partitioning) throws SQLException;

    /** Deletes rows and runs another change in one transaction, then reclaims the space. Returns the rows deleted. */
    long delete(String table, ParameterizedSql condition, SqlDatabase.SqlWrite inSameTransaction);

    void dropTable(SqlSession session, String table) throws SQLException;

    /** Returns the space of removed rows to the file system. It may take long, but writers can run meanwhile. */
    void reclaimSpace();

    /** Tells {@link #reclaimSpace} that this transaction has changed many of a table's rows. */
    default void markForReclaim(SqlSession session, String table) throws SQLException {}

    /**
     * Pushes the rows of a plan's SELECT.
     *
     * @return false if the database could not compute some value, and nothing was pushed
     */
    boolean select(SqlScanPlan plan, Cancellation cancellation, BlockSink sink);

    /** Whether writers have to wait while {@link #select} runs. */
    boolean selectBlocksWriters();

    /** Copies the database to a file. Returns false if this engine cannot. */
    boolean backup(Path file);
}
