package tarn.store.rows.postgres;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tarn.api.data.Block;
import tarn.api.data.Column;
import tarn.api.data.Rows;
import tarn.api.data.Schema;
import tarn.api.store.RowSet;
import tarn.jdbc.SqlDatabase;
import tarn.jdbc.SqlSession;
import tarn.store.rows.sql.RowTable;
import tarn.store.rows.sql.SqlDialect;
import tarn.store.rows.sql.SqlIdentifiers;

/** Renames, drops and refills the columns of a table, keeping what users have built on it. */
record PostgresColumnEditor(SqlSession session, SqlDialect dialect, String table) {
    private static final Logger LOG = LoggerFactory.getLogger(PostgresColumnEditor.class);

    /** For each of the users' triggers that would fire, the statements that switch it off and on again. */
    private static final String TRIGGER_SWITCHES = """
            SELECT format('ALTER TABLE ONLY %s DISABLE TRIGGER %I', tgrelid::regclass, tgname),
                format('ALTER TABLE ONLY %s ENABLE %s TRIGGER %I', tgrelid::regclass,
                    CASE tgenabled WHEN 'A' THEN 'ALWAYS' END, tgname)
            FROM pg_trigger WHERE NOT tgisinternal AND tgenabled IN ('O', 'A')
                AND (tgrelid = to_regclass(?) OR tgrelid IN (SELECT inhrelid FROM pg_inherits WHERE inhparent = to_regclass(?)))
            """;

    /** Empty if the table has no such column. */
    Optional<String> typeOf(String column) throws SQLException {
        return session.queryFirst(
                "SELECT atttypid::regtype::text FROM pg_attribute WHERE attrelid = to_regclass(?) AND attname = ?",
                row -> row.getString(1),
                relation(),
                SqlIdentifiers.storedName(column));
    }

    void rename(String column, String name) throws SQLException {
        PostgresConnector.disableTimeout(session);
        // A table that a drop kept for users' views may have columns that Tarn does not list.
        if (typeOf(name).isPresent()) {
            drop(name);
        }
        // A partition is named for its column, and would otherwise get the rows of the next column with that name.
        PostgresPartitionWriter.dropRangeChecks(session, table, column);
        alter("RENAME COLUMN " + SqlIdentifiers.quotedName(column) + " TO " + SqlIdentifiers.quotedName(name));
        new PostgresColumnTypeChange(session, table, column).followRename(name);
    }

    /** The new values go into new columns first, from which a column that exists takes them as it changes its type. */
    void replace(List<String> dropped, List<Column> filled, Rows values) throws SQLException {
        for (String column : dropped) {
            drop(column);
        }
        List<Column> targets = new ArrayList<>(RowSet.ID_COLUMNS);
        for (Column column : filled) {
            Column interim = new Column("tarn$filled" + targets.size(), column.type());
            alter("ADD COLUMN " + SqlIdentifiers.quotedName(interim.name()) + " " + dialect.columnType(column.type()));
            targets.add(interim);
        }
        List<String> names = targets.stream().map(Column::name).toList();
        withoutTriggers(inner -> new PostgresRowUpdater(inner, dialect, new RowTable(table, new Schema(targets)))
                .run(reader ->
                        values.forEach(block -> reader.accept(new Block(block.rows(), names, block.vectors())))));
        for (int i = 0; i < filled.size(); i++) {
            moveInto(filled.get(i), SqlIdentifiers.quotedName(names.get(RowSet.ID_COLUMNS.size() + i)));
        }
    }

    private void moveInto(Column column, String interim) throws SQLException {
        Optional<String> oldType = typeOf(column.name());
        if (oldType.isEmpty()) {
            alter("RENAME COLUMN " + interim + " TO " + SqlIdentifiers.quotedName(column.name()));
            return;
        }
        PostgresPartitionWriter.dropRangeChecks(session, table, column.name());
        new PostgresColumnTypeChange(session, table, column.name())
                .run(oldType.get(), dialect.columnType(column.type()), old -> interim);
        alter("DROP COLUMN " + interim);
    }

    /** CASCADE would destroy users' views, so a column that has any is emptied and kept under another name. */
    private void drop(String column) throws SQLException {
        new PostgresColumnTypeChange(session, table, column).stopFilling();
        String quoted = SqlIdentifiers.quotedName(column);
        Optional<SQLException> refusal = PostgresConnector.tryInSavepoint(
                session, inner -> inner.execute("ALTER TABLE " + relation() + " DROP COLUMN " + quoted));
        if (refusal.isEmpty()) {
            return;
        }
        String kept = column + "$dropped";
        while (typeOf(kept).isPresent()) {
            kept += "$";
        }
        withoutTriggers(inner ->
                inner.execute("UPDATE %1$s SET %2$s = NULL WHERE %2$s IS NOT NULL".formatted(relation(), quoted)));
        alter("RENAME COLUMN " + quoted + " TO " + SqlIdentifiers.quotedName(kept));
        LOG.warn(
                "Column {} of {} is dropped, but stays in PostgreSQL as the empty column {}: {}.",
                column,
                table,
                kept,
                PostgresConnector.serverMessage(refusal.get()));
    }

    private void withoutTriggers(SqlDatabase.SqlWrite change) throws SQLException {
        List<Map.Entry<String, String>> switches = session.queryList(
                TRIGGER_SWITCHES, row -> Map.entry(row.getString(1), row.getString(2)), relation(), relation());
        for (Map.Entry<String, String> trigger : switches) {
            session.execute(trigger.getKey());
        }
        change.run(session);
        for (Map.Entry<String, String> trigger : switches) {
            session.execute(trigger.getValue());
        }
    }

    private void alter(String action) throws SQLException {
        session.execute("ALTER TABLE " + relation() + " " + action);
    }

    private String relation() {
        return PostgresDialect.tableRelation(table);
    }
}
