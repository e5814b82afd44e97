package tarn.store.rows.postgres;

import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import tarn.api.command.Cancellation;
import tarn.api.data.BlockSink;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.data.Rows;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.store.Database;
import tarn.api.store.Partitioning;
import tarn.api.store.RowSet;
import tarn.jdbc.ReceiptTable;
import tarn.jdbc.SqlDatabase;
import tarn.jdbc.SqlSession;
import tarn.store.rows.sql.ParameterizedSql;
import tarn.store.rows.sql.ResultBlockCollector;
import tarn.store.rows.sql.RowStoreEngine;
import tarn.store.rows.sql.RowTable;
import tarn.store.rows.sql.SqlBlockWriter;
import tarn.store.rows.sql.SqlDialect;
import tarn.store.rows.sql.SqlIdentifiers;
import tarn.store.rows.sql.SqlScanPlan;

/** Keeps the row store's tables in a PostgreSQL database. It connects on first use. */
public final class PostgresEngine implements RowStoreEngine {
    /** The first version that has date_bin. */
    private static final int MIN_SERVER_VERSION = 14;

    /** Marks a dropped table that was kept, empty, because users' views depend on it. */
    private static final String DROPPED_CONSTRAINT = "tarn$dropped";

    private final PostgresConnector connector;
    private final PostgresConnectionPool pool;
    private final PostgresSpaceReclaimer reclaimer;
    private volatile SqlDialect dialect = new PostgresDialect(true);

    public PostgresEngine(Database database, int node) {
        connector = new PostgresConnector(database, node);
        pool = new PostgresConnectionPool(connector);
        reclaimer = new PostgresSpaceReclaimer(pool);
    }

    @Override
    public SqlDatabase database() {
        return pool;
    }

    @Override
    public SqlDialect dialect() {
        return dialect;
    }

    @Override
    public void prepare() {
        try {
            createIfMissing();
        } catch (SQLException failure) {
            throw connector.translate(failure);
        }
        pool.commit(session -> {
            checkServer(session);
            if (session.queryLong("SELECT count(to_regclass('public.tarn$format'))") == 0) {
                session.execute(CREATE_CATALOG + "CREATE TABLE tarn$format (version INTEGER NOT NULL)");
                session.update("INSERT INTO tarn$format VALUES (?)", FORMAT.version());
                ReceiptTable.create(session, "BIGINT", "BYTEA");
            }
            FORMAT.checkVersion(connector.database().name(), session.queryLong("SELECT version FROM tarn$format"));
            if (session.queryLong("SELECT count(to_regclass('public.tarn$receipt_pack'))") == 0) {
                ReceiptTable.createPacks(session, "BIGINT", "BYTEA");
                upgradeFormatVersion(session);
            }
        });
    }

    /** Drops Tarn's bookkeeping tables, and then the database unless it holds another program's tables. */
    public void destroy() {
        try {
            boolean empty = pool.use(session -> {
                session.execute("DROP TABLE IF EXISTS tarn$column, tarn$property, tarn$receipt, tarn$receipt_pack,"
                        + " tarn$receipt_hash, tarn$identity, tarn$checksum, tarn$format");
                return session.queryLong("SELECT count(*) FROM pg_class WHERE oid >= 16384") == 0;
            });
            pool.close();
            if (empty) {
                connector.executeAdminStatement(
                        "DROP DATABASE IF EXISTS " + SqlIdentifiers.quote(connector.storedName()) + " WITH (FORCE)");
            }
        } catch (SQLException failure) {
            // 42501 is insufficient privilege. A database that the user does not own is left in place, empty.
            if (!PostgresConnector.sqlState(failure).equals("42501")) {
                throw connector.translate(failure);
            }
        } finally {
            pool.close();
        }
    }

    @Override
    public void createIndexes(SqlSession session, RowTable table) throws SQLException {
        PostgresConnector.disableTimeout(session);
        for (String relation : PostgresPartitionWriter.relations(session, table.name())) {
            PostgresPartitionWriter.createIndexes(session, table, relation);
        }
    }

    @Override
    public void dropIndex(SqlSession session, String table, String column) throws SQLException {
        PostgresConnector.disableTimeout(session);
        for (String relation : PostgresPartitionWriter.relations(session, table)) {
            session.execute("DROP INDEX IF EXISTS public." + SqlIdentifiers.indexName(relation, column));
        }
    }

    @Override
    public void renameColumn(SqlSession session, String table, String column, String name) throws SQLException {
        new PostgresColumnEditor(session, dialect, table).rename(column, name);
    }

    @Override
    public void replaceColumns(SqlSession session, String table, List<String> dropped, List<Column> filled, Rows values)
            throws SQLException {
        PostgresConnector.disableTimeout(session);
        for (Column column : filled) {
            dropIndex(session, table, column.name());
        }
        new PostgresColumnEditor(session, dialect, table).replace(dropped, filled, values);
        markForReclaim(session, table);
    }

    @Override
    public void update(SqlSession session, RowTable table, Rows values) throws SQLException {
        new PostgresRowUpdater(session, dialect, table).run(values);
    }

    @Override
    public void deleteRows(SqlSession session, RowTable table, RowSet rows) throws SQLException {
        PostgresRowDeleter.deleteRows(session, table, rows);
    }

    @Override
    public void markForReclaim(SqlSession session, String table) throws SQLException {
        reclaimer.markChanged(session, table);
    }

    @Override
    public void widenColumn(SqlSession session, String table, Column column, ColumnType wider) throws SQLException {
        dropIndex(session, table, column.name());
        PostgresPartitionWriter.dropRangeChecks(session, table, column.name());
        new PostgresColumnTypeChange(session, table, column.name())
                .run(
                        dialect.columnType(column.type()),
                        dialect.columnType(wider),
                        name -> PostgresDialect.widenExpression(new Column(name, column.type()), wider));
    }

    @Override
    public void upgradeFormatVersion(SqlSession session) throws SQLException {
        session.update("UPDATE tarn$format SET version = ?", FORMAT.version());
    }

    /** Reuses the empty table that a drop kept for users' views, if there is one. */
    @Override
    public void createTable(SqlSession session, RowTable table) throws SQLException {
        String relation = dialect.quotedTable(table.name());
        if (session.queryLong(
                        "SELECT count(*) FROM pg_constraint WHERE conrelid = to_regclass(?) AND conname = ?",
                        relation,
                        DROPPED_CONSTRAINT)
                == 0) {
            RowStoreEngine.super.createTable(session, table);
            return;
        }
        session.execute("ALTER TABLE " + relation + " DROP CONSTRAINT " + DROPPED_CONSTRAINT);
        for (Column column : table.schema().columns()) {
            addColumn(session, table.name(), column);
        }
    }

    /** A table that was kept for users' views may have the column already, of any type. */
    @Override
    public void addColumn(SqlSession session, String table, Column column) throws SQLException {
        Optional<String> existingType = new PostgresColumnEditor(session, dialect, table).typeOf(column.name());
        String type = dialect.columnType(column.type());
        String typeWithoutCollation = type.replaceFirst(" COLLATE .*", "");
        if (existingType.isEmpty()) {
            RowStoreEngine.super.addColumn(session, table, column);
        } else if (!existingType.get().startsWith(typeWithoutCollation)) {
            PostgresConnector.disableTimeout(session);
            new PostgresColumnTypeChange(session, table, column.name())
                    .run(
                            existingType.get(),
                            type,
                            name -> SqlIdentifiers.quotedName(name) + "::text::" + typeWithoutCollation);
        }
    }

    @Override
    public void insert(SqlSession session, RowTable table, Rows rows, @Nullable Partitioning partitioning)
            throws SQLException {
        PostgresCopyWriter copy = new PostgresCopyWriter(session);
        SqlBlockWriter.writeAll(
                table,
                rows,
                partitioning == null
                        ? block -> copy.write(dialect.quotedTable(table.name()), block)
                        : new PostgresPartitionWriter(session, table, partitioning, copy)::write);
        copy.finish();
    }

    @Override
    public long delete(String table, ParameterizedSql condition, SqlDatabase.SqlWrite inSameTransaction) {
        AtomicLong deleted = new AtomicLong();
        pool.commit(session -> {
            deleted.set(PostgresRowDeleter.deleteWhere(session, table, condition.text(), reclaimer::mark));
            inSameTransaction.run(session);
        });
        reclaimSpace();
        return deleted.get();
    }

    @Override
    public void dropTable(SqlSession session, String table) throws SQLException {
        PostgresConnector.disableTimeout(session);
        List<String> relations = PostgresPartitionWriter.relations(session, table);
        for (String child : relations.subList(0, relations.size() - 1)) {
            PostgresPartitionWriter.dropChild(session, PostgresDialect.relation(child));
        }
        String relation = dialect.quotedTable(table);
        List<String> cleanUp = PostgresColumnTypeChange.dropFunctionStatements(session, relation);
        // CASCADE would destroy users' views, so a table that has any is emptied and kept.
        if (PostgresConnector.tryInSavepoint(session, inner -> inner.execute("DROP TABLE IF EXISTS " + relation))
                .isPresent()) {
            session.execute("TRUNCATE %1$s; ALTER TABLE %1$s ADD CONSTRAINT %2$s CHECK (false)"
                    .formatted(relation, DROPPED_CONSTRAINT));
            return;
        }
        for (String statement : cleanUp) {
            session.execute(statement);
        }
    }

    @Override
    public void reclaimSpace() {
        reclaimer.run();
    }

    @Override
    public boolean select(SqlScanPlan plan, Cancellation cancellation, BlockSink sink) {
        ResultBlockCollector rows = new ResultBlockCollector(plan.columns(), sink);
        try {
            pool.use(session -> {
                if (plan.showsStoredOrder()) {
                    // Parallel workers would shuffle the rows.
                    session.update("SET max_parallel_workers_per_gather = 0");
                }
                new PostgresCopyReader(session, rows, plan.columns().columns().size())
                        .read(plan.select().text(), cancellation);
                if (plan.showsStoredOrder() && !PostgresConnectionPool.isAborted(session)) {
                    session.update("RESET max_parallel_workers_per_gather");
                }
                return rows;
            });
        } catch (SQLException failure) {
            cancellation.check();
            if (PostgresConnector.sqlState(failure).startsWith("22") && !rows.hasPushed()) {
                return false;
            }
            throw connector.translate(failure);
        }
        rows.flush();
        return true;
    }

    @Override
    public boolean selectBlocksWriters() {
        return false;
    }

    @Override
    public boolean backup(Path file) {
        return false;
    }

    private void createIfMissing() throws SQLException {
        try {
            pool.use(session -> session);
        } catch (SQLException failure) {
            if (!PostgresConnector.sqlState(failure).equals(PostgresConnector.NO_SUCH_DATABASE)) {
                throw failure;
            }
            connector.executeAdminStatement("CREATE DATABASE " + SqlIdentifiers.quote(connector.storedName())
                    + " TEMPLATE template0 ENCODING 'UTF8' LOCALE 'C'");
        }
    }

    private void checkServer(SqlSession session) throws SQLException {
        int version = session.connection().getMetaData().getDatabaseMajorVersion();
        String encoding = session.queryFirst("SHOW server_encoding", row -> row.getString(1))
                .orElseThrow();
        if (version < MIN_SERVER_VERSION || !(encoding.equals("UTF8") || encoding.equals("SQL_ASCII"))) {
            throw new TarnException(
                    ErrorCode.BAD_OPTION,
                    "Database '%s' is on PostgreSQL %s with encoding %s. Use version %s or later, and encoding UTF8."
                            .formatted(connector.database().name(), version, encoding, MIN_SERVER_VERSION));
        }
        dialect = new PostgresDialect(encoding.equals("UTF8"));
    }
}
