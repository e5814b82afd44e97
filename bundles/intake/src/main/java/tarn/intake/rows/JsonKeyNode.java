package tarn.intake.rows;

import com.fasterxml.jackson.core.io.SerializedString;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import tarn.intake.text.TextExcerpt;
import tarn.kit.schema.IdentifierRules;

/**
 * A node in the tree of JSON keys that a table's rows use. Rows mostly repeat their keys in the same order, so each
 * node remembers the key that followed it last time.
 */
public final class JsonKeyNode {

    private final TableRows table;
    private final String spelling;
    private final @Nullable String path;
    private @Nullable Map<String, JsonKeyNode> children;
    private @Nullable JsonKeyNode firstChild;
    private @Nullable JsonKeyNode nextSibling;
    private @Nullable SerializedString encoded;
    private @Nullable ColumnWriter column;

    private JsonKeyNode(TableRows table, String spelling, @Nullable String path) {

        this.table = table;
        this.spelling = spelling;
        this.path = path;
    }

    /** The node for the row itself. */
    public static JsonKeyNode root(TableRows table) {
        return new JsonKeyNode(table, "", null);
    }

    /** The key that is likely to follow {@code previous} in this object, or to come first if that is null. */
    public @Nullable JsonKeyNode predictChild(@Nullable JsonKeyNode previous) {
        return previous == null ? firstChild : previous.nextSibling;
    }

    /** Finds or creates a child, and records that it followed {@code previous}, or came first if that is null. */
    public JsonKeyNode child(@Nullable JsonKeyNode previous, String name) {
        JsonKeyNode key = predictChild(previous);
        if (key != null && key.spelling.equals(name)) {
            return key;
        }
        if (children == null) {
            children = new HashMap<>();
        }
        key = children.get(name);
        if (key == null) {
            key = new JsonKeyNode(table, name, path == null ? name.strip() : path + "_" + name.strip());
            table.pass().countKey(key.name().length());
            children.put(name, key);
        }
        if (TextExcerpt.hasUnpairedSurrogate(name)) {
            table.rejectRow("a key holds half of a surrogate pair");
        } else if (previous == null) {
            firstChild = key;
        } else {
            previous.nextSibling = key;
        }
        return key;
    }

    /** The key in a form that the parser can compare with its input without decoding. */
    public SerializedString encoded() {
        if (encoded == null) {
            encoded = new SerializedString(spelling);
        }
        return encoded;
    }

    /** The column that this key fills. If the key is not a valid name, rejects the row and returns null. */
    public @Nullable ColumnWriter column() {
        if (column == null) {
            String columnName = IdentifierRules.column(name());
            if (columnName.isEmpty()) {
                table.rejectRow("a key is empty; give it a name");
            } else {
                column = table.column(columnName, null);
            }
        }
        return column;
    }

    private String name() {
        return Objects.requireNonNull(path);
    }
}
