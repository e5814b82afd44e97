package tarn.intake.sql;

import java.io.IOException;
import java.io.Writer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.data.Schema;
import tarn.api.decode.ValueKind;
import tarn.intake.decode.TableSink;
import tarn.intake.rows.ColumnWriter;
import tarn.intake.text.TextSizeCounter;
import tarn.kit.schema.IdentifierRules;

/** The table that a SQL file loads: what CREATE TABLE says of its columns, and the writing of its rows. */
final class SqlFileTable {
    private static final Set<String> SYSTEM_NAMES =
            Column.SYSTEM.stream().map(Column::name).collect(Collectors.toSet());

    /** SQLite has no type for times, so under these names a column's values decide its type. */
    private static final Set<String> TIME_NAMES = Set.of("timestamp", "time", "ts", "datetime", "date");

    private final String name;
    private final TableSink.SinkTable table;
    private final Map<String, SqlColumn> defaults = new LinkedHashMap<>();
    private List<SqlColumn> definition;
    private List<String> keys = List.of();
    private final List<@Nullable ColumnWriter> writers = new ArrayList<>();

    /**
     * A column of CREATE TABLE.
     *
     * @param type null if its values are to decide
     * @param generated whether SQLite leaves it out of the rows that it dumps
     */
    record SqlColumn(
            String key, @Nullable ColumnType type, @Nullable SqlLiteral byDefault, boolean generated) {}

    /** Until a CREATE TABLE, an INSERT that names no columns fills those that the table has, less their companions. */
    SqlFileTable(String name, Schema existing, TableSink.SinkTable table) {
        this.name = name;
        this.table = table;
        this.definition = existing.columns().stream()
                .filter(column -> !existing.properties().companions().containsValue(column.name()))
                .map(column -> new SqlColumn(column.name(), column.type(), null, false))
                .toList();
    }

    void define(List<SqlColumn> columns) {
        definition = columns;
        defaults.clear();
        keys = List.of();
        for (SqlColumn column : columns) {
            // The node fills the system columns itself.
            if (column.key().isBlank() || SYSTEM_NAMES.contains(IdentifierRules.normalise(column.key()))) {
                continue;
            }
            String columnName = IdentifierRules.column(column.key());
            ColumnType type = column.type();
            boolean declares = type != null && (type == ColumnType.TIMESTAMP || !TIME_NAMES.contains(columnName));
            ColumnWriter writer = table.column(column.key(), declares ? type : null);
            if (declares) {
                writer.keepEvenIfEmpty();
            }
            if (column.byDefault() != null) {
                defaults.put(columnName, column);
            }
        }
    }

    /** The columns that a row of so many values fills if its statement names none. */
    List<String> positionalKeys(int count) {
        return definition.stream()
                .filter(column -> count == definition.size() || !column.generated())
                .map(SqlColumn::key)
                .toList();
    }

    int columnCount() {
        return definition.size();
    }

    void writeRow(List<String> rowKeys, List<SqlLiteral> values, long line) throws IOException {
        if (!rowKeys.equals(keys)) {
            keys = rowKeys;
            writers.clear();
            rowKeys.forEach(key -> writers.add(null));
        }
        Map<String, SqlColumn> missing = defaults.isEmpty() ? defaults : new LinkedHashMap<>(defaults);
        List<String> givenKeys = new ArrayList<>();
        List<SqlLiteral> given = new ArrayList<>();
        for (int at = 0; at < keys.size(); at++) {
            if (values.get(at).origin() != SqlLiteral.LiteralSource.DEFAULT) {
                if (!missing.isEmpty()) {
                    missing.remove(IdentifierRules.column(keys.get(at)));
                }
                givenKeys.add(keys.get(at));
                given.add(put(writerAt(at), keys.get(at), values.get(at), line));
            }
        }
        for (SqlColumn column : missing.values()) {
            SqlLiteral value = column.byDefault();
            if (value != null) {
                givenKeys.add(column.key());
                given.add(put(table.column(column.key(), null), column.key(), value, line));
            }
        }
        table.endRow(line, out -> writeInsert(givenKeys, given, out));
    }

    /** Makes a line of COPY a bad row. It is kept as a comment, since no INSERT could stand for it. */
    void rejectLine(String text, String reason, long line) throws IOException {
        table.rejectRow(reason);
        table.endRow(
                line, out -> out.append("-- ").append(text.replace('\r', ' ')).append('\n'));
    }

    private ColumnWriter writerAt(int at) {
        ColumnWriter writer = writers.get(at);
        if (writer == null) {
            writer = table.column(keys.get(at), null);
            writers.set(at, writer);
        }
        return writer;
    }

    /** Returns the value as it was stored. */
    private static SqlLiteral put(ColumnWriter writer, String key, SqlLiteral sent, long line) {
        SqlLiteral value = writer.type() == ColumnType.BOOL ? asBoolean(sent) : sent;
        if (value.origin() == SqlLiteral.LiteralSource.COMPUTED) {
            throw SqlFileScanner.invalid(
                    line, "the value for '" + key + "' is not a plain text, number, boolean or NULL", null);
        } else if (value.origin() == SqlLiteral.LiteralSource.NOW) {
            writer.putArrivalTime();
        } else if (value.text().length() > TextSizeCounter.LONG_TEXT_LENGTH) {
            writer.putLongText(value.text());
        } else {
            // COPY does not quote text, so an empty or padded one must not be taken for null or a number.
            boolean isText = value.kind() == ValueKind.UNTYPED
                    && (writer.type() == ColumnType.TEXT || value.text().isEmpty());
            writer.put(
                    isText ? ValueKind.TEXT : value.kind(),
                    value.text().toCharArray(),
                    0,
                    value.text().length());
        }
        return value;
    }

    /** SQLite writes booleans as 0 and 1, and COPY as f and t. */
    private static SqlLiteral asBoolean(SqlLiteral value) {
        return switch (value.text()) {
            case "1", "t" -> SqlLiteral.of(ValueKind.BOOL, "true");
            case "0", "f" -> SqlLiteral.of(ValueKind.BOOL, "false");
            default -> value;
        };
    }

    private void writeInsert(List<String> rowKeys, List<SqlLiteral> values, Writer out) throws IOException {
        out.append("INSERT INTO \"").append(name).append("\" (");
        out.append(rowKeys.stream()
                .map(key -> '"' + key.replace("\"", "\"\"") + '"')
                .collect(Collectors.joining(", ")));
        out.append(") VALUES (");
        for (int at = 0; at < values.size(); at++) {
            out.append(at == 0 ? "" : ", ").append(values.get(at).toSql());
        }
        out.append(");\n");
    }
}
