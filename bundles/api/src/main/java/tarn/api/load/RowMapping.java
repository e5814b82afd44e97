package tarn.api.load;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tarn.api.data.ColumnType;

/**
 * How messages become rows. Expressions are written as after {@code bring}: paths such as {@code [a][0]}, literals,
 * and functions such as {@code topic(1)}.
 *
 * @param name the topic or the policy, for messages and file names
 * @param dbms an expression, tried on each reading and then on its message; empty to use the request's
 * @param table likewise
 * @param source likewise
 * @param readings the path of the list that gives a row per element; empty if the message is the reading
 * @param rules where a set has several for one column, the first that applies to the table is used
 * @param copied keys or paths whose values are flattened into columns as they come; {@code *} for all keys
 * @param defaultSource the source if neither the expression nor the request gives one; may be empty
 * @param options the {@link tarn.api.decode.InputOptions} that hold unless the request gives its own
 * @param dynamic whether a bare payload stands for the key {@code value}, and every row gets a {@code timestamp}
 */
public record RowMapping(
        String name,
        String dbms,
        String table,
        String source,
        String readings,
        List<ColumnRule> rules,
        List<String> copied,
        String defaultSource,
        Map<String, String> options,
        boolean dynamic) {
    public RowMapping {
        options = Map.copyOf(options);
        rules = List.copyOf(rules);
        copied = List.copyOf(copied);
    }

    public RowMapping(
            String name,
            String dbms,
            String table,
            String source,
            String readings,
            List<ColumnRule> rules,
            List<String> copied) {
        this(name, dbms, table, source, readings, rules, copied, "", Map.of(), false);
    }

    /**
     * How one column is filled.
     *
     * @param column the name as it was declared
     * @param type null to take the type of the values
     * @param bring an expression; empty if the value is always the fallback
     * @param root whether the expression reads the message rather than the reading
     * @param dbms the only database that the rule applies to; empty for any
     * @param table likewise
     * @param set the set of rules that it belongs to, counted from 0. A reading gives a row for each set.
     */
    public record ColumnRule(
            String column,
            @Nullable ColumnType type,
            String bring,
            boolean root,
            MissingValue missingValue,
            ValueForm form,
            String dbms,
            String table,
            int set) {
        /** A rule of the first set. */
        public ColumnRule(
                String column,
                @Nullable ColumnType type,
                String bring,
                boolean root,
                MissingValue missingValue,
                ValueForm form,
                String dbms,
                String table) {
            this(column, type, bring, root, missingValue, form, dbms, table, 0);
        }
    }

    /** What a column gets when its value is missing. */
    public sealed interface MissingValue {}

    /** The row is rejected. */
    public record Required() implements MissingValue {}

    /** The time of arrival. */
    public record Now() implements MissingValue {}

    /** A string, a number, a boolean or null. */
    public record Constant(@Nullable Object value) implements MissingValue {}

    /** The form in which a value is stored. */
    public sealed interface ValueForm {}

    /** Unchanged. */
    public record AsSent() implements ValueForm {}

    /** It is kept as JSON text, so a string keeps its quotes. */
    public record AsJson() implements ValueForm {}

    /** It goes to the blobs directory, and the column holds the file's name: its hash, then the extension if any. */
    public record AsBlob(boolean base64, boolean md5, String extension) implements ValueForm {}

    /**
     * A policy's mapping as a topic uses it: under the topic's name, and with its database and table if it has them.
     */
    public RowMapping usedBy(RowMapping topic) {
        return new RowMapping(
                topic.name,
                topic.dbms.isEmpty() ? dbms : topic.dbms,
                topic.table.isEmpty() ? table : topic.table,
                source,
                readings,
                rules,
                copied,
                defaultSource,
                options,
                topic.dynamic);
    }
}
