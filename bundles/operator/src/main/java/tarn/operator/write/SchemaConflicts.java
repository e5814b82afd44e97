package tarn.operator.write;

import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.data.Schema;

/** Finds out whether a batch would have been read differently, had its table been as it is now. */
final class SchemaConflicts {
    private SchemaConflicts() {}

    /**
     * Describes the first conflict, if there is one.
     *
     * @param widened the table with the batch merged into it
     */
    static Optional<String> find(Schema table, Schema batch, Schema widened) {
        Map<String, ColumnType> tableTypes = types(table);
        Map<String, ColumnType> batchTypes = types(batch);
        return timeColumn(batch, widened)
                .or(() -> type(tableTypes, batchTypes, widened))
                .or(() -> companion(table, batch, tableTypes, batchTypes));
    }

    /** Whether a batch has another column history than its table, or the settings of one that has been dropped. */
    static boolean wasAltered(Schema table, Schema batch) {
        return !table.properties().hasSameHistory(batch.properties())
                || (table.equals(Schema.EMPTY) && batch.properties().lastCounter() > 0);
    }

    private static Optional<String> timeColumn(Schema batch, Schema widened) {
        return batch.properties()
                .timeColumn()
                .filter(chosen -> !chosen.equals(widened.timeColumn()))
                .map(chosen -> "its time column became '" + widened.timeColumn() + "'");
    }

    /** A merge must not turn the values of either side into text. */
    private static Optional<String> type(
            Map<String, ColumnType> tableTypes, Map<String, ColumnType> batchTypes, Schema widened) {
        for (Column column : widened.columns()) {
            ColumnType stored = tableTypes.get(column.name());
            ColumnType sent = batchTypes.get(column.name());
            if (stored != null && sent != null && column.type().text() && !(stored.text() && sent.text())) {
                return Optional.of("column '%s' became %s".formatted(column.name(), stored.sqlName()));
            }
        }
        return Optional.empty();
    }

    /** A companion must be the same on both sides, and no sent column on either. */
    private static Optional<String> companion(
            Schema table, Schema batch, Map<String, ColumnType> tableTypes, Map<String, ColumnType> batchTypes) {
        for (Map.Entry<String, String> sent : batch.properties().companions().entrySet()) {
            Optional<String> stored = table.properties().companionOf(sent.getKey());
            if (stored.map(name -> !name.equals(sent.getValue())).orElse(tableTypes.containsKey(sent.getValue()))) {
                return Optional.of(
                        "the odd values of '%s' no longer go to '%s'".formatted(sent.getKey(), sent.getValue()));
            }
        }
        return table.properties().companions().entrySet().stream()
                .filter(stored -> batchTypes.containsKey(stored.getValue())
                        && batch.properties().companionOf(stored.getKey()).isEmpty())
                .findFirst()
                .map(stored ->
                        "column '%s' now keeps the odd values of '%s'".formatted(stored.getValue(), stored.getKey()));
    }

    private static Map<String, ColumnType> types(Schema schema) {
        return schema.columns().stream().collect(Collectors.toMap(Column::name, Column::type));
    }
}
