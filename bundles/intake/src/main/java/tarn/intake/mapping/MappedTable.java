package tarn.intake.mapping;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tarn.api.data.ColumnType;
import tarn.api.data.Schema;
import tarn.intake.mapping.CompiledMapping.CompiledRule;
import tarn.intake.rows.ColumnWriter;
import tarn.intake.rows.JsonKeyNode;
import tarn.intake.rows.TableRows;

/** A table that a mapping fills. For each rule set, it pairs the columns with the rules that fill them. */
final class MappedTable {
    final TableRows rows;
    final CompiledRule[][] rules;
    final ColumnWriter[][] columns;

    /** The root of the keys that are copied without a rule. */
    final JsonKeyNode copiedKeys;

    /** For each copied path without a wildcard, its key once a reading has had it. */
    final @Nullable JsonKeyNode[] keysOfPaths;

    private final Set<ColumnWriter> columnsWithRule;

    /** A dynamic topic's {@code timestamp}, unless a rule fills it. */
    private final @Nullable ColumnWriter defaultTime;

    private boolean rowHasTime;

    MappedTable(CompiledMapping compiled, TableRows rows) {
        this.rows = rows;
        rules = new CompiledRule[compiled.ruleSets.size()][];
        columns = new ColumnWriter[rules.length][];
        for (int set = 0; set < rules.length; set++) {
            Map<ColumnWriter, CompiledRule> chosen = selectRules(compiled.ruleSets.get(set), rows);
            rules[set] = chosen.values().toArray(CompiledRule[]::new);
            columns[set] = chosen.keySet().toArray(ColumnWriter[]::new);
        }
        columnsWithRule = Set.of(columns[0]);
        ColumnWriter time = compiled.mapping.dynamic() && mayHaveTimestamp(rows.storedSchema())
                ? rows.column(Schema.TIMESTAMP, ColumnType.TIMESTAMP)
                : null;
        defaultTime = time == null || hasRule(time) ? null : time;
        copiedKeys = JsonKeyNode.root(rows);
        keysOfPaths = new JsonKeyNode[compiled.copied.size()];
    }

    /** In a table of 0.2.0, a new {@code timestamp} would become the time column, and its rows would have no time. */
    private static boolean mayHaveTimestamp(Schema stored) {
        return !stored.hasFixedTimeColumn()
                || stored.properties().timeColumn().isPresent()
                || stored.find(Schema.TIMESTAMP).isPresent();
    }

    /** Whether a rule fills the column. A rule takes precedence over a copied key. */
    boolean hasRule(ColumnWriter column) {
        return columnsWithRule.contains(column);
    }

    void putCopied(ColumnWriter column, MutableValue value) {
        if (column.equals(defaultTime)) {
            if (value.isNull() || value.isEmpty()) {
                return;
            }
            rowHasTime = true;
        }
        value.putInto(column);
    }

    /** Keeps the current row and returns null, or drops it and returns the reason. */
    @Nullable
    String endRow() {
        if (defaultTime != null && !rowHasTime) {
            defaultTime.putArrivalTime();
        }
        rowHasTime = false;
        return rows.endRow();
    }

    private static Map<ColumnWriter, CompiledRule> selectRules(List<CompiledRule> candidates, TableRows rows) {
        Map<ColumnWriter, CompiledRule> chosen = new LinkedHashMap<>();
        for (CompiledRule rule : candidates) {
            if (rule.appliesTo(rows.target())) {
                ColumnWriter column = rows.column(
                        rule.definition().column(), rule.definition().type());
                // A query may name an optional column before any message has filled it.
                if (chosen.putIfAbsent(column, rule) == null
                        && rule.definition().type() != null) {
                    column.keepEvenIfEmpty();
                }
            }
        }
        return chosen;
    }
}
