package tarn.ledger.policy;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.data.Schema;
import tarn.api.data.TableProperties;
import tarn.api.ledger.Policy;
import tarn.kit.command.CommandTokenizer;
import tarn.kit.io.ContentHash;
import tarn.kit.schema.ColumnTypeNames;
import tarn.kit.schema.IdentifierRules;

/** Builds, reads and merges table policies, which hold their columns as a CREATE TABLE statement. */
public final class TablePolicy {
    /** Limits the policy's size when a source keeps sending new keys with null values. */
    public static final int MAX_UNTYPED_KEYS = 1_500;

    static final String TIME_COLUMN = "time_column";
    static final String COLUMN_PROPERTIES = "column_properties";

    private static final String UNTYPED = "untyped";
    private static final String CREATE = "create";

    private static final Set<String> CONSTRAINTS = Set.of("primary", "unique", "constraint", "check", "foreign");

    private TablePolicy() {}

    public static Policy of(PolicyTableName name, Schema schema) {
        Policy policy = PolicyFields.of(PolicyFields.TABLE, "name", name.table(), "dbms", name.dbms());
        return PolicyFields.withIdAndDate(
                PolicyFields.with(withSchema(policy, schema), PolicyFields.ID, ContentHash.of("table:" + name)));
    }

    private static Policy withSchema(Policy policy, Schema schema) {
        String columns = schema.columns().stream()
                .map(column -> '"' + column.name() + "\" " + typeName(column.type()))
                .collect(Collectors.joining(", "));
        String table = PolicyTableName.of(policy.fields()).table();
        return withProperties(
                PolicyFields.with(policy, CREATE, "CREATE TABLE IF NOT EXISTS \"" + table + "\"(" + columns + ");"),
                schema.properties().withoutLocalSettings());
    }

    static Policy withProperties(Policy policy, TableProperties properties) {
        Policy timed = properties
                .timeColumn()
                .map(column -> PolicyFields.with(policy, TIME_COLUMN, column))
                .orElse(policy);
        Map<String, String> others =
                properties.withTimeColumnOf(TableProperties.NONE).entries();
        return others.isEmpty() ? timed : PolicyFields.with(timed, COLUMN_PROPERTIES, new TreeMap<>(others));
    }

    private static TableProperties properties(Policy policy) {
        Map<String, String> entries = new HashMap<>();
        if (policy.fields().get(COLUMN_PROPERTIES) instanceof Map<?, ?> fields) {
            fields.forEach((key, value) -> entries.put(String.valueOf(key), String.valueOf(value)));
        }
        TableProperties properties = new TableProperties(entries).withTimeColumnOf(TableProperties.NONE);
        if (!properties.isWellFormed()) {
            throw PolicyFields.badPolicy(
                    "The table policy's %s has a setting or an alteration that cannot be read. Leave it out, and use ALTER TABLE."
                            .formatted(COLUMN_PROPERTIES));
        }
        return policy.fields().get(TIME_COLUMN) instanceof String column
                ? properties.withTimeColumn(IdentifierRules.normalise(column))
                : properties;
    }

    /** The keys whose values have all been null, so that they have no type yet. */
    public static List<String> untypedKeys(Policy policy) {
        return policy.fields().get(UNTYPED) instanceof List<?> keys
                ? keys.stream().map(String::valueOf).toList()
                : List.of();
    }

    public static Policy withUntypedKeys(PolicyTableName name, Collection<String> keys) {
        return PolicyFields.with(of(name, new Schema(Column.SYSTEM)), UNTYPED, List.copyOf(keys));
    }

    /** A policy with another's columns, keys, alterations and later settings. */
    public static Policy merge(Policy known, Policy other) {
        Schema schema = schema(known).merge(schema(other));
        List<String> keys = Stream.concat(untypedKeys(known).stream(), untypedKeys(other).stream())
                .distinct()
                .filter(key -> schema.find(key).isEmpty())
                .limit(MAX_UNTYPED_KEYS)
                .toList();
        Policy merged = withSchema(known, schema);
        return keys.equals(untypedKeys(known)) ? merged : PolicyFields.with(merged, UNTYPED, keys);
    }

    /** A site's policy as a later generation takes it, without the site's alterations and settings. */
    public static Policy inGeneration(Policy policy, int generation) {
        return generation == 0
                ? policy
                : withProperties(policy, properties(policy).inGeneration(generation));
    }

    /** A user's policy for a table that is born into a generation. */
    public static Policy declaredIn(Policy policy, int generation) {
        return generation == 0
                ? policy
                : withProperties(policy, properties(policy).declaredIn(generation));
    }

    public static int generation(Policy policy) {
        return properties(policy).generation();
    }

    private static String typeName(ColumnType type) {
        return type == ColumnType.NUMERIC_TEXT ? "numeric_text" : type.sqlName();
    }

    /** The system columns, then the statement's. */
    public static Schema schema(Policy policy) {
        String statement = policy.text(CREATE);
        int open = statement.indexOf('(');
        if (open < 0) {
            throw PolicyFields.badPolicy("A table policy needs \"create\": \"CREATE TABLE name(column type, …)\".");
        }
        List<Column> columns = new ArrayList<>();
        for (String definition : splitDefinitions(statement, open)) {
            List<CommandTokenizer.CommandWord> words = CommandTokenizer.split(definition);
            if (words.size() < 2) {
                throw PolicyFields.badPolicy(
                        "The table policy's column '" + definition.strip() + "' needs a name and a type.");
            }
            String name = words.get(0).text();
            if (!CONSTRAINTS.contains(name.toLowerCase(Locale.ROOT))) {
                String type = words.get(1).text();
                columns.add(new Column(
                        IdentifierRules.normalise(CommandTokenizer.unquote(name)),
                        ColumnTypeNames.find(type)
                                .or(() -> Optional.of(ColumnType.NUMERIC_TEXT)
                                        .filter(quoted -> type.equals(typeName(quoted))))
                                .orElseThrow(() -> PolicyFields.badPolicy(
                                        "The table policy's column " + name + " has the unknown type '" + type
                                                + "'. Use boolean, bigint, float, timestamp or varchar."))));
            }
        }
        columns.removeIf(column ->
                Column.SYSTEM.stream().anyMatch(system -> system.name().equals(column.name())));
        return new Schema(Column.SYSTEM, properties(policy)).withColumns(columns);
    }

    /** The comma-separated items inside the parenthesis at {@code open}. */
    private static List<String> splitDefinitions(String statement, int open) {
        List<String> items = new ArrayList<>();
        int depth = 0;
        int start = open + 1;
        boolean quoted = false;
        for (int at = start; at < statement.length(); at++) {
            char c = statement.charAt(at);
            quoted ^= c == '\'';
            if (quoted) {
                continue;
            }
            if (depth == 0 && (c == ',' || c == ')')) {
                items.add(statement.substring(start, at));
                start = at + 1;
                if (c == ')') {
                    return items;
                }
            } else if (c == '(' || c == ')') {
                depth += c == '(' ? 1 : -1;
            }
        }
        throw PolicyFields.badPolicy("The table policy's list of columns is never closed with ')'.");
    }
}
