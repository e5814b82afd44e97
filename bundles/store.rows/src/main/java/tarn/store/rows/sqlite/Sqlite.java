package tarn.store.rows.sqlite;

import java.nio.file.Path;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.sqlite.ProgressHandler;
import tarn.api.command.Cancellation;
import tarn.api.data.BlockSink;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.data.Rows;
import tarn.api.error.TarnException;
import tarn.api.store.Partitioning;
import tarn.jdbc.DatabaseFile;
import tarn.jdbc.Session;
import tarn.jdbc.SqlDatabase;
import tarn.store.rows.sql.Dialect;
import tarn.store.rows.sql.Engine;
import tarn.store.rows.sql.Identifiers;
import tarn.store.rows.sql.RowWriter;
import tarn.store.rows.sql.ScanPlan;
import tarn.store.rows.sql.Sql;
import tarn.store.rows.sql.Table;

/** Ordinary tables in a SQLite file, or in memory. */
public final class Sqlite implements Engine {
    private static final Logger LOG = LoggerFactory.getLogger(Sqlite.class);
    private static final int STEPS_BETWEEN_CHECKS = 20_000;

    private final DatabaseFile file;
    private final Dialect dialect = new SqliteDialect();

    public Sqlite(DatabaseFile file) {
        this.file = file;
    }

    @Override
    public SqlDatabase database() {
        return file;
    }

    @Override
    public Dialect dialect() {
        return dialect;
    }

    @Override
    public void prepare() {
        // Opening the file has done it.
    }

    @Override
    public void index(Session session, Table table) throws SQLException {
        List<String> columns = new ArrayList<>(table.timeColumn().stream().toList());
        if (table.hasRowIds()) {
            columns.add(Column.ROW_ID.name());
        }
        for (String column : columns) {
            session.execute("CREATE INDEX IF NOT EXISTS %s ON %s (%s)"
                    .formatted(index(table.name(), column), dialect.table(table.name()), Identifiers.of(column)));
        }
    }

    @Override
    public void raiseVersion(Session session) throws SQLException {
        session.execute("PRAGMA user_version = " + FORMAT.version());
    }

    @Override
    public void widen(Session session, String table, Column column, ColumnType wider) throws SQLException {
        session.execute("DROP INDEX IF EXISTS " + index(table, column.name()));
        new TableRebuild(session, dialect, table).widen(column, wider);
    }

    @Override
    public void insert(Session session, Table table, Rows rows, @Nullable Partitioning partitioning)
            throws SQLException {
        SqliteValues values = new SqliteValues();
        RowWriter.feed(table, rows, block -> values.insert(session.connection(), dialect.table(table.name()), block));
    }

    @Override
    public long delete(String table, Sql condition, SqlDatabase.Update also) {
        AtomicLong deleted = new AtomicLong();
        file.commit(session -> {
            String sql = "DELETE FROM " + dialect.table(table) + " WHERE " + condition.text();
            try (PreparedStatement delete = session.connection().prepareStatement(sql)) {
                bind(delete, condition);
                deleted.set(delete.executeLargeUpdate());
            }
            also.run(session);
        });
        giveSpaceBack();
        return deleted.get();
    }

    @Override
    public void dropTable(Session session, String table) throws SQLException {
        session.execute("DROP TABLE IF EXISTS " + dialect.table(table));
    }

    @Override
    public boolean select(ScanPlan plan, Cancellation cancellation, BlockSink sink) {
        Sql select = plan.select();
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
                new SqliteReader(plan.columns(), sink).read(statement);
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
    public boolean selectingBlocksWriters() {
        return file.inMemory();
    }

    @Override
    public boolean backup(Path target) {
        file.backup(target);
        return true;
    }

    /** Parameters past the statement's last are those of pieces that were translated and then not used. */
    private static void bind(PreparedStatement statement, Sql sql) throws SQLException {
        for (int i = 0; i < statement.getParameterMetaData().getParameterCount(); i++) {
            statement.setDouble(i + 1, sql.parameters().get(i));
        }
    }

    private static String index(String table, String column) {
        return Identifiers.index(Identifiers.stored(table), column);
    }

    /** The rows are gone whatever happens here, and pages that stay in the file are used again. */
    @Override
    public void giveSpaceBack() {
        try {
            boolean more = true;
            while (more) {
                more = file.shrink();
            }
        } catch (TarnException failure) {
            LOG.warn("Free pages stay in the file until the next deletion: {}", failure.getMessage());
        }
    }
}
