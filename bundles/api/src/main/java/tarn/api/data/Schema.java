package tarn.api.data;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A table's columns, in the order of {@code select *}. A key that has only ever been null is not yet among them. */
public record Schema(List<Column> columns) {
    public static final Schema EMPTY = new Schema(List.of());

    public Schema {
        columns = List.copyOf(columns);
    }

    public Optional<Column> find(String name) {
        return columns.stream().filter(column -> column.name().equals(name)).findFirst();
    }

    /** These columns and then the other's new ones, each with the wider of its two types. */
    public Schema merge(Schema other) {
        Map<String, Column> merged = new LinkedHashMap<>();
        columns.forEach(column -> merged.put(column.name(), column));
        for (Column column : other.columns) {
            merged.merge(
                    column.name(),
                    column,
                    (a, b) -> new Column(a.name(), a.type().widen(b.type())));
        }
        return new Schema(List.copyOf(merged.values()));
    }
}
