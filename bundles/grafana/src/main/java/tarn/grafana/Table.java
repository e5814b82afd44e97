package tarn.grafana;

import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.data.Schema;
import tarn.kit.Names;
import tarn.kit.Suggestions;

/** A table that a panel reads, and the columns that it uses when the payload names none. */
record Table(String dbms, String name, Schema schema) {
    Column column(String typed) {
        String wanted = Names.normalise(typed);
        return schema.find(wanted)
                .orElseThrow(() -> Payload.refused("The table " + dbms + "." + name + " has no column '" + typed + "'."
                        + Suggestions.hint(wanted, names(column -> true))));
    }

    /** The names of the columns that came with the data. */
    List<String> names(Predicate<Column> wanted) {
        return schema.columns().stream()
                .filter(wanted.and(column -> !Column.SYSTEM.contains(column)))
                .map(Column::name)
                .toList();
    }

    List<String> times() {
        return Stream.concat(
                        names(column -> column.type() == ColumnType.TIMESTAMP).stream(),
                        schema.find(Column.INSERT_TIMESTAMP.name()).map(Column::name).stream())
                .toList();
    }

    List<String> numbers() {
        return names(column -> column.type().numeric());
    }

    Optional<String> usualTime() {
        return preferring("timestamp", times());
    }

    String usualValue() {
        return preferring("value", numbers())
                .orElseThrow(() -> Payload.refused("The table " + dbms + "." + name
                        + " has no numeric column. Name a value_column and functions, or give sql."));
    }

    private static Optional<String> preferring(String usual, List<String> names) {
        return names.contains(usual) ? Optional.of(usual) : names.stream().findFirst();
    }
}
