package tarn.store.rows.sql;

import java.util.Optional;
import tarn.api.data.Column;
import tarn.api.data.Schema;

/** The name and current schema of a table in the row store. */
public record RowTable(String name, Schema schema) {
    /** The column of its index on time. */
    public Optional<String> timeColumn() {
        return schema.timeAxis();
    }

    /** Whether it has the row ids by which replicas and the archive request rows. A table of query results has none. */
    public boolean hasRowIds() {
        return schema.columns().contains(Column.ROW_ID);
    }
}
