package tarn.store.rows.sql;

import java.util.Comparator;
import java.util.Optional;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.data.Schema;

/** A table as it stands in the database. */
public record RowTable(String name, Schema schema) {
    /** The column that queries for recent rows are most likely to go by, and that is therefore indexed. */
    public Optional<String> timeColumn() {
        return schema.columns().stream()
                .filter(column -> column.type() == ColumnType.TIMESTAMP)
                .min(Comparator.comparing(column ->
                        column.name().equals("timestamp") ? 0 : column.equals(Column.INSERT_TIMESTAMP) ? 2 : 1))
                .map(Column::name);
    }

    /** Whether it has the row ids by which replicas and the archive ask for rows. A kept result has none. */
    public boolean hasRowIds() {
        return schema.columns().contains(Column.ROW_ID);
    }
}
