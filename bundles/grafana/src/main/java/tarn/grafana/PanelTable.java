package tarn.grafana;

import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.data.Schema;
import tarn.kit.command.SpellingSuggester;
import tarn.kit.schema.IdentifierRules;

/** A table that a panel reads, and the columns that it uses when the payload names none. */
record PanelTable(String dbms, String name, Schema schema) {
    Column column(String written) {
        String wanted = IdentifierRules.normalise(written);
        // A key is never stored under a system column's name, but a panel may name those columns.
        return Stream.concat(
                        Column.SYSTEM.stream().map(Column::name).filter(wanted::equals),
                        IdentifierRules.columnsNamedBy(written).stream())
                .flatMap(column -> schema.find(column).stream())
                .findFirst()
                .orElseThrow(() -> PanelPayload.badOption("The table " + dbms + "." + name + " has no column '"
                        + written + "'." + SpellingSuggester.hint(wanted, dataColumnNames(column -> true))));
    }

    /** The names of the matching columns, without the system columns. */
    private List<String> dataColumnNames(Predicate<Column> wanted) {
        return schema.columns().stream()
                .filter(wanted.and(column -> !Column.SYSTEM.contains(column)))
                .map(Column::name)
                .toList();
    }

    List<String> timeColumns() {
        return Stream.concat(
                        dataColumnNames(column -> column.type() == ColumnType.TIMESTAMP).stream(),
                        schema.find(Column.INSERT_TIMESTAMP.name()).map(Column::name).stream())
                .toList();
    }

    /** The columns that can be grouped by or filtered on. */
    List<String> tagColumns() {
        return dataColumnNames(column -> column.type() != ColumnType.TIMESTAMP);
    }

    List<String> numericColumns() {
        return dataColumnNames(column -> column.type().numeric());
    }

    Optional<String> defaultTimeColumn() {
        return schema.timeAxis();
    }

    /** A column {@code value} is taken even as text, so that one word among its numbers does not change the panel. */
    String defaultValueColumn() {
        return schema.find("value")
                .filter(column -> column.type().numeric() || column.type().text())
                .map(Column::name)
                .or(() -> numericColumns().stream().findFirst())
                .orElseThrow(() -> PanelPayload.badOption("The table " + dbms + "." + name
                        + " has no numeric column. Name a value_column and functions, or give sql."));
    }
}
