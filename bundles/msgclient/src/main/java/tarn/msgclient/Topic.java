package tarn.msgclient;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tarn.api.data.ColumnType;
import tarn.api.error.TarnException;
import tarn.api.load.Mapping;
import tarn.api.load.Mappings;
import tarn.kit.Names;
import tarn.kit.Options;
import tarn.kit.Words;

/**
 * A {@code topic=(…)} of a message client.
 *
 * @param policy the id of the mapping policy; empty if the columns are inline
 * @param inline the topic's own mapping; with a policy, only its database and table count
 * @param dynamic whether the table is named after the topic that a message was published on
 * @param persist whether messages are also kept as they came
 */
record Topic(String name, int qos, String policy, Mapping inline, boolean dynamic, boolean persist) {
    private static final String COLUMN = "column.";
    private static final List<String> KEYS = List.of("name", "dbms", "table", "policy", "qos", "dynamic", "persist");

    static Topic of(Options options) {
        List<String> allowed = new ArrayList<>(KEYS);
        List<Mapping.Rule> rules = new ArrayList<>();
        for (Options.Option option : options.list()) {
            if (option.key().startsWith(COLUMN)) {
                allowed.add(option.key());
                rules.add(rule(options, option));
            }
        }
        options.allowing(allowed.toArray(String[]::new));
        String name = options.require("name");
        boolean dynamic = options.flag("dynamic", false);
        String policy = options.find("policy").orElse("");
        Mapping inline = new Mapping(
                name,
                Rules.name(options.find("dbms").orElse(""), Names::database),
                Rules.name(options.find("table").orElse(""), Names::table),
                "",
                "",
                rules,
                rules.isEmpty() && dynamic ? List.of("*") : List.of());
        int qos = options.number("qos", 0, 2).orElse(1L).intValue();
        Topic topic = new Topic(name, qos, policy, inline, dynamic, options.flag("persist", false));
        topic.check();
        return topic;
    }

    /** The mapping as it is now, since a policy may be updated while its topic runs. */
    Mapping mapping(Mappings policies) {
        return policy.isEmpty() ? inline : policies.find(policy).redirected(name, inline.dbms(), inline.table());
    }

    /** The database of all of a mapping's rows; empty if each message names its own. */
    static Optional<String> fixedDatabase(Mapping mapping) {
        return Optional.of(mapping.dbms())
                .filter(Words::quoted)
                .map(Words::unquote)
                .map(Names::normalise);
    }

    void checkDestination(Mapping mapping) {
        if (mapping.dbms().isEmpty() || (mapping.table().isEmpty() && !dynamic)) {
            throw refusal("needs " + (mapping.dbms().isEmpty() ? "dbms" : "table") + " = a name, or \"bring [key]\".");
        }
    }

    private void check() {
        if (!policy.isEmpty() && !inline.rules().isEmpty()) {
            throw refusal("has both a policy and columns. Keep one of the two.");
        }
        if (policy.isEmpty() && inline.rules().isEmpty() && !dynamic) {
            throw refusal("needs columns, such as column.value.float=\"bring [value]\", or policy = [id].");
        }
        if (dynamic && !inline.table().isEmpty()) {
            throw refusal("is dynamic, so it names its tables itself. Take out 'table'.");
        }
        Set<String> columns = new HashSet<>();
        for (Mapping.Rule rule : inline.rules()) {
            if (!columns.add(rule.column())) {
                throw refusal("has the column '" + rule.column() + "' twice.");
            }
        }
    }

    private TarnException refusal(String why) {
        return Rules.refusal("Topic '" + name + "' " + why);
    }

    /** Reads {@code column.name.type = value}, or {@code column.name = (type = … and value = … and optional = …)}. */
    private static Mapping.Rule rule(Options topic, Options.Option option) {
        String key = option.typedKey().substring(COLUMN.length());
        if (!option.isGroup()) {
            int dot = key.lastIndexOf('.');
            String name = dot < 0 ? key : key.substring(0, dot);
            ColumnType type = dot < 0 ? null : Rules.type(name, key.substring(dot + 1));
            return rule(name, type, topic.value(option), new Mapping.Required());
        }
        Options column = topic.group(option).allowing("type", "value", "optional", "default");
        ColumnType type = column.find("type").map(name -> Rules.type(key, name)).orElse(null);
        Optional<String> fallback = column.find("default");
        return rule(
                key,
                type,
                column.find("value").orElseGet(() -> "bring " + Rules.pathTo(key)),
                column.flag("optional", false) || fallback.isPresent()
                        ? Rules.fallback(key, type, fallback.orElse(null))
                        : new Mapping.Required());
    }

    private static Mapping.Rule rule(String name, @Nullable ColumnType type, String value, Mapping.Fallback missing) {
        Optional<String> bring = Rules.brought(value);
        return new Mapping.Rule(
                Rules.column(name),
                type,
                bring.orElse(""),
                false,
                bring.isPresent() ? missing : Rules.fallback(name, type, value),
                new Mapping.AsSent(),
                "",
                "");
    }
}
