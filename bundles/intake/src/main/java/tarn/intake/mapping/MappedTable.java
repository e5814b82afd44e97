package tarn.intake.mapping;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import tarn.intake.rows.Field;
import tarn.intake.rows.Key;
import tarn.intake.rows.TableRows;

/** A table that a mapping fills, with the rule that each of its columns follows in each set of rules. */
final class MappedTable {
    final TableRows rows;
    final Plan.Step[][] steps;
    final Field[][] fields;

    /** The keys that are copied as they come. */
    final Key copied;

    private final Set<Field> ruled;

    MappedTable(Plan plan, TableRows rows) {
        this.rows = rows;
        steps = new Plan.Step[plan.sets.size()][];
        fields = new Field[steps.length][];
        for (int set = 0; set < steps.length; set++) {
            Map<Field, Plan.Step> chosen = choose(plan.sets.get(set), rows);
            steps[set] = chosen.values().toArray(Plan.Step[]::new);
            fields[set] = chosen.keySet().toArray(Field[]::new);
        }
        ruled = Set.of(fields[0]);
        copied = Key.root(rows);
    }

    /** Whether a column has a rule of its own, which then comes before copying. */
    boolean hasRule(Field field) {
        return ruled.contains(field);
    }

    private static Map<Field, Plan.Step> choose(List<Plan.Step> steps, TableRows rows) {
        Map<Field, Plan.Step> chosen = new LinkedHashMap<>();
        for (Plan.Step step : steps) {
            if (step.appliesTo(rows.target())) {
                Field field = rows.field(step.rule().column(), step.rule().type());
                // A query may name an optional column before any message has filled it.
                if (chosen.putIfAbsent(field, step) == null && step.rule().type() != null) {
                    field.keepEvenIfEmpty();
                }
            }
        }
        return chosen;
    }
}
