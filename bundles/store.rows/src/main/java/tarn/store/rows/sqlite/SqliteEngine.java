package tarn.store.rows.sqlite;

import java.nio.file.Path;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.sqlite.ProgressHandler;
import tarn.api.command.Cancellation;
import tarn.api.data.BlockSink;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.data.Rows;
import tarn.api.data.Schema;
import tarn.api.error.TarnException;
import tarn.api.store.Partitioning;
import tarn.api.store.RowSet;
import tarn.jdbc.SqlDatabase;
import tarn.jdbc.SqlSession;
import tarn.jdbc.SqliteDatabase;
import tarn.store.rows.sql.ParameterizedSql;
import tarn.store.rows.sql.RowStoreEngine;
import tarn.store.rows.sql.RowTable;
import tarn.store.rows.sql.SqlBlockWriter;
import tarn.store.rows.sql.SqlDialect;
import tarn.store.rows.sql.SqlIdentifiers;
import tarn.store.rows.sql.SqlScanPlan;

/** Keeps the row store's tables in a SQLite file, or in memory. */
public final class SqliteEngine implements RowStoreEngine {
    private static final Logger LOG = LoggerFactory.getLogger(SqliteEngine.class);
    private static final int STEPS_BETWEEN_CHECKS = 20_000;

    private final SqliteDatabase file;
    private final SqlDialect dialect = new SqliteDialect();

    public SqliteEngine(SqliteDatabase file) {
        this.file = file;
    }

    @Override
    public SqlDatabase database() {
        return file;
    }

    @Override
    public SqlDialect dialect() {
        return dialect;
    }

    @Override
    public void prepare() {
        // Opening the file has already created the tables and checked the version.
        file.sortOnDisk();
    }

    @Override
    public void createIndexes(SqlSession session, RowTable table) throws SQLException {
        Map<String, List<String>> indexes = new LinkedHashMap<>();
        table.timeColumn().ifPresent(time -> indexes.put(time, List.of(time)));
        if (table.hasRowIds()) {
            indexes.put(Column.ROW_ID.name(), List.of(Column.ROW_ID.name()));
        }
        if (!table.keyIndexColumns().isEmpty()) {
            indexes.put(SqlIdentifiers.KEY_INDEX, table.keyIndexColumns());
        }
        for (Map.Entry<String, List<String>> index : indexes.entrySet()) {
            session.execute("CREATE INDEX IF NOT EXISTS %s ON %s (%s)"
                    .formatted(
                            index(table.name(), index.getKey()),
                            dialect.quotedTable(table.name()),
                            SqlIdentifiers.quotedList(index.getValue())));
        }
    }

    @Override
    public void dropIndex(SqlSession session, String table, String column) throws SQLException {
        session.execute("DROP INDEX IF EXISTS " + index(table, column));
    }

    @Override
    public void renameColumn(SqlSession session, String table, String column, String name) throws SQLException {
        // Otherwise a user's view that is broken already, on any table, would stop it.
        session.execute("PRAGMA writable_schema = ON");
        try {
            session.execute("ALTER TABLE %s RENAME COLUMN %s TO %s"
                    .formatted(
                            dialect.quotedTable(table),
                            SqlIdentifiers.quotedName(column),
                            SqlIdentifiers.quotedName(name)));
        } finally {
            session.execute("PRAGMA writable_schema = OFF");
        }
    }

    @Override
    public void replaceColumns(SqlSession session, String table, List<String> dropped, List<Column> filled, Rows values)
            throws SQLException {
        for (Column column : filled) {
            dropIndex(session, table, column.name());
        }
        RowTable changed = new RowTable(
                table,
                new Schema(Stream.concat(RowSet.ID_COLUMNS.stream(), filled.stream())
                        .toList()));
        new SqliteTableRebuild(session, dialect, table)
                .replaceColumns(dropped, filled, inner -> update(inner, changed, values));
    }

    @Override
    public void update(SqlSession session, RowTable table, Rows values) throws SQLException {
        SqlBlockWriter.writeAll(table, values, new SqliteRowEditor(session, dialect.quotedTable(table.name()))::update);
    }

    @Override
    public void deleteRows(SqlSession session, RowTable table, RowSet rows) throws SQLException {
        new SqliteRowEditor(session, dialect.quotedTable(table.name())).delete(rows);
    }

    @Override
    public void upgradeFormatVersion(SqlSession session) throws SQLException {
        session.execute("PRAGMA user_version = " + FORMAT.version());
    }

    @Override
    public void widenColumn(SqlSession session, String table, Column column, ColumnType wider) throws SQLException {
        dropIndex(session, table, column.name());
        new SqliteTableRebuild(session, dialect, table).widen(column, wider);
    }

    @Override
    public void insert(SqlSession session, RowTable table, Rows rows, @Nullable Partitioning partitioning)
            throws SQLException {
        SqliteBlockInserter values = new SqliteBlockInserter();
        SqlBlockWriter.writeAll(
                table, rows, block -> values.insert(session.connection(), dialect.quotedTable(table.name()), block));
    }

    @Override
    public long delete(String table, ParameterizedSql condition, SqlDatabase.SqlWrite inSameTransaction) {
        AtomicLong deleted = new AtomicLong();
        file.commit(session -> {
            String sql = "DELETE FROM " + dialect.quotedTable(table) + " WHERE " + condition.text();
            try (PreparedStatement delete = session.connection().prepareStatement(sql)) {
                bind(delete, condition);
                deleted.set(delete.executeLargeUpdate());
            }
            inSameTransaction.run(session);
        });
        reclaimSpace();
        return deleted.get();
    }

    @Override
    public void dropTable(SqlSession session, String table) throws SQLException {
        session.execute("DROP TABLE IF EXISTS " + dialect.quotedTable(table));
    }

    @Override
    public boolean select(SqlScanPlan plan, Cancellation cancellation, BlockSink sink) {
        ParameterizedSql select = plan.select();
        return file.stream(session -> {
            AtomicBoolean stopped = new AtomicBoolean();
            ProgressHandler.setHandler(session.connection(), STEPS_BETWEEN_CHECKS, new ProgressHandler() {
                @Override
                protected int progress() {
                    return stopped.get() ? 1 : 0;
                }
            });
            try (var registration = cancellation.onCancel(() -> stopped.set(true));
                    PreparedStatement statement = session.connection().prepareStatement(select.text())) {
                bind(statement, select);
                new SqliteResultReader(plan.columns(), sink).read(statement);
                return true;
            } catch (SQLException failure) {
                cancellation.check();
                throw failure;
            } finally {
                ProgressHandler.clearHandler(session.connection());
            }
        });
    }

    @Override
    public boolean selectBlocksWriters() {
        return file.inMemory();
    }

    @Override
    public boolean backup(Path target) {
        file.backup(target);
        return true;
    }

    /** The list may end with unused parameters, from expressions that were translated but not pushed down. */
    private static void bind(PreparedStatement statement, ParameterizedSql sql) throws SQLException {
        for (int i = 0; i < statement.getParameterMetaData().getParameterCount(); i++) {
            statement.setDouble(i + 1, sql.parameters().get(i));
        }
    }

    private static String index(String table, String column) {
        return SqlIdentifiers.indexName(SqlIdentifiers.storedName(table), column);
    }

    /** A failure is only logged: the rows are already deleted, and free pages in the file are reused. */
    @Override
    public void reclaimSpace() {
        try {
            boolean more = true;
            while (more) {
                more = file.shrink();
            }
        } catch (TarnException failure) {
            LOG.warn(
                    "Cannot shrink the database file. The next deletion will try again. Cause: {}",
                    failure.getMessage());
        }
    }
}
