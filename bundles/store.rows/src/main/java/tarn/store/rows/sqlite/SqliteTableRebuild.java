package tarn.store.rows.sqlite;

import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.sqlite.SQLiteErrorCode;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.jdbc.SqlSession;
import tarn.store.rows.sql.SqlDialect;
import tarn.store.rows.sql.SqlIdentifiers;

/**
 * Changes a column's type by copying the table and renaming the copy, because SQLite cannot do it in place. Columns
 * keep their order and views refer to tables by name, so users' views still work. Indexes and triggers are recreated
 * after the rows are copied.
 */
record SqliteTableRebuild(SqlSession session, SqlDialect dialect, String table) {
    private static final Logger LOG = LoggerFactory.getLogger(SqliteTableRebuild.class);
    private static final String TO_TEXT_FUNCTION = "tarn_text";
    private static final Set<Integer> REFUSALS =
            Set.of(SQLiteErrorCode.SQLITE_ERROR.code, SQLiteErrorCode.SQLITE_CONSTRAINT.code);

    void widen(Column column, ColumnType wider) throws SQLException {
        List<String> indexesAndTriggers = session.queryList(
                "SELECT sql FROM sqlite_schema WHERE type IN ('index', 'trigger') AND tbl_name = ? COLLATE NOCASE"
                        + " AND sql IS NOT NULL ORDER BY rowid",
                row -> row.getString(1),
                SqlIdentifiers.storedName(table));
        session.execute("CREATE TABLE tarn$wider " + definition(column, wider));
        copyRows(column, wider);
        // Otherwise the rename would validate every view while the table that they read is missing.
        session.execute("PRAGMA legacy_alter_table = ON");
        try {
            session.execute(
                    "DROP TABLE %1$s; ALTER TABLE tarn$wider RENAME TO %1$s".formatted(dialect.quotedTable(table)));
        } finally {
            session.execute("PRAGMA legacy_alter_table = OFF");
        }
        for (String statement : indexesAndTriggers) {
            recreate(statement);
        }
    }

    /** The table's list of columns, with the one type changed. */
    private String definition(Column column, ColumnType wider) throws SQLException {
        String create = session.queryFirst(
                        "SELECT sql FROM sqlite_schema WHERE type = 'table' AND name = ?",
                        row -> row.getString(1),
                        SqlIdentifiers.storedName(table))
                .orElse("");
        String name = SqlIdentifiers.quotedName(column.name()) + " ";
        Matcher declared = Pattern.compile("(?<=[(,] ?)" + Pattern.quote(name + dialect.columnType(column.type())))
                .matcher(create);
        if (!declared.find()) {
            throw new SQLException("another program has changed column " + name + "of table " + table);
        }
        String changed = declared.replaceFirst(Matcher.quoteReplacement(name + dialect.columnType(wider)));
        return changed.substring(changed.indexOf('('));
    }

    private void copyRows(Column column, ColumnType wider) throws SQLException {
        List<String> names = session.queryList(
                "SELECT name FROM pragma_table_info(?)",
                row -> SqlIdentifiers.quote(row.getString(1)),
                SqlIdentifiers.storedName(table));
        String changed = SqlIdentifiers.quotedName(column.name());
        String values = names.stream()
                .map(name -> name.equals(changed) && wider.text()
                        ? "CASE WHEN %2$s IS NOT NULL THEN %1$s(%2$s) END".formatted(TO_TEXT_FUNCTION, name)
                        : name)
                .collect(Collectors.joining(", "));
        org.sqlite.Function.create(
                session.connection(), TO_TEXT_FUNCTION, new SqliteBlockInserter().toTextFunction(column.type()));
        try {
            session.execute("INSERT INTO tarn$wider (%s) SELECT %s FROM %s NOT INDEXED"
                    .formatted(String.join(", ", names), values, dialect.quotedTable(table)));
        } finally {
            // An in-memory database outlives this bundle, and must not retain its classes.
            org.sqlite.Function.destroy(session.connection(), TO_TEXT_FUNCTION);
        }
    }

    /** Skips an index or trigger that the new values violate, because it must not stop the load. */
    private void recreate(String statement) throws SQLException {
        try {
            session.execute(statement);
        } catch (SQLException failure) {
            if (!REFUSALS.contains(failure.getErrorCode())) {
                throw failure;
            }
            LOG.warn(
                    "A column of {} was widened, and this index or trigger could not be recreated: {} ({})",
                    table,
                    statement,
                    failure.getMessage());
        }
    }
}
