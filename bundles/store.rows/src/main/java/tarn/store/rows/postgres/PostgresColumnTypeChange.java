package tarn.store.rows.postgres;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tarn.jdbc.SqlSession;
import tarn.store.rows.sql.SqlIdentifiers;

/**
 * Changes the type of a column on which users' objects, such as views, depend. PostgreSQL refuses to do that itself.
 *
 * <p>The dependent objects are dropped and recreated. That fails for an object that needs the old type, or whose owner
 * this user may not act for. The old column is then kept for it under another name, and a trigger fills that column
 * with the values that fit the old type.
 */
record PostgresColumnTypeChange(SqlSession session, String table, String column) {
    private static final Logger LOG = LoggerFactory.getLogger(PostgresColumnTypeChange.class);

    /** The trigger names the old column, so that dropping that column with CASCADE also drops the trigger. */
    private static final String TRIGGER =
            "CREATE TRIGGER %1$s BEFORE INSERT OR UPDATE OF %1$s ON %2$s FOR EACH ROW EXECUTE FUNCTION %3$s()";

    private static final String FUNCTION = """
            CREATE OR REPLACE FUNCTION %1$s() RETURNS trigger LANGUAGE plpgsql AS $tarn$ BEGIN
                NEW.%2$s := NEW.%3$s::text::%4$s; RETURN NEW;
            EXCEPTION WHEN data_exception THEN RETURN NEW;
            END $tarn$
            """;

    /** Lists a table's kept old columns, each with the function that fills it. */
    private static final String OLD_COLUMNS = """
            SELECT quote_ident(tgname), tgfoid::regproc::text FROM pg_trigger
            JOIN pg_attribute ON attrelid = tgrelid AND attname = tgname WHERE tgrelid = to_regclass(?) AND tgname ~ '[$]'
            """;

    /**
     * Changes the type.
     *
     * @param conversion returns the SQL for the new value, given the name of the column that holds the old one
     */
    void run(String oldType, String newType, UnaryOperator<String> conversion) throws SQLException {
        List<String> relations = PostgresPartitionWriter.relations(session, table);
        List<PostgresDependentObject> direct =
                PostgresDependentObject.onColumn(session, relations, SqlIdentifiers.storedName(column));
        List<PostgresDependentObject> blocking =
                direct.stream().filter(object -> !object.followsType()).toList();
        String retype = "ALTER TABLE %s ALTER COLUMN %s TYPE %s USING "
                .formatted(relation(), SqlIdentifiers.quotedName(column), newType);
        Optional<SQLException> refusal = PostgresConnector.tryInSavepoint(
                session, inner -> recreateAround(blocking, retype + conversion.apply(column)));
        if (refusal.isEmpty()) {
            return;
        }
        if (direct.isEmpty()) {
            throw refusal.get();
        }
        String old = column + "$" + oldType.split(" ", -1)[0];
        session.execute("ALTER TABLE %1$s RENAME COLUMN %2$s TO %3$s; ALTER TABLE %1$s ADD COLUMN %2$s %4$s"
                .formatted(relation(), SqlIdentifiers.quotedName(column), SqlIdentifiers.quotedName(old), newType));
        // Unlike an UPDATE, this fires none of the users' triggers.
        session.execute(retype + conversion.apply(old));
        String function = "public." + SqlIdentifiers.quotedName(table + "$" + old);
        session.execute(FUNCTION.formatted(
                function, SqlIdentifiers.quotedName(old), SqlIdentifiers.quotedName(column), oldType));
        for (String each : relations) {
            session.execute(
                    TRIGGER.formatted(SqlIdentifiers.quotedName(old), PostgresDialect.relation(each), function));
        }
        for (PostgresDependentObject object : direct) {
            PostgresConnector.tryInSavepoint(session, inner -> recreateAround(List.of(object)))
                    .ifPresent(failure -> LOG.warn(
                            "Column {} of {} is now {}, and {} cannot be recreated for that type: {}. It reads the"
                                    + " column {} instead, which is null where a value does not fit the old type.",
                            column,
                            table,
                            newType,
                            object.description(),
                            PostgresConnector.serverMessage(failure),
                            old));
        }
    }

    /** Has the triggers that fill this column's old columns read it by its new name. */
    void followRename(String name) throws SQLException {
        for (Map.Entry<String, String> function : fillingFunctions()) {
            session.execute(function.getValue().replace(readOf(column), readOf(name)));
        }
    }

    /** Drops those triggers. */
    void stopFilling() throws SQLException {
        for (Map.Entry<String, String> function : fillingFunctions()) {
            session.execute("DROP FUNCTION " + function.getKey() + " CASCADE");
        }
    }

    /** The name and definition of each function that fills an old column from this one. */
    private List<Map.Entry<String, String>> fillingFunctions() throws SQLException {
        return session.queryList(
                "SELECT name, pg_get_functiondef(name::regproc) FROM (" + OLD_COLUMNS
                        + ") AS old (trigger, name) WHERE strpos(pg_get_functiondef(name::regproc), ?) > 0",
                row -> Map.entry(row.getString(1), row.getString(2)),
                relation(),
                readOf(column));
    }

    private static String readOf(String column) {
        return ":= NEW." + SqlIdentifiers.quotedName(column) + "::";
    }

    /** Adds to a new partition the triggers that fill its parent's old columns. */
    static void fillOldColumns(SqlSession session, String parent, String child) throws SQLException {
        for (String trigger : session.queryList(
                OLD_COLUMNS, row -> TRIGGER.formatted(row.getString(1), child, row.getString(2)), parent)) {
            session.execute(trigger);
        }
    }

    /** The statements that drop a table's trigger functions. Run them after dropping the table. */
    static List<String> dropFunctionStatements(SqlSession session, String relation) throws SQLException {
        return session.queryList(OLD_COLUMNS, row -> "DROP FUNCTION " + row.getString(2), relation);
    }

    /** Drops the objects, runs the statements, and recreates the objects. */
    private void recreateAround(List<PostgresDependentObject> objects, String... change) throws SQLException {
        List<PostgresDependentObject> ordered = PostgresDependentObject.inDropOrder(objects);
        List<String> statements = new ArrayList<>();
        ordered.forEach(object -> statements.addAll(object.drop()));
        statements.addAll(List.of(change));
        for (int i = ordered.size() - 1; i >= 0; i--) {
            statements.addAll(ordered.get(i).create());
        }
        for (String statement : statements) {
            session.execute(statement);
        }
    }

    private String relation() {
        return PostgresDialect.tableRelation(table);
    }
}
