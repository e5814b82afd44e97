package tarn.store.rows;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.data.Schema;
import tarn.jdbc.Checksums;
import tarn.jdbc.Session;
import tarn.store.rows.sql.Engine;
import tarn.store.rows.sql.StoredText;
import tarn.store.rows.sql.Table;

/** Every table's columns, as {@code tarn$column} records them, and the statements that make a table match. */
final class Catalog {
    private static final String COLUMNS_OF = "columns of ";

    private Catalog() {}

    static Map<String, Table> load(Session session) throws SQLException {
        Map<String, List<Column>> columns = new HashMap<>();
        session.list("SELECT table_name, name, type FROM tarn$column ORDER BY table_name, ordinal", row -> {
            Column column = new Column(StoredText.decode(String.valueOf(row.getString(2))), type(row.getString(3)));
            return columns.computeIfAbsent(String.valueOf(row.getString(1)), table -> new ArrayList<>())
                    .add(column);
        });
        Map<String, Table> tables = new ConcurrentHashMap<>();
        columns.forEach((name, list) -> tables.put(name, new Table(name, new Schema(list))));
        for (Map.Entry<String, Long> guarded : Checksums.all(session).entrySet()) {
            if (guarded.getKey().startsWith(COLUMNS_OF)) {
                String name = guarded.getKey().substring(COLUMNS_OF.length());
                Table table = tables.get(name);
                if (table == null || checksum(table) != guarded.getValue()) {
                    throw Checksums.mismatch("the list of columns of table '" + name + "'");
                }
            }
        }
        return tables;
    }

    /** Creates a table, or adds to and widens its columns. A schema grows only at its end. */
    static void grow(Engine engine, Session session, @Nullable Table before, Table after) throws SQLException {
        List<Column> old = before == null ? List.of() : before.schema().columns();
        if (before == null) {
            engine.createTable(session, after);
        }
        for (int ordinal = 0; ordinal < after.schema().columns().size(); ordinal++) {
            Column column = after.schema().columns().get(ordinal);
            if (ordinal >= old.size()) {
                if (before != null) {
                    engine.addColumn(session, after.name(), column);
                }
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
        guard(session, after);
        if (before == null
                || !before.timeColumn().equals(after.timeColumn())
                || before.hasRowIds() != after.hasRowIds()) {
            engine.index(session, after);
        }
    }

    /** Stores the checksum of a table's columns. */
    static void guard(Session session, Table table) throws SQLException {
        Checksums.put(session, COLUMNS_OF + table.name(), checksum(table));
    }

    static void forget(Session session, String table) throws SQLException {
        session.update("DELETE FROM tarn$column WHERE table_name = ?", table);
        Checksums.remove(session, COLUMNS_OF + table);
    }

    private static long checksum(Table table) {
        return Checksums.of(table.schema().columns().stream()
                .map(column -> column.name() + " " + column.type().name())
                .collect(Collectors.joining(",")));
    }

    private static ColumnType type(@Nullable String name) throws SQLException {
        return Arrays.stream(ColumnType.values())
                .filter(type -> type.name().equals(name))
                .findFirst()
                .orElseThrow(() -> Checksums.mismatch("the type of a column"));
    }
}
