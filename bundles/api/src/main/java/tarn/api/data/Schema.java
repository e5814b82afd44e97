package tarn.api.data;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A table's columns, in the order of {@code select *}. A key that has only ever been null is not yet among them. */
public record Schema(List<Column> columns, TableProperties properties) {
    /** The time column of every table that was created with a column of this name. */
    public static final String TIMESTAMP = "timestamp";

    public static final Schema EMPTY = new Schema(List.of());

    public Schema {
        columns = List.copyOf(columns);
    }

    public Schema(List<Column> columns) {
        this(columns, TableProperties.NONE);
    }

    /** The column that {@code first}, {@code last}, retention and charts go by. */
    public String timeColumn() {
        return properties
                .timeColumn()
                .orElseGet(() -> columns.contains(new Column(TIMESTAMP, ColumnType.TIMESTAMP))
                        ? TIMESTAMP
                        : Column.INSERT_TIMESTAMP.name());
    }

    public Optional<Column> find(String name) {
        return columns.stream().filter(column -> column.name().equals(name)).findFirst();
    }

    /** These columns and then the other's new ones, each with a type that holds the values of both. */
    public Schema merge(Schema other) {
        TableProperties both = properties.merge(other.properties);
        Map<String, Column> merged = new LinkedHashMap<>();
        columns.forEach(column -> merged.put(column.name(), column));
        for (Column column : other.columns) {
            merged.merge(column.name(), column, (a, b) -> widen(a, b, both));
        }
        return new Schema(List.copyOf(merged.values()), both);
    }

    private static Column widen(Column one, Column other, TableProperties properties) {
        ColumnType type = one.type().widen(other.type());
        boolean wouldRound =
                type == ColumnType.FLOAT && one.type() != other.type() && properties.hasLargeIntegers(one.name());
        return new Column(one.name(), wouldRound ? ColumnType.TEXT : type);
    }
}
