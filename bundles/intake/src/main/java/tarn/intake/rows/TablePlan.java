package tarn.intake.rows;

import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.data.Schema;
import tarn.api.data.TableProperties;

/**
 * What is known of a table when a pass begins.
 *
 * @param stored the table as it was before this body
 * @param types those of the stored table, and those that earlier passes inferred
 * @param sentNames names that the body's keys need, so that a new companion must not take them
 */
record TablePlan(Schema stored, Map<String, ColumnType> types, TableProperties properties, Set<String> sentNames) {
    static TablePlan of(Schema stored) {
        Map<String, ColumnType> types = new HashMap<>();
        for (Column column : stored.columns()) {
            if (!Column.SYSTEM.contains(column)) {
                types.put(column.name(), column.type());
            }
        }
        return new TablePlan(stored, types, stored.properties(), Set.of());
    }

    /** Whether the table is new, and no pass has chosen its time column yet. */
    boolean choosesTimeColumn() {
        return properties.timeColumn().isEmpty() && !stored.hasFixedTimeColumn();
    }

    /** Whether a column of times with this name is the time column, or could be chosen as it. */
    boolean mayBeTimeColumn(String name) {
        return choosesTimeColumn()
                ? Schema.TIME_COLUMN_NAMES.contains(name)
                : name.equals(properties.timeColumn().orElse(Schema.TIMESTAMP));
    }
}
