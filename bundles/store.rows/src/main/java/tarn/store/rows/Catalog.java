package tarn.store.rows;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.data.Schema;
import tarn.jdbc.Session;
import tarn.store.rows.sql.Dialect;
import tarn.store.rows.sql.Engine;
import tarn.store.rows.sql.Identifiers;
import tarn.store.rows.sql.StoredText;
import tarn.store.rows.sql.Table;

/** Every table's columns, as {@code tarn$column} records them, and the statements that make a table match. */
final class Catalog {
    private Catalog() {}

    static Map<String, Table> load(Session session) throws SQLException {
        Map<String, List<Column>> columns = new HashMap<>();
        session.list(
                "SELECT table_name, name, type FROM tarn$column ORDER BY table_name, ordinal",
                row -> columns.computeIfAbsent(row.getString(1), table -> new ArrayList<>())
                        .add(new Column(StoredText.decode(row.getString(2)), ColumnType.valueOf(row.getString(3)))));
        Map<String, Table> tables = new ConcurrentHashMap<>();
        columns.forEach((name, list) -> tables.put(name, new Table(name, new Schema(list))));
        return tables;
    }

    /** Creates a table, or adds to and widens its columns. A schema grows only at its end. */
    static void grow(Engine engine, Session session, @Nullable Table before, Table after) throws SQLException {
        Dialect dialect = engine.dialect();
        List<Column> old = before == null ? List.of() : before.schema().columns();
        List<String> added = new ArrayList<>();
        for (int ordinal = 0; ordinal < after.schema().columns().size(); ordinal++) {
            Column column = after.schema().columns().get(ordinal);
            if (ordinal >= old.size()) {
                added.add(Identifiers.of(column.name()) + " " + dialect.columnType(column.type()));
            } else if (old.get(ordinal).equals(column)) {
                continue;
            } else if (!old.get(ordinal).type().text()) {
                engine.widen(session, after.name(), old.get(ordinal), column.type());
            }
            session.update(
                    "INSERT INTO tarn$column VALUES (?, ?, ?, ?)"
                            + " ON CONFLICT (table_name, ordinal) DO UPDATE SET type = excluded.type",
                    after.name(),
                    ordinal,
                    StoredText.encode(column.name()),
                    column.type().name());
        }
        String table = dialect.table(after.name());
        if (before == null) {
            session.execute("CREATE TABLE " + table + " (" + String.join(", ", added) + ")");
        } else {
            for (String column : added) {
                session.execute("ALTER TABLE " + table + " ADD COLUMN " + column);
            }
        }
        if (before == null
                || !before.timeColumn().equals(after.timeColumn())
                || before.hasRowIds() != after.hasRowIds()) {
            engine.index(session, after);
        }
    }

    static void forget(Session session, String table) throws SQLException {
        session.update("DELETE FROM tarn$column WHERE table_name = ?", table);
    }
}
