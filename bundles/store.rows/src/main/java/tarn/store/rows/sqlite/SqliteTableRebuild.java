package tarn.store.rows.sqlite;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.sqlite.SQLiteErrorCode;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.jdbc.SqlDatabase;
import tarn.jdbc.SqlSession;
import tarn.store.rows.sql.SqlDialect;
import tarn.store.rows.sql.SqlIdentifiers;

/**
 * Retypes and drops columns by copying the table and renaming the copy, because SQLite cannot do it in place. Columns
 * keep their order and views refer to tables by name, so users' views still work. Indexes and triggers are recreated
 * after the rows are copied.
 */
record SqliteTableRebuild(SqlSession session, SqlDialect dialect, String table) {
    private static final Logger LOG = LoggerFactory.getLogger(SqliteTableRebuild.class);
    private static final String TO_TEXT_FUNCTION = "tarn_text";
    private static final Set<Integer> REFUSALS =
            Set.of(SQLiteErrorCode.SQLITE_ERROR.code, SQLiteErrorCode.SQLITE_CONSTRAINT.code);

    void widen(Column column, ColumnType wider) throws SQLException {
        List<String> indexesAndTriggers = indexesAndTriggers(Set.of());
        session.execute("CREATE TABLE tarn$wider " + definition(column, wider));
        copyRows(column, wider);
        swapInCopy();
        for (String statement : indexesAndTriggers) {
            recreate(statement);
        }
    }

    /**
     * Drops some columns and gives others a new type and no values.
     *
     * @param fill runs while the table has no triggers, and only the index on its row ids
     */
    void replaceColumns(List<String> dropped, List<Column> emptied, SqlDatabase.SqlWrite fill) throws SQLException {
        Set<String> gone = dropped.stream().map(SqlIdentifiers::storedName).collect(Collectors.toSet());
        List<String> indexesAndTriggers = indexesAndTriggers(gone);
        Map<String, String> types = new LinkedHashMap<>();
        session.queryList(
                        "SELECT name, type FROM pragma_table_info(?)",
                        row -> Map.entry(row.getString(1), row.getString(2)),
                        SqlIdentifiers.storedName(table))
                .forEach(column -> types.put(column.getKey(), column.getValue()));
        types.keySet().removeAll(gone);
        Set<String> copied = new LinkedHashSet<>(types.keySet());
        for (Column column : emptied) {
            types.put(SqlIdentifiers.storedName(column.name()), dialect.columnType(column.type()));
            copied.remove(SqlIdentifiers.storedName(column.name()));
        }
        session.execute(types.entrySet().stream()
                .map(column -> SqlIdentifiers.quote(column.getKey()) + " " + column.getValue())
                .collect(Collectors.joining(", ", "CREATE TABLE tarn$wider (", ")")));
        String names = copied.stream().map(SqlIdentifiers::quote).collect(Collectors.joining(", "));
        session.execute("INSERT INTO tarn$wider (%1$s) SELECT %1$s FROM %2$s NOT INDEXED"
                .formatted(names, dialect.quotedTable(table)));
        swapInCopy();
        String rowIdIndex =
                "CREATE INDEX " + SqlIdentifiers.indexName(SqlIdentifiers.storedName(table), Column.ROW_ID.name());
        Map<Boolean, List<String>> early =
                indexesAndTriggers.stream().collect(Collectors.partitioningBy(sql -> sql.startsWith(rowIdIndex)));
        for (String statement : early.getOrDefault(true, List.of())) {
            session.execute(statement);
        }
        fill.run(session);
        for (String statement : early.getOrDefault(false, List.of())) {
            recreate(statement);
        }
    }

    /** The statements that make the table's indexes and triggers, but for the indexes on some columns. */
    private List<String> indexesAndTriggers(Set<String> withoutColumns) throws SQLException {
        List<String> statements = new ArrayList<>();
        for (Map.Entry<String, String> object : session.queryList(
                "SELECT name, sql FROM sqlite_schema WHERE type IN ('index', 'trigger') AND tbl_name = ? COLLATE NOCASE"
                        + " AND sql IS NOT NULL ORDER BY rowid",
                row -> Map.entry(row.getString(1), row.getString(2)),
                SqlIdentifiers.storedName(table))) {
            List<String> columns = session.queryList(
                    "SELECT name FROM pragma_index_info(?) WHERE name IS NOT NULL",
                    row -> row.getString(1),
                    object.getKey());
            if (Collections.disjoint(columns, withoutColumns)) {
                statements.add(object.getValue());
            } else {
                LOG.info("This index of {} goes with its column: {}", table, object.getValue());
            }
        }
        return statements;
    }

    private void swapInCopy() throws SQLException {
        // Otherwise the rename would validate every view while the table that they read is missing.
        session.execute("PRAGMA legacy_alter_table = ON");
        try {
            session.execute(
                    "DROP TABLE %1$s; ALTER TABLE tarn$wider RENAME TO %1$s".formatted(dialect.quotedTable(table)));
        } finally {
            session.execute("PRAGMA legacy_alter_table = OFF");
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

    /** Skips an index or trigger that the new columns or values break, because it must not stop the load. */
    private void recreate(String statement) throws SQLException {
        boolean created = false;
        try {
            session.execute(statement);
            created = true;
            compileTriggers();
        } catch (SQLException failure) {
            if (!REFUSALS.contains(failure.getErrorCode())) {
                throw failure;
            }
            if (created) {
                for (String trigger : session.queryList(
                        "SELECT name FROM sqlite_schema WHERE type = 'trigger' AND sql = ?",
                        row -> row.getString(1),
                        statement)) {
                    session.execute("DROP TRIGGER " + SqlIdentifiers.quote(trigger));
                }
            }
            LOG.warn(
                    "A column of {} was changed, and this index or trigger could not be recreated: {} ({})",
                    table,
                    statement,
                    failure.getMessage());
        }
    }

    /** SQLite checks the names in a trigger only when it prepares a statement that fires it. */
    private void compileTriggers() throws SQLException {
        String assignments = session
                .queryList(
                        "SELECT name FROM pragma_table_info(?)",
                        row -> SqlIdentifiers.quote(row.getString(1)) + " = NULL",
                        SqlIdentifiers.storedName(table))
                .stream()
                .collect(Collectors.joining(", "));
        String quoted = dialect.quotedTable(table);
        for (String sql : List.of(
                "INSERT INTO " + quoted + " DEFAULT VALUES",
                "UPDATE " + quoted + " SET " + assignments,
                "DELETE FROM " + quoted)) {
            session.connection().prepareStatement(sql).close();
        }
    }
}
