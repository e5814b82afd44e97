package tarn.store.rows.postgres;

import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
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
import tarn.jdbc.Receipts;
import tarn.jdbc.Session;
import tarn.jdbc.SqlDatabase;
import tarn.store.rows.sql.Dialect;
import tarn.store.rows.sql.Engine;
import tarn.store.rows.sql.Identifiers;
import tarn.store.rows.sql.RowCollector;
import tarn.store.rows.sql.RowWriter;
import tarn.store.rows.sql.ScanPlan;
import tarn.store.rows.sql.Sql;
import tarn.store.rows.sql.Table;

/** Ordinary tables in a PostgreSQL database. Nothing connects until it is used. */
public final class Postgres implements Engine {
    /** The first with date_bin. */
    private static final int OLDEST_SERVER = 14;

    /** The constraint that marks a dropped table which was left, empty, for users' views. */
    private static final String DROPPED = "tarn$dropped";

    private final Server server;
    private final Pool pool;
    private volatile Dialect dialect = new PostgresDialect(true);

    public Postgres(Database database, int node) {
        server = new Server(database, node);
        pool = new Pool(server);
    }

    @Override
    public SqlDatabase database() {
        return pool;
    }

    @Override
    public Dialect dialect() {
        return dialect;
    }

    @Override
    public void prepare() {
        try {
            createIfMissing();
        } catch (SQLException failure) {
            throw server.explain(failure);
        }
        pool.commit(session -> {
            checkServer(session);
            if (session.number("SELECT count(to_regclass('public.tarn$format'))") == 0) {
                session.execute(CATALOG + "CREATE TABLE tarn$format (version INTEGER NOT NULL)");
                session.update("INSERT INTO tarn$format VALUES (?)", FORMAT.version());
                Receipts.create(session, "BIGINT", "BYTEA");
            }
            FORMAT.checkVersion(server.database().name(), session.number("SELECT version FROM tarn$format"));
        });
    }

    /** Removes Tarn's own tables, and then the database unless it still holds somebody else's. */
    public void destroy() {
        try {
            boolean empty = pool.use(session -> {
                session.execute(
                        "DROP TABLE IF EXISTS tarn$column, tarn$receipt, tarn$identity, tarn$checksum, tarn$format");
                return session.number("SELECT count(*) FROM pg_class WHERE oid >= 16384") == 0;
            });
            pool.close();
            if (empty) {
                server.administer(
                        "DROP DATABASE IF EXISTS " + Identifiers.quote(server.storedName()) + " WITH (FORCE)");
            }
        } catch (SQLException failure) {
            // A database that the user may use but does not own is left there, empty.
            if (!Server.state(failure).equals("42501")) {
                throw server.explain(failure);
            }
        } finally {
            pool.close();
        }
    }

    @Override
    public void index(Session session, Table table) throws SQLException {
        Server.waitWithoutLimit(session);
        for (String relation : Partitions.relations(session, table.name())) {
            Partitions.index(session, table, relation);
        }
    }

    @Override
    public void widen(Session session, String table, Column column, ColumnType wider) throws SQLException {
        Server.waitWithoutLimit(session);
        for (String relation : Partitions.relations(session, table)) {
            session.execute("DROP INDEX IF EXISTS public." + Identifiers.index(relation, column.name()));
            if (column.type() == ColumnType.TIMESTAMP) {
                session.execute("ALTER TABLE ONLY " + PostgresDialect.relation(relation) + " DROP CONSTRAINT IF EXISTS "
                        + Partitions.RANGE_CHECK);
            }
        }
        new TypeChange(session, table, column.name())
                .run(
                        dialect.columnType(column.type()),
                        dialect.columnType(wider),
                        name -> PostgresDialect.widened(new Column(name, column.type()), wider));
    }

    @Override
    public void raiseVersion(Session session) throws SQLException {
        session.update("UPDATE tarn$format SET version = ?", FORMAT.version());
    }

    /** Takes up the empty table that a drop left for users' views, if there is one. */
    @Override
    public void createTable(Session session, Table table) throws SQLException {
        String relation = dialect.table(table.name());
        if (session.number(
                        "SELECT count(*) FROM pg_constraint WHERE conrelid = to_regclass(?) AND conname = ?",
                        relation,
                        DROPPED)
                == 0) {
            Engine.super.createTable(session, table);
            return;
        }
        session.execute("ALTER TABLE " + relation + " DROP CONSTRAINT " + DROPPED);
        for (Column column : table.schema().columns()) {
            addColumn(session, table.name(), column);
        }
    }

    /** A table that was kept for users' views may have the column already, of any type. */
    @Override
    public void addColumn(Session session, String table, Column column) throws SQLException {
        Optional<String> had = session.first(
                "SELECT atttypid::regtype::text FROM pg_attribute WHERE attrelid = to_regclass(?) AND attname = ?",
                row -> row.getString(1),
                dialect.table(table),
                Identifiers.stored(column.name()));
        String type = dialect.columnType(column.type());
        String bare = type.replaceFirst(" COLLATE .*", "");
        if (had.isEmpty()) {
            Engine.super.addColumn(session, table, column);
        } else if (!had.get().startsWith(bare)) {
            Server.waitWithoutLimit(session);
            new TypeChange(session, table, column.name())
                    .run(had.get(), type, name -> Identifiers.of(name) + "::text::" + bare);
        }
    }

    @Override
    public void insert(Session session, Table table, Rows rows, @Nullable Partitioning partitioning)
            throws SQLException {
        CopyWriter copy = new CopyWriter(session);
        RowWriter.feed(
                table,
                rows,
                partitioning == null
                        ? block -> copy.write(dialect.table(table.name()), block)
                        : new Partitions(session, table, partitioning, copy)::write);
        copy.finish();
    }

    @Override
    public long delete(String table, Sql condition, SqlDatabase.Update also) {
        return new Deletion(table, condition.text()).run(pool, also);
    }

    @Override
    public void dropTable(Session session, String table) throws SQLException {
        Server.waitWithoutLimit(session);
        List<String> relations = Partitions.relations(session, table);
        for (String child : relations.subList(0, relations.size() - 1)) {
            Partitions.dropChild(session, PostgresDialect.relation(child));
        }
        String relation = dialect.table(table);
        List<String> cleanUp = TypeChange.cleanUp(session, relation);
        // CASCADE would destroy users' views, so a table that has some is emptied and left for them.
        if (Server.attempt(session, inner -> inner.execute("DROP TABLE IF EXISTS " + relation))
                .isPresent()) {
            session.execute(
                    "TRUNCATE %1$s; ALTER TABLE %1$s ADD CONSTRAINT %2$s CHECK (false)".formatted(relation, DROPPED));
            return;
        }
        for (String statement : cleanUp) {
            session.execute(statement);
        }
    }

    @Override
    public void giveSpaceBack() {
        // The server removes a dropped table's files itself.
    }

    @Override
    public boolean select(ScanPlan plan, Cancellation cancellation, BlockSink sink) {
        RowCollector rows = new RowCollector(plan.columns(), sink);
        try {
            pool.use(session -> {
                if (plan.showsStoredOrder()) {
                    // Parallel workers would shuffle the rows.
                    session.update("SET max_parallel_workers_per_gather = 0");
                }
                new CopyReader(session, rows, plan.columns().columns().size())
                        .read(plan.select().text(), cancellation);
                if (plan.showsStoredOrder() && !session.connection().isClosed()) {
                    session.update("RESET max_parallel_workers_per_gather");
                }
                return rows;
            });
        } catch (SQLException failure) {
            cancellation.check();
            if (Server.state(failure).startsWith("22") && !rows.hasPushed()) {
                return false;
            }
            throw server.explain(failure);
        }
        rows.flush();
        return true;
    }

    @Override
    public boolean selectingBlocksWriters() {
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
            if (!Server.state(failure).equals(Server.NO_SUCH_DATABASE)) {
                throw failure;
            }
            server.administer("CREATE DATABASE " + Identifiers.quote(server.storedName())
                    + " TEMPLATE template0 ENCODING 'UTF8' LOCALE 'C'");
        }
    }

    private void checkServer(Session session) throws SQLException {
        int version = session.connection().getMetaData().getDatabaseMajorVersion();
        String encoding =
                session.first("SHOW server_encoding", row -> row.getString(1)).orElseThrow();
        if (version < OLDEST_SERVER || !(encoding.equals("UTF8") || encoding.equals("SQL_ASCII"))) {
            throw new TarnException(
                    ErrorCode.BAD_OPTION,
                    "Database '%s' is on PostgreSQL %s with encoding %s. Use version %s or later, and encoding UTF8."
                            .formatted(server.database().name(), version, encoding, OLDEST_SERVER));
        }
        dialect = new PostgresDialect(encoding.equals("UTF8"));
    }
}
