package tarn.intake.mapping;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import tarn.intake.rows.Field;
import tarn.intake.rows.Key;
import tarn.intake.rows.Pass;
import tarn.intake.rows.TableRows;

/** A table that a mapping fills, with the rule that each of its columns follows. */
final class MappedTable {
    final TableRows rows;
    final Plan.Step[] steps;
    final Field[] fields;

    /** The keys that are copied as they come. */
    final Key copied;

    private final Set<Field> ruled = new LinkedHashSet<>();

    MappedTable(Plan plan, Pass pass, TableRows rows) {
        this.rows = rows;
        List<Plan.Step> chosen = new ArrayList<>();
        for (Plan.Step step : plan.steps) {
            if (step.appliesTo(rows.target())
                    && ruled.add(rows.field(step.rule().column(), step.rule().type()))) {
                chosen.add(step);
            }
        }
        steps = chosen.toArray(Plan.Step[]::new);
        fields = ruled.toArray(Field[]::new);
        copied = Key.root(pass, rows);
    }

    /** Whether a column has a rule of its own, which then comes before copying. */
    boolean hasRule(Field field) {
        return ruled.contains(field);
    }
}
