package tarn.store.rows.sql;

import java.util.List;
import java.util.Optional;
import tarn.api.data.Column;
import tarn.api.data.Schema;
import tarn.api.store.RowSet;

/** The name and current schema of a table in the row store. */
public record RowTable(String name, Schema schema) {
    /** The column of its index on time. */
    public Optional<String> timeColumn() {
        return schema.timeAxis();
    }

    /** The columns of its index on the primary key; none if it has no key, or if the index on time serves. */
    public List<String> keyIndexColumns() {
        List<String> key = schema.properties().primaryKey();
        boolean needed = !key.isEmpty()
                && !timeColumn().equals(Optional.of(key.get(0)))
                && key.stream().allMatch(column -> schema.find(column).isPresent());
        return needed ? key : List.of();
    }

    public boolean hasKey() {
        return !schema.properties().primaryKey().isEmpty();
    }

    /** Whether an edit can name its rows. */
    public boolean isEditable() {
        return schema.columns().containsAll(RowSet.ID_COLUMNS);
    }

    /** Whether it has the row ids by which replicas and the archive request rows. A table of query results has none. */
    public boolean hasRowIds() {
        return schema.columns().contains(Column.ROW_ID);
    }
}
