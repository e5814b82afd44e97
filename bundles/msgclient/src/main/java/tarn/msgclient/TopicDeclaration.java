package tarn.msgclient;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tarn.api.data.ColumnType;
import tarn.api.error.TarnException;
import tarn.api.load.MappingPolicies;
import tarn.api.load.RowMapping;
import tarn.api.load.RowMapping.ColumnRule;
import tarn.kit.Options;
import tarn.kit.command.CommandTokenizer;
import tarn.kit.schema.IdentifierRules;

/**
 * A {@code topic=(…)} of a message client.
 *
 * @param policy the id of the mapping policy; empty if the columns are inline
 * @param inlineMapping the topic's own mapping; with a policy, only its database and table count
 * @param dynamic whether the table is named after the topic that a message was published on
 * @param persist whether messages are also kept as they came
 */
record TopicDeclaration(
        String name, int qos, String policy, RowMapping inlineMapping, boolean dynamic, boolean persist) {
    static final String COLUMN_PREFIX = "column.";
    private static final List<String> KEYS = List.of("name", "dbms", "table", "policy", "qos", "dynamic", "persist");

    static TopicDeclaration of(Options options) {
        List<String> allowed = new ArrayList<>(KEYS);
        List<ColumnRule> rules = new ArrayList<>();
        for (Options.Option option : options.list()) {
            if (option.key().startsWith(COLUMN_PREFIX)) {
                allowed.add(option.key());
                rules.add(parseRule(options, option));
            }
        }
        options.allowing(allowed.toArray(String[]::new));
        String name = options.require("name");
        boolean dynamic = options.flag("dynamic", false);
        String policy = options.find("policy").orElse("");
        RowMapping inlineMapping = new RowMapping(
                name,
                MappingSyntax.nameExpression(options.find("dbms").orElse(""), IdentifierRules::database),
                MappingSyntax.nameExpression(options.find("table").orElse(""), IdentifierRules::table),
                "",
                "",
                rules,
                rules.isEmpty() && dynamic ? List.of("*") : List.of());
        int qos = options.number("qos", 0, 2).orElse(1L).intValue();
        TopicDeclaration topic =
                new TopicDeclaration(name, qos, policy, inlineMapping, dynamic, options.flag("persist", false));
        topic.validate();
        return topic;
    }

    /** The current mapping. A policy may be updated while its topic runs. */
    RowMapping mapping(MappingPolicies policies) {
        return policy.isEmpty()
                ? inlineMapping
                : policies.find(policy).redirected(name, inlineMapping.dbms(), inlineMapping.table());
    }

    /** The database of all of a mapping's rows; empty if each message names its own. */
    static Optional<String> fixedDatabase(RowMapping mapping) {
        return Optional.of(mapping.dbms())
                .filter(CommandTokenizer::isQuoted)
                .map(CommandTokenizer::unquote)
                .map(IdentifierRules::normalise);
    }

    void checkDestination(RowMapping mapping) {
        if (mapping.dbms().isEmpty() || (mapping.table().isEmpty() && !dynamic)) {
            throw invalidTopic(
                    "needs " + (mapping.dbms().isEmpty() ? "dbms" : "table") + " = a name, or \"bring [key]\".");
        }
    }

    private void validate() {
        if (!policy.isEmpty() && !inlineMapping.rules().isEmpty()) {
            throw invalidTopic("has both a policy and columns. Keep one of the two.");
        }
        if (policy.isEmpty() && inlineMapping.rules().isEmpty() && !dynamic) {
            throw invalidTopic("needs columns, such as column.value.float=\"bring [value]\", or policy = [id].");
        }
        if (dynamic && !inlineMapping.table().isEmpty()) {
            throw invalidTopic("is dynamic, so it names its tables itself. Take out 'table'.");
        }
        Set<String> columns = new HashSet<>();
        for (ColumnRule rule : inlineMapping.rules()) {
            if (!columns.add(rule.column())) {
                throw invalidTopic("has the column '" + rule.column() + "' twice.");
            }
        }
    }

    private TarnException invalidTopic(String reason) {
        return MappingSyntax.invalidClient("Topic '" + name + "' " + reason);
    }

    /** Reads {@code column.name.type = value}, or {@code column.name = (type = … and value = … and optional = …)}. */
    private static ColumnRule parseRule(Options topic, Options.Option option) {
        String key = option.typedKey().substring(COLUMN_PREFIX.length());
        if (!option.isGroup()) {
            int dot = key.lastIndexOf('.');
            String name = dot < 0 ? key : key.substring(0, dot);
            ColumnType type = dot < 0 ? null : MappingSyntax.parseType(name, key.substring(dot + 1));
            return parseRule(name, type, topic.value(option), new RowMapping.Required());
        }
        Options column = topic.group(option).allowing("type", "value", "optional", "default");
        ColumnType type = column.find("type")
                .map(name -> MappingSyntax.parseType(key, name))
                .orElse(null);
        Optional<String> fallback = column.find("default");
        return parseRule(
                key,
                type,
                column.find("value").orElseGet(() -> "bring " + MappingSyntax.pathTo(key)),
                column.flag("optional", false) || fallback.isPresent()
                        ? MappingSyntax.parseFallback(key, type, fallback.orElse(null))
                        : new RowMapping.Required());
    }

    private static ColumnRule parseRule(
            String name, @Nullable ColumnType type, String value, RowMapping.MissingValue missing) {
        Optional<String> bring = MappingSyntax.parseBring(value);
        return new ColumnRule(
                MappingSyntax.columnName(name),
                type,
                bring.orElse(""),
                false,
                bring.isPresent() ? missing : MappingSyntax.parseFallback(name, type, value),
                new RowMapping.AsSent(),
                "",
                "");
    }
}
