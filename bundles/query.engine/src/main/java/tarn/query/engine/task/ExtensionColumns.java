package tarn.query.engine.task;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tarn.api.data.ColumnType;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.node.Variables;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.columns.cast.CastValues;
import tarn.kit.command.SpellingSuggester;
import tarn.kit.security.SecretGuard;

/**
 * The columns of the {@code extend} option. The node that holds a row replaces each with a constant, such as its
 * address.
 */
public final class ExtensionColumns {
    private static final Pattern ENTRY = Pattern.compile(
            "([@+!])([\\p{L}\\p{N}_-]+)(?:\\.(\\w+))?(?:\\s+as\\s+([\\p{L}\\p{N}_]+))?", Pattern.CASE_INSENSITIVE);
    private static final List<String> NODE_FACTS = List.of("@ip", "@port", "@dbms_name", "@table_name");

    private final FragmentTask task;
    private final Variables variables;

    ExtensionColumns(FragmentTask task, Variables variables) {
        this.task = task;
        this.variables = variables;
    }

    /**
     * Parses entries such as {@code @port.int as p}. Each reference keeps its {@code @} or {@code +}, which no table
     * column starts with.
     */
    public static Map<String, Expr.Ref> parse(List<String> entries) {
        Map<String, Expr.Ref> columns = new LinkedHashMap<>();
        for (String entry : entries) {
            Matcher parts = ENTRY.matcher(entry);
            if (!parts.matches()) {
                throw invalidEntry(
                        entry, "Write @fact or +variable, as in extend=(@ip, @port.int, +node_name as site).");
            }
            String name = parts.group(2).toLowerCase(Locale.ROOT);
            String source = parts.group(1).equals("@") ? "@" + name : "+" + parts.group(2);
            if (source.startsWith("@") && !NODE_FACTS.contains(source)) {
                throw invalidEntry(
                        entry,
                        "The facts are " + String.join(", ", NODE_FACTS) + "."
                                + SpellingSuggester.hint(source, NODE_FACTS));
            }
            String key = parts.group(4) == null ? name : parts.group(4).toLowerCase(Locale.ROOT);
            if (columns.put(key, new Expr.Ref(source, parseType(parts.group(3), entry))) != null) {
                throw invalidEntry(entry, "Another entry has its name. Give one an alias with 'as'.");
            }
        }
        return columns;
    }

    private static ColumnType parseType(@Nullable String name, String entry) {
        return switch (name == null ? "str" : name.toLowerCase(Locale.ROOT)) {
            case "str" -> ColumnType.TEXT;
            case "int" -> ColumnType.INT;
            case "float" -> ColumnType.FLOAT;
            default -> throw invalidEntry(entry, "The types are str, int and float.");
        };
    }

    private static TarnException invalidEntry(String entry, String remedy) {
        return new TarnException(ErrorCode.BAD_OPTION, "Cannot extend the result with '" + entry + "'. " + remedy);
    }

    /** The fragment for this node's table, with a constant for each extension. */
    Fragment substitute(Fragment fragment) {
        return new Fragment(task.table(), fragment.filter(), fragment.shape())
                .mapExpressions(expr -> expr.replaceColumns(this::substitute));
    }

    private Expr substitute(Expr.Ref column) {
        if (column.name().startsWith("@") || column.name().startsWith("+")) {
            return new Expr.Literal(
                    column.type(),
                    valueOf(column.name())
                            .flatMap(text -> convert(text, column.type()))
                            .orElse(null));
        }
        return column;
    }

    private Optional<String> valueOf(String source) {
        return switch (source) {
            case "@ip" -> Optional.of(task.address().host());
            case "@port" -> Optional.of(Integer.toString(task.address().port()));
            case "@dbms_name" -> Optional.of(task.dbms());
            case "@table_name" -> Optional.of(task.table());
            default -> maskedVariable(variables, source.substring(1));
        };
    }

    /** A variable's value with any password masked, so that a result may show it. */
    public static Optional<String> maskedVariable(Variables variables, String name) {
        return variables.find(name).map(SecretGuard::mask);
    }

    private static Optional<Object> convert(String text, ColumnType type) {
        return switch (type) {
            case INT -> CastValues.asNumber(text).map(Number::longValue);
            case FLOAT -> CastValues.asNumber(text).map(Number::doubleValue);
            default -> Optional.of(text);
        };
    }
}
