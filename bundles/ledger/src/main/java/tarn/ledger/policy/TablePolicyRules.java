package tarn.ledger.policy;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.data.Schema;
import tarn.api.data.TableProperties;
import tarn.api.ledger.Policy;

/** The rules for the time column, companions and settings of a table policy that a user writes. */
public final class TablePolicyRules {
    private TablePolicyRules() {}

    /** Refuses a policy whose time column or companions are not among its columns. */
    static void check(Policy policy) {
        Schema schema = TablePolicy.schema(policy);
        List<String> times = schema.namesOf(ColumnType.TIMESTAMP);
        if (policy.fields().containsKey(TablePolicy.TIME_COLUMN)
                && schema.properties().timeColumn().filter(times::contains).isEmpty()) {
            throw PolicyFields.badPolicy(
                    "The table policy's time_column '%s' is not one of its timestamp columns. Use one of: %s."
                            .formatted(policy.text(TablePolicy.TIME_COLUMN), String.join(", ", times)));
        }
        if (!schema.properties().withoutLocalSettings().equals(schema.properties())) {
            throw PolicyFields.badPolicy(
                    "A table policy holds for every cluster, so it can have no local settings. Leave them out.");
        }
        List<String> texts = schema.namesOf(ColumnType.TEXT);
        schema.properties().companions().forEach((column, companion) -> {
            if (!texts.contains(companion) || !companion.startsWith(column + TableProperties.COMPANION_SUFFIX)) {
                throw PolicyFields.badPolicy(
                        "The companion of '%1$s' must be a varchar column named %1$s_text. Add it, or leave out %2$s."
                                .formatted(column, TablePolicy.COLUMN_PROPERTIES));
            }
        });
    }

    /** The policy of a table that no cluster holds yet, with a time column if it names none. */
    public static Policy forNewTable(Policy policy) {
        Schema schema = TablePolicy.schema(policy);
        List<String> times = schema.namesOf(ColumnType.TIMESTAMP);
        String column = Stream.concat(schema.properties().timeColumn().stream(), Schema.TIME_COLUMN_NAMES.stream())
                .filter(times::contains)
                .findFirst()
                .orElse(Column.INSERT_TIMESTAMP.name());
        return PolicyFields.with(policy, TablePolicy.TIME_COLUMN, column);
    }

    /**
     * The policy of a table that some cluster holds, with the time column, alterations and settings that the table has.
     *
     * @param current the policy that it replaces, unless that was dropped
     */
    public static Policy forExistingTable(Policy policy, Optional<Policy> current) {
        Schema fixed = current.map(TablePolicy::schema).orElse(Schema.EMPTY);
        TableProperties changes = fixed.properties().sharedChanges();
        TableProperties written = TablePolicy.schema(policy).properties();
        PolicyTableName table = PolicyTableName.of(policy.fields());
        // Sites would apply them to their rows, without the checks that a statement has.
        if (!written.sharedChanges().entries().isEmpty()
                && !written.sharedChanges().equals(changes)) {
            throw PolicyFields.badPolicy(
                    "The policy has other alterations or settings than the ledger has for %s. Leave them out of %s, and use ALTER TABLE."
                            .formatted(table, TablePolicy.COLUMN_PROPERTIES));
        }
        if (current.isEmpty()) {
            return policy;
        }
        if (!written.timeColumn().orElse(fixed.timeColumn()).equals(fixed.timeColumn())) {
            throw PolicyFields.badPolicy(
                    "The time column of %s is '%s', and is fixed while a node holds the table. To change it, use: ALTER TABLE %s SET (time_column = …)"
                            .formatted(table, fixed.timeColumn(), table.table()));
        }
        return TablePolicy.withProperties(policy, written.merge(changes).withTimeColumnOf(fixed.properties()));
    }
}
