package tarn.store.rows;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.data.Schema;
import tarn.api.data.TableProperties;
import tarn.jdbc.ChecksumTable;
import tarn.jdbc.SqlSession;
import tarn.store.rows.sql.NulEscaping;
import tarn.store.rows.sql.RowStoreEngine;
import tarn.store.rows.sql.RowTable;
import tarn.store.rows.sql.SqlIdentifiers;

/** Reads and updates {@code tarn$column}, which records every table's columns, and alters the tables to match. */
final class ColumnCatalog {
    private static final String CHECKSUM_KEY_PREFIX = "columns of ";

    private ColumnCatalog() {}

    static Map<String, RowTable> load(SqlSession session) throws SQLException {
        Map<String, List<Column>> columns = new HashMap<>();
        session.queryList("SELECT table_name, name, type FROM tarn$column ORDER BY table_name, ordinal", row -> {
            Column column =
                    new Column(NulEscaping.decode(String.valueOf(row.getString(2))), parseType(row.getString(3)));
            return columns.computeIfAbsent(String.valueOf(row.getString(1)), table -> new ArrayList<>())
                    .add(column);
        });
        Map<String, RowTable> tables = new ConcurrentHashMap<>();
        Map<String, Map<String, String>> properties = PropertyCatalog.load(session);
        columns.forEach((name, list) -> tables.put(
                name,
                new RowTable(name, new Schema(list, new TableProperties(properties.getOrDefault(name, Map.of()))))));
        for (Map.Entry<String, Long> stored : ChecksumTable.readAll(session).entrySet()) {
            if (stored.getKey().startsWith(CHECKSUM_KEY_PREFIX)) {
                String name = stored.getKey().substring(CHECKSUM_KEY_PREFIX.length());
                RowTable table = tables.get(name);
                if (table == null || checksum(table) != stored.getValue()) {
                    throw ChecksumTable.mismatch("the list of columns of table '" + name + "'");
                }
            }
        }
        return tables;
    }

    /** Creates a table, or adds and widens its columns. New columns are always at the end of the schema. */
    static void evolveSchema(RowStoreEngine engine, SqlSession session, @Nullable RowTable before, RowTable after)
            throws SQLException {
        List<Column> old = before == null ? List.of() : before.schema().columns();
        if (before == null) {
            engine.createTable(session, after);
        } else {
            dropStaleIndexes(engine, session, before, after);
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
                engine.widenColumn(session, after.name(), old.get(ordinal), column.type());
            }
            storeColumn(session, after, ordinal);
        }
        PropertyCatalog.update(
                session,
                after.name(),
                before == null ? TableProperties.NONE : before.schema().properties(),
                after.schema().properties());
        storeChecksum(session, after);
        if (before == null
                || !before.timeColumn().equals(after.timeColumn())
                || before.hasRowIds() != after.hasRowIds()
                || before.hasKey() != after.hasKey()
                || !before.keyIndexColumns().equals(after.keyIndexColumns())) {
            engine.createIndexes(session, after);
        }
    }

    /** Drops those of Tarn's indexes that the table no longer needs, or needs on other columns. */
    static void dropStaleIndexes(RowStoreEngine engine, SqlSession session, RowTable before, RowTable after)
            throws SQLException {
        if (before.timeColumn().isPresent() && !before.timeColumn().equals(after.timeColumn())) {
            engine.dropIndex(session, after.name(), before.timeColumn().get());
        }
        if (!before.keyIndexColumns().isEmpty() && !before.keyIndexColumns().equals(after.keyIndexColumns())) {
            engine.dropIndex(session, after.name(), SqlIdentifiers.KEY_INDEX);
        }
        if (before.hasKey() && !after.hasKey()) {
            engine.dropIndex(session, after.name(), SqlIdentifiers.KEYED_ROW_ID_INDEX);
        }
    }

    /** Records a table's new schema. The table itself must have been changed to match. */
    static void replaceTable(SqlSession session, RowTable before, RowTable after) throws SQLException {
        removeTable(session, before);
        for (int ordinal = 0; ordinal < after.schema().columns().size(); ordinal++) {
            storeColumn(session, after, ordinal);
        }
        PropertyCatalog.update(
                session, after.name(), TableProperties.NONE, after.schema().properties());
        storeChecksum(session, after);
    }

    /** Stores the checksum of a table's columns and properties. */
    static void storeChecksum(SqlSession session, RowTable table) throws SQLException {
        ChecksumTable.put(session, CHECKSUM_KEY_PREFIX + table.name(), checksum(table));
    }

    static void removeTable(SqlSession session, RowTable table) throws SQLException {
        session.update("DELETE FROM tarn$column WHERE table_name = ?", table.name());
        PropertyCatalog.update(session, table.name(), table.schema().properties(), TableProperties.NONE);
        ChecksumTable.remove(session, CHECKSUM_KEY_PREFIX + table.name());
    }

    private static void storeColumn(SqlSession session, RowTable table, int ordinal) throws SQLException {
        Column column = table.schema().columns().get(ordinal);
        session.update(
                "INSERT INTO tarn$column VALUES (?, ?, ?, ?)"
                        + " ON CONFLICT (table_name, ordinal) DO UPDATE SET type = excluded.type",
                table.name(),
                ordinal,
                NulEscaping.encode(column.name()),
                column.type().name());
    }

    private static long checksum(RowTable table) {
        Stream<String> columns = table.schema().columns().stream()
                .map(column -> column.name() + " " + column.type().name());
        Stream<String> properties = table.schema().properties().entries().entrySet().stream()
                .map(entry -> entry.getKey() + "=" + entry.getValue())
                .sorted();
        return ChecksumTable.compute(Stream.concat(columns, properties).collect(Collectors.joining(",")));
    }

    private static ColumnType parseType(@Nullable String name) throws SQLException {
        return Arrays.stream(ColumnType.values())
                .filter(type -> type.name().equals(name))
                .findFirst()
                .orElseThrow(() -> ChecksumTable.mismatch("the type of a column"));
    }
}
