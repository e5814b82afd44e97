package tarn.store.rows.sql;

import java.util.Comparator;
import java.util.Optional;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.data.Schema;

/** The name and current schema of a table in the row store. */
public record RowTable(String name, Schema schema) {
    /**
     * The indexed timestamp column: the one that queries for recent rows most likely use. A column named "timestamp" is
     * preferred, and the insertion time is the last resort.
     */
    public Optional<String> timeColumn() {
        return schema.columns().stream()
                .filter(column -> column.type() == ColumnType.TIMESTAMP)
                .min(Comparator.comparing(column ->
                        column.name().equals("timestamp") ? 0 : column.equals(Column.INSERT_TIMESTAMP) ? 2 : 1))
                .map(Column::name);
    }

    /** Whether it has the row ids by which replicas and the archive request rows. A table of query results has none. */
    public boolean hasRowIds() {
        return schema.columns().contains(Column.ROW_ID);
    }
}
