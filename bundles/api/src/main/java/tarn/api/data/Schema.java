package tarn.api.data;

import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A table's columns, in the order of {@code select *}. A key that has only ever been null is not yet among them. */
public record Schema(List<Column> columns, TableProperties properties) {
    /** The time column of every table that was created with a column of this name. */
    public static final String TIMESTAMP = "timestamp";

    /** The names that make a new table's column of times its time column, best first. */
    public static final List<String> TIME_COLUMN_NAMES = List.of(TIMESTAMP, "time", "ts", "datetime", "date");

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

    /**
     * The timestamp column that rows are indexed and charted by; empty if there is none. It is the time column, but a
     * table that 0.2.0 created without {@code timestamp} goes on using its first column of times.
     */
    public Optional<String> timeAxis() {
        List<String> times = namesOf(ColumnType.TIMESTAMP).stream()
                .sorted(Comparator.comparing(Column.INSERT_TIMESTAMP.name()::equals))
                .toList();
        String preferred = properties.timeColumn().orElse(TIMESTAMP);
        return times.contains(preferred)
                ? Optional.of(preferred)
                : times.stream().findFirst();
    }

    /** Whether the table is past choosing its time column: it records one, or 0.2.0 has given it columns. */
    public boolean hasFixedTimeColumn() {
        return properties.timeColumn().isPresent() || !Column.SYSTEM.containsAll(columns);
    }

    public Schema withProperties(TableProperties replacement) {
        return new Schema(columns, replacement);
    }

    public List<String> namesOf(ColumnType type) {
        return columns.stream()
                .filter(column -> column.type() == type)
                .map(Column::name)
                .toList();
    }

    public Optional<Column> find(String name) {
        return columns.stream().filter(column -> column.name().equals(name)).findFirst();
    }

    /**
     * These columns and then the other's new ones, each with a type that holds the values of both. A time column that
     * is fixed here stays. Both sides first get the alterations that they lack, so a schema without properties counts
     * as one from before any alteration. To add columns under the present names, use {@link #withColumns}.
     */
    public Schema merge(Schema other) {
        if (properties.generation() != other.properties.generation()) {
            return inGenerationOf(other).merge(other.inGenerationOf(this));
        }
        return properties.hasSameHistory(other.properties)
                ? new Schema(columns, mergeProperties(other)).withColumns(other.columns)
                : caughtUpWith(other).merge(other.caughtUpWith(this));
    }

    /** These columns and then the new ones among others, each with a type that holds the values of both. */
    public Schema withColumns(List<Column> others) {
        Map<String, Column> merged = new LinkedHashMap<>();
        columns.forEach(column -> merged.put(column.name(), column));
        for (Column column : others) {
            merged.merge(column.name(), column, (a, b) -> widen(a, b, properties));
        }
        return new Schema(List.copyOf(merged.values()), properties);
    }

    /** This schema with the alterations of a history that it lacks. */
    public Schema under(ColumnHistory history) {
        return caughtUpWith(EMPTY.withProperties(
                TableProperties.NONE.declaredIn(properties.generation()).withHistory(history)));
    }

    /** This schema with the generation and the alterations of a later one. */
    public Schema under(Schema later) {
        return inGenerationOf(later).under(later.inGenerationOf(this).properties.history());
    }

    /** As {@link TableProperties#inGeneration}. The columns keep their present names and types. */
    public Schema inGeneration(int generation) {
        return generation <= properties.generation() ? this : withProperties(properties.inGeneration(generation));
    }

    Schema inGenerationOf(Schema other) {
        return inGeneration(other.properties.generation());
    }

    /**
     * The present name of a column of times, given its {@linkplain TableProperties#identity identity}. Empty if the
     * table has no such column, or it holds times no longer.
     */
    public Optional<String> timesOf(String identity) {
        return properties.nameOf(identity).filter(name -> columns.contains(new Column(name, ColumnType.TIMESTAMP)));
    }

    /** The columns, their marks and the time column as they are now, for merging with another table's. */
    public Schema withoutHistory() {
        TableProperties marks = properties.columnMarks();
        return withProperties(properties.timeColumn().map(marks::withTimeColumn).orElse(marks));
    }

    private Schema caughtUpWith(Schema other) {
        return properties.lacksAlterationsOf(other.properties) ? new SchemaMigration(this, other).schema() : this;
    }

    /**
     * A site's table as its next rows must fit it: with the ledger's columns and types, but with its own time column
     * and companions. Another site's type for the time column must not turn this site's times into text.
     */
    public Schema following(Schema published) {
        if (properties.generation() != published.properties.generation()) {
            return inGenerationOf(published).following(published.inGenerationOf(this));
        }
        if (!properties.hasSameHistory(published.properties)) {
            return caughtUpWith(published).following(published.caughtUpWith(this));
        }
        Schema merged = published.merge(this).withProperties(mergeProperties(published));
        Column time = new Column(
                (hasFixedTimeColumn() ? this : published)
                        .withProperties(merged.properties)
                        .timeColumn(),
                ColumnType.TIMESTAMP);
        Column own = find(time.name()).orElse(time);
        return new Schema(
                merged.columns.stream()
                        .map(column -> own.equals(time) && column.name().equals(time.name()) ? time : column)
                        .toList(),
                merged.properties);
    }

    private TableProperties mergeProperties(Schema other) {
        TableProperties both = properties.merge(other.properties);
        return hasFixedTimeColumn() ? both.withTimeColumnOf(properties) : both;
    }

    private static Column widen(Column one, Column other, TableProperties properties) {
        ColumnType type = one.type().widen(other.type());
        boolean wouldRound =
                type == ColumnType.FLOAT && one.type() != other.type() && properties.hasLargeIntegers(one.name());
        return new Column(one.name(), wouldRound ? ColumnType.TEXT : type);
    }
}
